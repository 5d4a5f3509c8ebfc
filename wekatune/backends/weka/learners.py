"""What Weka knows about a learner before any fitting: its full name, options and capabilities."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Literal

from wekatune.backends.weka.installation import missing_package
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.jvm import WRONG_NUMBER, Java, java, translating_errors
from wekatune.core.dataset import Dataset
from wekatune.core.errors import InputError, RefusedError, near_match
from wekatune.core.learner import Learner, Value, all_words, filtered, join_words, split_words

Kind = Literal["classifier", "filter"]
_SUPERCLASS = {"classifier": "weka.classifiers.Classifier", "filter": "weka.filters.Filter"}
_VALUE_NOT_IN_SYNOPSIS = ("-batch-size", "-num-decimal-places")


@dataclass(frozen=True)
class WekaOption:
    flag: str
    takes_value: bool
    description: str


def create(learner: Learner) -> Java:
    """An unfitted classifier. Weka's own forName is slow, since it searches all classes for the name each time."""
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
        if word == "--" and base:
            return Learner(name, tuple(chosen), _parse([*base, *rest]))
        if word == "--":
            return Learner(name, tuple(chosen), tail=(word, *map(disambiguated, rest)))
        if not word.startswith("-"):
            raise InputError(f"{words[0]}: {word} is no option. Options start with a dash, as in -C 0.25.")
        option = find_option(name, word[1:])
        if not option.takes_value:
            chosen.append((option.flag, True))
            continue
        value = next(rest, "")
        if not value:
            raise InputError(f"{words[0]}: {word} needs a value. {option.description}")
        if value.startswith("'") and not value.endswith("'"):
            raise InputError(f"{words[0]}: inside a learner, only double quotes group words. Replace those at {value}.")
        if option.flag == "W" and base:
            base = split_words(value)
        else:
            chosen.append((option.flag, disambiguated(value)))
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
    with translating_errors():
        matches = _names_ending_in(argument)
    exact = [match for match in matches if match.endswith(f".{argument}")]
    is_ambiguous_to_weka = len(matches) > 1
    return exact[0] if is_ambiguous_to_weka and len(exact) == 1 else argument


def _names_ending_in(text: str) -> list[str]:
    discovery = java("weka.core.ClassDiscovery")
    discovery.clearCache()  # this also lists the classes on first use, which `find` forgets to do
    return [str(match) for match in discovery.find(text)]


def words_in_full(classifier: Java) -> list[str]:
    """Its options as Weka lists them, with defaults and full names, and the words nested in them."""
    words = classifier.getOptions() if isinstance(classifier, java("weka.core.OptionHandler")) else []
    return list(all_words(map(str, words)))


def classes_of(classifier: Java) -> frozenset[str]:
    """The full name of every class that it is put together from, its defaults included."""
    named = (word for word in words_in_full(classifier) if re.fullmatch(r"([a-z]\w*\.)+[A-Z]\w*", word))
    return frozenset([str(classifier.getClass().getName()), *named])


@cache
def classes(learner: Learner) -> frozenset[str]:
    with translating_errors():
        return classes_of(create(learner))


@cache
def column_numbers(learner: Learner) -> list[int]:
    """The attributes, counted from 1, that its filters and distances name."""
    with translating_errors():
        words = words_in_full(create(learner))
    schemes = (word for word in words if re.match(r"weka\.(filters\S*|\S*Distance) ", word))
    numbers: set[int] = set()
    for scheme in schemes:
        for columns in re.findall(r"-[RC] ([\w,-]+)(?![.\w])", scheme):  # such as `-R 1,3-5`
            numbers.update(map(int, re.findall(r"[1-9]\d*", columns)))
    return sorted(numbers)


@cache
def full_name(name: str, kind: Kind = "classifier") -> str:
    with translating_errors():
        if name.startswith("weka.") and _is_a(kind, name):
            return name
        matches = _names_ending_in(name) if name else []
        exact = [match for match in matches if f".{match}".endswith(f".{name}") and _is_a(kind, match)]
        if len(exact) == 1:
            return exact[0]
        if exact:
            raise InputError(f"{name} may mean {' or '.join(exact)}. Give the full name.")
        if "." in name and _is_a(kind, name):
            return name
        if advice := missing_package(name):
            raise InputError(f"{advice}.")
        java("weka.gui.GenericObjectEditor").determineClasses()
        known = java("weka.core.PluginManager").getPluginNamesOfTypeList(_SUPERCLASS[kind])
    short_names = [str(full).rpartition(".")[2] for full in known]
    suggestion = near_match(name.rpartition(".")[2], short_names)
    raise InputError(f"Neither Weka nor its installed packages have a {kind} {name}. {suggestion}")


def _is_a(kind: Kind, name: str) -> bool:
    try:
        with translating_errors():
            found = java("weka.core.WekaPackageClassLoaderManager").forName(name)
            is_abstract = java("java.lang.reflect.Modifier").isAbstract(found.getModifiers())
            return bool(java(_SUPERCLASS[kind]).class_.isAssignableFrom(found)) and not is_abstract
    except RefusedError:
        return False


def _default_base(name: str) -> list[str]:
    """The words that name a class's default base learner. There are none if it takes no base learner."""
    with translating_errors():
        classifier = create(Learner(name))
        wraps = isinstance(classifier, java("weka.classifiers.SingleClassifierEnhancer"))
        return [str(classifier.getClassifier().getClass().getName())] if wraps and "W" in options(name) else []


@cache
def options(name: str) -> dict[str, WekaOption]:
    """The options that a class lists, by flag."""
    by_flag: dict[str, WekaOption] = {}
    with translating_errors():
        classifier = create(Learner(name))
        if not isinstance(classifier, java("weka.core.OptionHandler")):
            return by_flag
        defaults = [str(word) for word in classifier.getOptions()]
        for option in java("java.util.Collections").list(classifier.listOptions()):
            if not str(option.name()):  # a heading: what follows belongs to an inner scheme
                break
            # Weka's names and argument counts are sometimes wrong; the synopsis is what users are shown.
            dashed, *arguments = str(option.synopsis()).split()
            flag = dashed.lstrip("-")
            description = " ".join(str(option.description()).split())
            takes_value = bool(arguments) or _is_followed_by_value(dashed, defaults) or dashed in _VALUE_NOT_IN_SYNOPSIS
            by_flag.setdefault(flag, WekaOption(flag, takes_value, description))
    return by_flag


def _is_followed_by_value(flag: str, words: list[str]) -> bool:
    return any(word == flag and re.match(r"[^-]|-\d", following) for word, following in pairwise(words))


def find_option(name: str, flag: str) -> WekaOption:
    known = options(name)
    if flag not in known:
        suggestion = near_match(f"-{flag}", (f"-{each}" for each in known))
        hint = " A base learner's options follow `--`, or `base.` in a grid." if _default_base(name) else ""
        raise InputError(f"{name.rpartition('.')[2]} has no option -{flag}. {suggestion}{hint}")
    return known[flag]


def is_seeded(learner: Learner) -> bool:
    """Whether its option S is a seed."""
    return bool(issubclass(java(learner.name), java("weka.core.Randomizable")))


def refusal(learner: Learner, dataset: Dataset | None = None) -> str | None:
    """Why Weka would not take these options, or this data. None if it sees nothing wrong."""
    try:
        with translating_errors():
            classifier = create(learner)
            if dataset is not None:
                classifier.getCapabilities().testWithFail(to_instances(dataset))
    except RefusedError as error:
        return str(error)
    return None


def needs_whole_number(learner: Learner, path: str) -> bool:
    """Weka's list of options gives no types, so a fraction is tried."""
    return WRONG_NUMBER in (refusal(learner.with_setting({path: "2.5"})) or "")


def behind_filter(scheme: str, learner: Learner) -> Learner:
    """FilteredClassifier replaces its learner's seed with one from its own, so it gets any that the user chose."""
    wrapped = filtered(scheme, learner)
    seed = learner.option("S")
    return wrapped.with_setting({"S": seed}) if seed and is_seeded(learner) else wrapped


def capabilities(learner: Learner) -> dict[str, bool]:
    with translating_errors():
        classifier = create(learner)
        handles = classifier.getCapabilities().handles
        kind = java("weka.core.Capabilities$Capability")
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
