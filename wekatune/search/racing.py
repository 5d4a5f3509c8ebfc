"""Racing: score every setting on a few folds, and only those still in contention on the rest."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from wekatune.core.dataset import Fold
from wekatune.core.learner import Learner
from wekatune.core.metrics import Metric, Predictions
from wekatune.execution.runner import Runner
from wekatune.search import grid
from wekatune.search.choice import State, Trial
from wekatune.search.validation import cross_validate

_FIRST_CUT_ROWS = 40
"""No setting is dropped before this many rows have been scored, so small data is searched nearly in full."""
_STANDARD_ERRORS = 1.0
"""How far behind the leader a setting may be, by a paired comparison on the same rows."""
_SURVIVAL_ROWS = 15
"""After n rows, a share of at most this over n goes on, so that near ties cannot all stay."""
_FEWEST = 2


async def race(
    runner: Runner, learner: Learner, settings: Sequence[grid.Setting], folds: Sequence[Fold], metric: Metric
) -> list[Trial]:
    """Each cut waits for all its scores, so the result does not depend on which task finishes first."""
    trials = [Trial(grid.describe(setting), State.OUT_OF_TIME) for setting in settings]
    seen: dict[int, list[Predictions]] = {at: [] for at in range(len(settings))}
    start, rows = 0, 0
    for end, (_, test) in enumerate(folds, start=1):
        rows += len(test)
        if rows < _FIRST_CUT_ROWS and end < len(folds):
            continue
        results = await cross_validate(runner, learner, [settings[at] for at in seen], folds[start:end], lambda p: p)
        for at, result in zip(list(seen), results, strict=True):
            if isinstance(result, Predictions):
                seen[at].append(result)
            else:
                trials[at] = Trial.unscored(trials[at].setting, result)
                del seen[at]
        pooled = {at: Predictions.joined(parts) for at, parts in seen.items()}
        for at, so_far in pooled.items():
            trials[at] = Trial.scored(trials[at].setting, so_far, metric)
            if end < len(folds):
                trials[at] = replace(trials[at], state=State.DROPPED, dropped_after=end)
        most = max(_FEWEST, math.ceil(len(settings) * _SURVIVAL_ROWS / rows))
        seen = {at: seen[at] for at in survivors(pooled, metric, most)}
        start = end
    return trials


def survivors(pooled: dict[int, Predictions], metric: Metric, most: int) -> list[int]:
    """The settings that go on, in the grid's order."""
    ranked = sorted(pooled, key=lambda at: metric.loss(metric.score(pooled[at])))[:most]
    if metric.name == "error":  # other metrics are no sum over rows, so only their rank counts
        ranked = [at for at in ranked if not _clearly_behind(pooled[at], pooled[ranked[0]])]
    return sorted(ranked)


def _clearly_behind(setting: Predictions, leader: Predictions) -> bool:
    gaps = (setting.mistakes.astype(float) - leader.mistakes) * leader.weights
    return bool(gaps.sum() > _STANDARD_ERRORS * np.sqrt(gaps @ gaps))
