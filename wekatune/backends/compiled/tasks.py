"""Performs tasks with the kernel."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from wekatune.backends.compiled import cache
from wekatune.backends.compiled.coverage import Recipe, recipe_of
from wekatune.backends.compiled.kernel.boosting import Booster, boost, new_booster, tally
from wekatune.backends.compiled.kernel.j48 import new_j48
from wekatune.backends.compiled.kernel.predicting import fill_probabilities
from wekatune.backends.compiled.kernel.pruning import Confidence
from wekatune.backends.compiled.kernel.table import MOST_IN_AN_ENTRY, table_of
from wekatune.backends.compiled.kernel.tolerance import UnsureError
from wekatune.backends.compiled.kernel.tree import NoRoomError
from wekatune.backends.weka import arithmetic
from wekatune.core.dataset import Floats, Ints
from wekatune.core.task import Outcome, Task

_CELLS_A_CALL = 2_000_000
"""Rounds are run in calls of about a tenth of a second, between which a task can be stopped."""
_HUGE = 1e300
_MOST_WEIGHT = 1e7
"""In larger sums, rounding can pass J48's margin."""
_ROOMS = (1, 4, 16)


def perform(task: Task, abandoned: Callable[[], bool] = lambda: False) -> list[Outcome] | None:
    """None if the kernel cannot be sure of Weka's answer."""
    recipe = recipe_of(task.learner)
    if not recipe or not _is_ordinary(task):
        return None
    deadline = time.monotonic() + task.seconds
    for room in _ROOMS:
        try:
            return list(_outcomes(_Ensemble(task, recipe, room), task.stages or (recipe.rounds,), deadline, abandoned))
        except NoRoomError:
            continue
        except (UnsureError, MemoryError):
            break
    return None


def _is_ordinary(task: Task) -> bool:
    """Otherwise Weka refuses the data, or has a way of its own with it."""
    dataset, weights = task.train.dataset, task.train.weights
    return bool(
        1 < len(dataset.labels) <= MOST_IN_AN_ENTRY
        and dataset.features
        and all(attribute.labels != () for attribute in dataset.attributes)
        and not np.isnan(task.train.classes).any()
        and 0 < weights.sum() < _MOST_WEIGHT
        and weights.min() >= 0
    )


def _outcomes(
    ensemble: "_Ensemble", stages: tuple[int, ...], deadline: float, abandoned: Callable[[], bool]
) -> Iterator[Outcome]:
    started = time.thread_time()
    for stage in stages:
        while not ensemble.has_reached(stage):
            if abandoned() or (stage > stages[0] and time.monotonic() > deadline):
                return
            ensemble.advance(stages[-1])
        probabilities = ensemble.probabilities(stage)
        yield Outcome(probabilities, time.thread_time() - started, kernel=cache.version())


class _Ensemble:
    """Boosted trees, of which only the votes on the test rows are kept."""

    def __init__(self, task: Task, recipe: Recipe, room: int) -> None:
        self._task, self._recipe = task, recipe
        self._table = table_of(task.train, task.test)
        if (np.abs(self._table.values) > _HUGE).any():
            raise UnsureError
        level = np.float32(recipe.confidence)
        confidence = Confidence(float(level), arithmetic.normal_quantile(float(1 - level)))
        self._j48 = new_j48(self._table, recipe.least, confidence, room)
        self._booster = self._new_booster()
        self._rounds, self._over = 0, False
        self._sums = np.zeros((len(task.test), self._table.class_count))
        self._lone: Floats | None = None
        self._say: Floats = np.empty(0)
        self._votes: Ints = np.empty((0, len(task.test)), np.int64)
        """Of the latest rounds, which are not yet in the sums."""

    def _new_booster(self) -> Booster:
        recipe = self._recipe
        return new_booster(self._table, self._task.train.weights, recipe.percent, recipe.resamples, recipe.seed)

    def _boost(self, booster: Booster, rounds: int, *, faithful: bool = False) -> tuple[Floats, Ints]:
        odds, votes = np.empty(rounds), np.empty((rounds, len(self._task.test)), np.int64)
        kept = boost(booster, self._j48, self._table, faithful, odds, votes)
        return odds[:kept], votes[:kept]

    def has_reached(self, stage: int) -> bool:
        return stage == 1 or self._over or self._rounds >= stage

    def advance(self, last_round: int) -> None:
        self._add_up(self._rounds)
        wanted = min(last_round - self._rounds, max(_CELLS_A_CALL // self._table.values.size, 1))
        odds, self._votes = self._boost(self._booster, wanted)
        self._say = arithmetic.log(odds)
        self._rounds += len(odds)
        self._over = len(odds) < wanted

    def probabilities(self, stage: int) -> Floats:
        """After this many rounds. Stages must be asked for in rising order."""
        if (rounds := min(stage, self._rounds)) <= 1:
            self._lone = self._first_tree() if self._lone is None else self._lone
            return self._lone
        self._add_up(rounds)
        powers = arithmetic.exp(self._sums - self._sums.max(axis=1, keepdims=True))
        return np.asarray(powers / powers.cumsum(axis=1)[:, -1:])  # a cumulative sum adds in Weka's order

    def _add_up(self, rounds: int) -> None:
        due = len(self._say) - (self._rounds - rounds)
        tally(self._votes, self._say[:due], self._sums)
        self._say, self._votes = self._say[due:], self._votes[due:]

    def _first_tree(self) -> Floats:
        """A lone tree gives its own probabilities, so their last bits matter."""
        whole = self._recipe.resamples or not (self._task.train.weights % 1).any()
        self._boost(self._new_booster(), 1, faithful=not whole or bool(np.isnan(self._table.values).any()))
        fill_probabilities(self._j48.tree, self._j48.walker, self._table, found := np.empty_like(self._sums))
        return found
