"""Racing: score every setting on a few folds, and only those still in contention on the rest."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from wekatune.core.dataset import Fold
from wekatune.core.learner import Learner
from wekatune.execution.runner import Runner
from wekatune.metrics.measure import Metric
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import error
from wekatune.search.choice import State, Trial
from wekatune.search.grid.axes import Setting, describe
from wekatune.search.grid.cross_validation import validations

_FIRST_CUT_ROWS = 40
"""No setting is dropped before this many rows have been scored, so small data is searched nearly in full."""
_STANDARD_ERRORS = 1.0
"""How far behind the leader a setting may be, by a paired comparison on the same rows."""
_SURVIVAL_ROWS = 15
"""After n rows, at most this many in n of the settings go on, so that near ties cannot all stay."""
_FEWEST_SURVIVORS = 2


async def race(
    runner: Runner, learner: Learner, settings: Sequence[Setting], folds: Sequence[Fold], metric: Metric
) -> tuple[list[Trial], dict[int, Predictions]]:
    """Each setting's trial, and the predictions of those that ran every fold, by their position.

    Each cut waits for all its scores, so the result does not depend on which task finishes first.
    """
    trials = [Trial(describe(setting), State.OUT_OF_TIME) for setting in settings]
    running = list(range(len(settings)))
    so_far: dict[int, Predictions] = {}
    folds_run = 0
    for cut, rows_scored in _cuts(folds):
        results = await validations(runner, learner, [settings[index] for index in running], folds[folds_run:cut])
        earlier = so_far
        so_far = {}
        for position, result in zip(running, results, strict=True):
            if isinstance(result, Predictions):
                so_far[position] = Predictions.joined([earlier[position], result]) if earlier else result
                trials[position] = Trial.scored(trials[position].setting, so_far[position], metric)
            else:
                trials[position] = Trial.unscored(trials[position].setting, result)
        if cut < len(folds):
            most = max(_FEWEST_SURVIVORS, math.ceil(len(settings) * _SURVIVAL_ROWS / rows_scored))
            running = _survivors(so_far, metric, most)
            for position in so_far.keys() - running:
                trials[position] = replace(trials[position], state=State.DROPPED, dropped_after=cut)
        folds_run = cut
    return trials, so_far


def _cuts(folds: Sequence[Fold]) -> list[tuple[int, int]]:
    """The counts of folds after which the settings are ranked, each with the rows scored by then."""
    rows_scored = np.cumsum([len(test) for _, test in folds]).tolist()
    counted = enumerate(rows_scored, start=1)
    return [(count, rows) for count, rows in counted if rows >= _FIRST_CUT_ROWS or count == len(folds)]


def _survivors(so_far: dict[int, Predictions], metric: Metric, most: int) -> list[int]:
    """The settings that go on, in the grid's order."""
    ranked = sorted(so_far, key=lambda position: metric.loss(metric.score(so_far[position])))[:most]
    if metric.score is error:  # other metrics are no sum over rows, so only their rank counts
        ranked = [position for position in ranked if not _is_clearly_behind(so_far[position], so_far[ranked[0]])]
    return sorted(ranked)


def _is_clearly_behind(setting: Predictions, leader: Predictions) -> bool:
    extra_mistakes = (setting.mistakes.astype(float) - leader.mistakes) * leader.weights
    return bool(extra_mistakes.sum() > _STANDARD_ERRORS * np.sqrt(extra_mistakes @ extra_mistakes))
