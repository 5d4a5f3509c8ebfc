"""Boosts trees on a fold, and gives the test rows' probabilities after chosen numbers of rounds.

This is plain Python, which calls the compiled code.
"""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from .arrays import Flags, Floats, Indices, Ints
from .boosting import Booster, boost, new_booster, tally
from .j48 import new_j48
from .ordering import MOST_IN_AN_ENTRY
from .predicting import UNCLASSIFIED, fill_probabilities
from .pruning import Confidence
from .recipe import Recipe
from .summing import normalized
from .table import FoldArrays, FoldTable, lay_out
from .tolerance import UnsureError
from .tree import NoRoomError

_CELLS_PER_BATCH = 2_000_000
"""Rounds are run in batches of about a tenth of a second, between which the work can be stopped."""
_MAX_VALUE = 1e300
"""Larger values are left to Weka, since sums of them could overflow."""
_MAX_TOTAL_WEIGHT = 1e7
"""In larger sums, rounding can pass J48's margin."""
_Result = TypeVar("_Result")
_ROOMS = (1, 4, 16)
"""If a tree outgrows its arrays, the work starts again with the next of these multiples of their usual size."""


class Arithmetic(NamedTuple):
    """The functions whose last bit depends on the implementation. For Weka's answers, they must be the ones it uses."""

    log: Callable[[Floats], Floats]
    exp: Callable[[Floats], Floats]
    normal_quantile: Callable[[float], float]


class StageResult(NamedTuple):
    probabilities: Floats
    """By test row and class."""
    cpu_seconds: float
    """The time that this stage and those before it took."""


class ForeseenRound(NamedTuple):
    rows: Indices
    weights: Floats
    counted_right: Flags
    weighed_right: Flags
    odds: float


class LaidOutFold(NamedTuple):
    """Any number of fits may share one, on any threads."""

    table: FoldTable
    weights: Floats
    has_missing: bool


def prepare(fold: FoldArrays) -> LaidOutFold | None:
    """Return None for data that Weka refuses or treats specially, and for data beyond the kernel's limits."""
    has_features = len(fold.label_counts) > 1
    is_ordinary = (
        1 < fold.class_count <= MOST_IN_AN_ENTRY
        and has_features
        and 0 not in fold.label_counts
        and not np.isnan(fold.train_classes).any()
        and 0 < fold.weights.sum() < _MAX_TOTAL_WEIGHT
        and fold.weights.min() >= 0
    )
    if not is_ordinary:
        return None
    table = lay_out(fold)
    if (np.abs(table.values) > _MAX_VALUE).any():
        return None
    return LaidOutFold(table, fold.weights, has_missing=bool(np.isnan(table.values).any()))


def predict(
    recipe: Recipe, fold: LaidOutFold, stages: Sequence[int], arithmetic: Arithmetic, should_stop: Callable[[int], bool]
) -> list[StageResult] | None:
    """Return a result for each stage, or None if the kernel cannot be sure of Weka's answer.

    The stages are rising numbers of rounds. If none is given, the recipe's number is the only one. Before each batch of
    rounds, `should_stop` is called with the number of finished stages. If it says so, only those are returned.
    """
    return _attempt(recipe, fold, arithmetic, lambda trees: trees.each_stage(stages or [recipe.rounds], should_stop))


def foresee(
    recipe: Recipe, fold: LaidOutFold, arithmetic: Arithmetic, should_stop: Callable[[], bool]
) -> list[ForeseenRound] | None:
    """Return every round that Weka would go through, or None if there are not several or the kernel is not sure."""
    return _attempt(recipe, fold, arithmetic, lambda trees: trees.each_round(should_stop))


def _attempt(
    recipe: Recipe, fold: LaidOutFold, arithmetic: Arithmetic, work: Callable[["_BoostedTrees"], _Result]
) -> _Result | None:
    """Do the work, again with more room if it runs out. Return None where it must be left to Weka."""
    for room in _ROOMS:
        try:
            return work(_BoostedTrees(recipe, fold, arithmetic, room))
        except NoRoomError:
            continue
        except UnsureError:
            return None
    return None


class _BoostedTrees:
    """An AdaBoostM1 ensemble, of which only the votes on the test rows are kept."""

    def __init__(self, recipe: Recipe, fold: LaidOutFold, arithmetic: Arithmetic, room: int) -> None:
        self._recipe = recipe
        self._arithmetic = arithmetic
        self._table, self._row_weights, self._has_missing = fold
        self._test_count = self._table.values.shape[1] - len(self._row_weights)

        level = np.float32(recipe.confidence)
        confidence = Confidence(float(level), arithmetic.normal_quantile(float(1 - level)))
        self._j48 = new_j48(self._table, recipe.min_weight, confidence, room)
        self._booster = new_booster(self._table, self._row_weights, recipe)
        self._rounds_done = 0
        self._has_ended = False

        self._vote_sums = np.zeros((self._test_count, self._table.class_count))
        # A batch may run past a stage, so its rounds are added to the sums only when they are needed.
        self._pending_votes: Ints = np.empty((0, self._test_count), np.int64)
        self._pending_vote_weights: Floats = np.empty(0)

    def each_stage(self, stages: Sequence[int], should_stop: Callable[[int], bool]) -> list[StageResult]:
        started = time.thread_time()
        of_one_tree: list[Floats] = []
        vote_sums: list[Floats] = []
        seconds: list[float] = []
        for stage in stages:
            while not self._has_reached(stage) and not should_stop(len(seconds)):
                self._run_batch(last_round=stages[-1])
            if not self._has_reached(stage):
                break
            rounds = min(stage, self._rounds_done)
            if rounds > 1:
                self._tally_up_to(rounds)
                vote_sums.append(self._vote_sums.copy())
            else:
                of_one_tree.append(of_one_tree[0] if of_one_tree else self._predict_with_first_tree())
            seconds.append(time.thread_time() - started)
        return list(map(StageResult, [*of_one_tree, *self._probabilities(vote_sums)], seconds))

    def _has_reached(self, stage: int) -> bool:
        """Stage 1 needs no batch, since the first tree is fitted by itself."""
        return stage == 1 or self._has_ended or self._rounds_done >= stage

    def _run_batch(self, last_round: int) -> None:
        self._tally_up_to(self._rounds_done)
        batch_size = max(_CELLS_PER_BATCH // self._table.values.size, 1)
        wanted = min(last_round - self._rounds_done, batch_size)
        odds, self._pending_votes = self._boost(self._booster, wanted, weka_order=False)
        self._pending_vote_weights = self._arithmetic.log(odds)
        self._rounds_done += len(odds)
        self._has_ended = len(odds) < wanted

    def _probabilities(self, vote_sums: list[Floats]) -> list[Floats]:
        """All stages go to Java together, since each call to it is slow."""
        if not vote_sums:
            return []
        sums = np.array(vote_sums)
        return list(normalized(self._arithmetic.exp(sums - sums.max(axis=-1, keepdims=True))))

    def each_round(self, should_stop: Callable[[], bool]) -> list[ForeseenRound] | None:
        """Return None if a sample was drawn again, since the draws that were thrown away are not kept."""
        booster = self._booster
        classes = self._table.classes
        rounds: list[ForeseenRound] = []
        while len(rounds) < self._recipe.rounds:
            weights = np.empty(0) if booster.resamples else booster.weights.copy()
            odds, _ = self._boost(booster, 1, weka_order=False)
            size, draws = booster.latest
            if draws > 1 or should_stop():
                return None
            rows = (booster.sampler.drawn if booster.resamples else booster.sampler.pool)[:size].copy()
            likeliest = booster.likeliest[: len(classes)]
            counted_right = (likeliest == classes) | (likeliest == UNCLASSIFIED)
            weighed_right = booster.labels[: len(classes)] == classes
            rounds.append(ForeseenRound(rows, weights, counted_right, weighed_right, odds[0] if len(odds) else np.nan))
            if not len(odds):
                break
        return rounds if len(rounds) > 2 else None

    def _boost(self, booster: Booster, rounds: int, *, weka_order: bool) -> tuple[Floats, Ints]:
        """Return the odds and the votes of the rounds that were kept."""
        odds = np.empty(rounds)
        votes = np.empty((rounds, self._test_count), np.int64)
        kept = boost(booster, self._j48, self._table, weka_order, odds, votes)
        return odds[:kept], votes[:kept]

    def _tally_up_to(self, rounds: int) -> None:
        tallied = self._rounds_done - len(self._pending_vote_weights)
        due = rounds - tallied
        if not due:
            return
        tally(self._pending_votes, self._pending_vote_weights[:due], self._vote_sums)
        self._pending_votes = self._pending_votes[due:]
        self._pending_vote_weights = self._pending_vote_weights[due:]

    def _predict_with_first_tree(self) -> Floats:
        """An ensemble of one tree gives that tree's own probabilities, so the last bits of its weights matter."""
        has_fractions = not self._recipe.resamples and (self._row_weights % 1).any()
        order_matters = bool(has_fractions or self._has_missing)
        fresh_booster = new_booster(self._table, self._row_weights, self._recipe)
        self._boost(fresh_booster, 1, weka_order=order_matters)
        probabilities = np.empty_like(self._vote_sums)
        fill_probabilities(self._j48.tree, self._j48.predictor, self._table, probabilities)
        return probabilities
