"""What Weka knows about a learner before any fitting: its full name, options and capabilities."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from wekatune.backends.weka.installation import missing_package
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.jvm import Java, java, translated
from wekatune.core.dataset import Dataset
from wekatune.core.errors import InputError, RefusedError, near_match
from wekatune.core.learner import Learner, Value, all_words, join_words, split_words

_CLASSIFIER = "weka.classifiers.Classifier"
_UNMARKED = ("-batch-size", "-num-decimal-places")  # they take a value that their synopsis omits


@dataclass(frozen=True)
class Option:
    flag: str
    takes_value: bool
    description: str


def create(learner: Learner) -> Java:
    """By its full name. Weka's own forName would search all classes for it, each time."""
    classifier = java("weka.core.WekaPackageClassLoaderManager").objectForName(learner.name)
    if isinstance(classifier, java("weka.core.OptionHandler")):
        arguments = java("java.lang.String")[:](learner.arguments)
        classifier.setOptions(arguments)
        java("weka.core.Utils").checkForRemainingOptions(arguments)
    return classifier


@cache
def parse(text: str) -> Learner:
    """Read a learner as typed on Weka's command line, with short class names allowed."""
    words = split_words(text)
    if not words:
        raise InputError('The learner is empty. Name a Weka classifier, such as "J48 -C 0.25".')
    return _parse(words)


def _parse(words: list[str]) -> Learner:
    name = full_name(words[0])
    base = _default_base(name)
    chosen: list[tuple[str, Value]] = []
    rest = iter(words[1:])
    for word in rest:
        if word == "--":
            if base:
                return Learner(name, tuple(chosen), _parse([*base, *rest]))
            return Learner(name, tuple(chosen), tail=(word, *map(disambiguated, rest)))
        if not word.startswith("-"):
            raise InputError(f"{words[0]}: {word} is no option. Options start with a dash, as in -C 0.25.")
        option = find_option(name, word[1:])
        value = next(rest, "") if option.takes_value else True
        if value == "":
            raise InputError(f"{words[0]}: {word} needs a value. {option.description}")
        if option.flag == "W" and base:
            base = split_words(str(value))
        else:
            chosen.append((option.flag, disambiguated(value) if isinstance(value, str) else value))
    return Learner(name, tuple(chosen), _parse(base) if base else None)


@cache
def disambiguated(argument: str) -> str:
    """An option's argument, with full names for the classes that Weka could not tell from longer names.

    Weka takes `PolyKernel` for the end of `NormalizedPolyKernel` too, and gives up. The exact name wins here.
    """
    words = split_words(argument)
    if words != [argument]:
        mended = [disambiguated(word) for word in words]
        return argument if mended == words else join_words(mended)
    if not re.fullmatch(r"([a-z]\w*\.)*[A-Z]\w+", argument):
        return argument
    with translated():
        matches = _names_ending_in(argument)
    exact = [match for match in matches if match.endswith(f".{argument}")]
    return exact[0] if len(exact) == 1 < len(matches) else argument


def _names_ending_in(text: str) -> list[str]:
    discovery = java("weka.core.ClassDiscovery")
    discovery.clearCache()  # this also lists the classes on first use, which `find` forgets to do
    return [str(match) for match in discovery.find(text)]


def _words_in_full(classifier: Java) -> list[str]:
    """Its options as Weka lists them, with defaults and full names, and the words nested in them."""
    words = classifier.getOptions() if isinstance(classifier, java("weka.core.OptionHandler")) else []
    return list(all_words(map(str, words)))


def classes_of(classifier: Java) -> frozenset[str]:
    """The full name of every class that it is put together from, its defaults included."""
    named = (word for word in _words_in_full(classifier) if re.fullmatch(r"([a-z]\w*\.)+[A-Z]\w*", word))
    return frozenset([str(classifier.getClass().getName()), *named])


@cache
def classes(learner: Learner) -> frozenset[str]:
    with translated():
        return classes_of(create(learner))


def column_numbers(learner: Learner) -> list[int]:
    """The attributes, counted from 1, that its filters and distances name."""
    with translated():
        words = _words_in_full(create(learner))
    schemes = (word for word in words if re.match(r"weka\.(filters\S*|\S*Distance) ", word))
    ranges = (found for scheme in schemes for found in re.findall(r"-[RC] ([\w,-]+)(?![.\w])", scheme))
    return sorted({int(number) for each in ranges for number in re.findall(r"[1-9]\d*", each)})


@cache
def full_name(name: str) -> str:
    with translated():
        if name.startswith("weka.classifiers.") and _loads(name):
            return name
        matches = _names_ending_in(name) if name else []
        exact = [match for match in matches if f".{match}".endswith(f".{name}") and _loads(match)]
        if len(exact) == 1:
            return exact[0]
        if exact:
            raise InputError(f"{name} may mean {' or '.join(exact)}. Give the full name.")
        if "." in name and _loads(name):
            return name
        if advice := missing_package(name):
            raise InputError(f"{advice}.")
        java("weka.gui.GenericObjectEditor").determineClasses()
        known = java("weka.core.PluginManager").getPluginNamesOfTypeList(_CLASSIFIER)
    suggestion = near_match(name.rpartition(".")[2], (str(each).rpartition(".")[2] for each in known))
    raise InputError(f"Neither Weka nor its installed packages have a classifier {name}. {suggestion}")


def _loads(name: str) -> bool:
    try:
        with translated():
            found = java("weka.core.WekaPackageClassLoaderManager").forName(name)
            is_abstract = java("java.lang.reflect.Modifier").isAbstract(found.getModifiers())
            return bool(java(_CLASSIFIER).class_.isAssignableFrom(found)) and not is_abstract
    except RefusedError:
        return False


def _default_base(name: str) -> list[str]:
    with translated():
        classifier = create(Learner(name))
        wraps = isinstance(classifier, java("weka.classifiers.SingleClassifierEnhancer"))
        return [str(classifier.getClassifier().getClass().getName())] if wraps and "W" in options(name) else []


@cache
def options(name: str) -> dict[str, Option]:
    """The options that a class lists, by flag."""
    found: dict[str, Option] = {}
    with translated():
        classifier = create(Learner(name))
        if not isinstance(classifier, java("weka.core.OptionHandler")):
            return found
        defaults = [str(word) for word in classifier.getOptions()]
        for option in java("java.util.Collections").list(classifier.listOptions()):
            if not str(option.name()):  # a heading: what follows belongs to an inner scheme
                break
            # Weka's names and argument counts are sometimes wrong; the synopsis is what users are shown.
            flag, *arguments = str(option.synopsis()).split()
            description = " ".join(str(option.description()).split())
            takes_value = bool(arguments) or _is_followed_by_value(flag, defaults) or flag in _UNMARKED
            found.setdefault(flag.lstrip("-"), Option(flag.lstrip("-"), takes_value, description))
    return found


def _is_followed_by_value(flag: str, words: list[str]) -> bool:
    return any(word == flag and re.match(r"[^-]|-\d", following) for word, following in pairwise(words))


def find_option(name: str, flag: str) -> Option:
    known = options(name)
    if flag not in known:
        suggestion = near_match(f"-{flag}", (f"-{each}" for each in known))
        hint = " A base learner's options follow `--`, or `base.` in a grid." if _default_base(name) else ""
        raise InputError(f"{name.rpartition('.')[2]} has no option -{flag}. {suggestion}{hint}")
    return known[flag]


def refusal(learner: Learner, dataset: Dataset | None = None) -> str | None:
    """Why Weka would not take these options, or this data. None if it sees nothing wrong."""
    try:
        with translated():
            classifier = create(learner)
            if dataset is not None:
                classifier.getCapabilities().testWithFail(to_instances(dataset))
    except RefusedError as error:
        return str(error)
    return None


def capabilities(learner: Learner) -> dict[str, bool]:
    with translated():
        classifier = create(learner)
        handles, kind = classifier.getCapabilities().handles, java("weka.core.Capabilities$Capability")
        return {
            "nominal_attributes": bool(handles(kind.NOMINAL_ATTRIBUTES)),
            "numeric_attributes": bool(handles(kind.NUMERIC_ATTRIBUTES)),
            "missing_values": bool(handles(kind.MISSING_VALUES)),
            "binary_class": bool(handles(kind.BINARY_CLASS)),
            "many_classes": bool(handles(kind.NOMINAL_CLASS)),
            "numeric_class": bool(handles(kind.NUMERIC_CLASS)),
            "row_weights": isinstance(classifier, java("weka.core.WeightedInstancesHandler")),
            "costs": hasattr(classifier, "setCostMatrix"),
            "incremental": isinstance(classifier, java("weka.classifiers.UpdateableClassifier")),
        }
