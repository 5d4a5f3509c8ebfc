"""Which tasks the kernel can do. Any option or kind of data that it does not know is left to Weka."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from wekatune.core.learner import Learner
from wekatune.core.task import Task

_J48 = "weka.classifiers.trees.J48"
_ADABOOST = "weka.classifiers.meta.AdaBoostM1"
_POSITIVE, _WHOLE = r"[1-9][0-9]{0,8}", r"-?[0-9]{1,9}"
_KNOWN_OPTIONS = {
    _J48: {"C": r"0?\.(0{0,4}[1-4][0-9]*|0{1,4}[5-9][0-9]*|50*)", "M": _POSITIVE},  # C is from 0.00001 to 0.5
    _ADABOOST: {"Q": "True", "P": _WHOLE, "I": _POSITIVE, "S": _WHOLE},
}
_WEKA_SECONDS_A_CELL = 3e-7
"""Roughly, for one tree."""


@dataclass(frozen=True)
class Recipe:
    """J48 alone is the first round of boosting without resampling."""

    confidence: float
    least: int
    rounds: int = 1
    percent: int = 100
    resamples: bool = False
    seed: int = 1


@lru_cache(maxsize=1024)
def recipe_of(learner: Learner) -> Recipe | None:
    known = _KNOWN_OPTIONS.get(learner.name)
    if not known or learner.tail or len(options := dict(learner.options)) < len(learner.options):
        return None
    if not all(flag in known and re.fullmatch(known[flag], str(value)) for flag, value in options.items()):
        return None
    if learner.name == _J48:
        return Recipe(float(options.get("C", 0.25)), int(options.get("M", 2)))
    if not (learner.base and learner.base.name == _J48 and (tree := recipe_of(learner.base))):
        return None
    rounds, percent, seed = (int(options.get(flag, default)) for flag, default in (("I", 10), ("P", 100), ("S", 1)))
    return replace(tree, rounds=rounds, percent=percent, resamples="Q" in options, seed=seed)


def covers(task: Task) -> bool:
    dataset = task.train.dataset
    return (
        recipe_of(task.learner) is not None
        and task.keep == "predictions"
        and not (dataset.sparse or dataset.texts is not None or dataset.has_attribute_weights)
    )


def weka_seconds(task: Task) -> float:
    """A rough guess at how long Weka would take for a task that the kernel covers."""
    recipe = recipe_of(task.learner)
    assert recipe
    return _WEKA_SECONDS_A_CELL * task.effort * max(task.stages, default=recipe.rounds)
