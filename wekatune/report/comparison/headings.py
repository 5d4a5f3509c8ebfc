"""Short headings for contenders whose names are whole command lines."""

from collections.abc import Sequence
from itertools import pairwise

from wekatune.core.learner import all_words, join_words, split_words, without_packages
from wekatune.search.grid.method import GridMethod
from wekatune.search.kinds import AnyMethod

_LONGEST_KEPT = 18
_LONGEST_DIFFERENCE = 30


def headings_of(contenders: Sequence[AnyMethod]) -> dict[str, str]:
    """By name. A name that the user gave stays; a long learner becomes its classes and what sets it apart."""
    learners = {contender.name: _learner_in_name(contender) for contender in contenders}
    distinct = list(dict.fromkeys(learner for learner in learners.values() if learner))
    headings: dict[str, str] = {}
    for position, (name, learner) in enumerate(learners.items(), start=1):
        heading = name
        if len(learner) > _LONGEST_KEPT:
            heading = _shortened(learner, distinct) + name.removeprefix(learner)
        is_taken = heading in headings.values() or (heading != name and heading in learners)
        headings[name] = f"{heading} #{position}" if is_taken else heading
    return headings


def _learner_in_name(contender: AnyMethod) -> str:
    """Empty where the user named the contender."""
    typed = without_packages(" ".join(contender.learner.split())) if isinstance(contender, GridMethod) else ""
    return typed if contender.name.startswith(typed) else ""


def _shortened(learner: str, all_learners: Sequence[str]) -> str:
    gist = _gist(learner)
    namesakes = [_settings(other) for other in all_learners if _gist(other) == gist]
    own = [setting for setting in _settings(learner) if not all(setting in other for other in namesakes)]
    difference = " ".join(dict.fromkeys(own))
    return f"{gist} {difference}" if 0 < len(difference) <= _LONGEST_DIFFERENCE else gist


def _gist(learner: str) -> str:
    """`J48 + Discretize` for a filtered learner, `AdaBoostM1(J48)` for any other around a base learner."""
    name, *words = split_words(learner)
    outer = words[: words.index("--")] if "--" in words else words
    arguments = dict(pairwise(outer))
    base = arguments.get("-W", "")
    if not base[:1].isalpha():  # for some learners it is a number
        base = ""
    inner = _gist(join_words([*split_words(base), *words[len(outer) + 1 :]])) if base else ""
    if name.endswith("FilteredClassifier"):
        filter_name, *_ = arguments.get("-F", "Discretize").split()
        return f"{inner or 'J48'} + {filter_name.rpartition('.')[2]}"
    return f"{name}({inner})" if inner else name


def _settings(learner: str) -> list[str]:
    """Each option with its value, such as `-M 2`, at any depth. An option that names a class is just that name."""
    words = [word for word in all_words(split_words(learner)) if " " not in word]
    settings = []
    for word, following in pairwise([*words, "--"]):
        if word == "--" or not _is_flag(word):
            continue
        if _is_flag(following):
            settings.append(word)
        else:
            settings.append(
                following.removesuffix("AttributeEval") if following[0].isalpha() else f"{word} {following}"
            )
    return settings


def _is_flag(word: str) -> bool:
    return word.startswith("-") and not word[1:2].isdigit()
