"""Which tasks the kernel can do. Any option or kind of data that it does not know is left to Weka.

Nothing here imports Numba.
"""

import re
from functools import lru_cache

from wekatune.backends.compiled.kernel.recipe import Recipe, adaboost_recipe, j48_recipe
from wekatune.core.learner import Learner
from wekatune.core.task import Task

_J48 = "weka.classifiers.trees.J48"
_ADABOOST = "weka.classifiers.meta.AdaBoostM1"

# These patterns match the option values that the kernel takes. Nine digits always fit in Java's `int`.
_POSITIVE_INTEGER = r"[1-9][0-9]{0,8}"
_INTEGER = r"-?[0-9]{1,9}"
_CONFIDENCE = r"0?\.(0{0,4}[1-4][0-9]*|0{1,4}[5-9][0-9]*|50*)"  # It matches the decimals from 0.00001 to 0.5.
_SWITCHED_ON = "True"
_KNOWN_OPTIONS = {
    _J48: {"C": _CONFIDENCE, "M": _POSITIVE_INTEGER},
    _ADABOOST: {"Q": _SWITCHED_ON, "P": _INTEGER, "I": _POSITIVE_INTEGER, "S": _INTEGER},
}

_WEKA_SECONDS_PER_CELL = 3e-7
"""Weka takes roughly this long for one tree, for each cell of the training rows."""
WORTH_FORESEEING = 0.5
"""A fit that takes Weka fewer seconds gains nothing from growing its trees side by side."""
_MOST_FORESEEN_ROWS = 20_000_000
"""Over all rounds, since their samples are held at once."""


@lru_cache(maxsize=1024)
def recipe_of(learner: Learner) -> Recipe | None:
    """Return what the kernel must fit for a learner, or None if it cannot fit that learner."""
    if not _is_known(learner):
        return None
    if learner.name == _J48:
        return j48_recipe(dict(learner.options))
    base = learner.base
    if base is None or base.name != _J48 or not _is_known(base):
        return None
    return adaboost_recipe(dict(learner.options), tree=j48_recipe(dict(base.options)))


def _is_known(learner: Learner) -> bool:
    """Return whether the kernel knows the learner and each of its options. Its base learner is not looked at."""
    patterns = _KNOWN_OPTIONS.get(learner.name)
    options = dict(learner.options)
    repeats_a_flag = len(options) < len(learner.options)
    if patterns is None or learner.tail or repeats_a_flag:
        return False
    return all(flag in patterns and re.fullmatch(patterns[flag], str(value)) for flag, value in options.items())


def covers(task: Task) -> bool:
    dataset = task.train.dataset
    return (
        recipe_of(task.learner) is not None
        and (task.keep == "predictions" or (task.keep == "rounds" and _is_worth_foreseeing(task)))
        and not dataset.sparse
        and dataset.texts is None
        and not dataset.has_attribute_weights
    )


def _is_worth_foreseeing(task: Task) -> bool:
    recipe = recipe_of(task.learner)
    assert recipe
    return recipe.rounds * len(task.train) <= _MOST_FORESEEN_ROWS and weka_seconds(task) >= WORTH_FORESEEING


def weka_seconds(task: Task) -> float:
    """Estimate roughly how long Weka would take for a task that the kernel covers."""
    recipe = recipe_of(task.learner)
    assert recipe
    rounds = max(task.stages, default=recipe.rounds)
    return _WEKA_SECONDS_PER_CELL * task.effort * rounds
