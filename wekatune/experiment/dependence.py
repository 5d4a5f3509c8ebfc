"""Measures whether random folds flatter a model, because rows of one group, or of one time, are alike."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from wekatune.backends.native.backend import ROUNDS
from wekatune.backends.registry import NATIVE
from wekatune.core.dataset import Dataset, Fold, Ints, Rows
from wekatune.core.errors import RefusedError
from wekatune.core.learner import LIGHTGBM, Learner
from wekatune.data.splits import Split
from wekatune.execution.runner import Runner
from wekatune.experiment.candidates import Candidate, find_candidates, may_be_a_category
from wekatune.experiment.record import Dependence
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import error
from wekatune.metrics.uncertainty import standard_score
from wekatune.resampling import SearchFolds
from wekatune.search.fit import fit_learner

_QUICK_TREES = "LightGBM -num_leaves 48 -learning_rate 0.25 -min_data_in_leaf 2 -lambda_l2 1 -feature_fraction 0.8"
_QUICK_ROUNDS = 20
_WITHOUT_LIGHTGBM = Learner("weka.classifiers.trees.RandomForest", (("I", "30"),))
_FOLDS = SearchFolds(3)
_FEWEST_ROWS = 40
_MOST_ROWS = 3000
_MOST_CELLS = 60_000
"""Rows times columns times classes."""
_FEWEST_ROWS_OF_A_SAMPLE = 600
_LEAST_STANDARD_SCORE = 3.0
_LEAST_GAP = 0.05
_NEARLY_AS_FINE = 0.8


@dataclass(frozen=True)
class Finding:
    candidate: Candidate
    dependence: Dependence
    hides_column: bool
    """Whether models are no longer to learn from the column."""


@dataclass(frozen=True)
class _Contrast:
    """The quick learner's predictions for the same rows, under two conditions."""

    easier: Predictions
    harder: Predictions
    groups: Ints | None
    steadier: Predictions | None = None
    """Stands in for the harder ones in the test against chance."""

    @property
    def gap(self) -> float:
        """How much worse the Brier score gets, as a share of what knowing only the classes' shares would score."""
        class_sizes = np.bincount(self.easier.actual, minlength=self.easier.class_count)
        constant = self.easier.constant(class_sizes.astype(np.float64))
        worsening = self.harder.squared_errors.sum() - self.easier.squared_errors.sum()
        return float(worsening / (constant.squared_errors.sum() or np.inf))

    @property
    def is_clear(self) -> bool:
        score = standard_score((self.steadier or self.harder).squared_errors - self.easier.squared_errors, self.groups)
        return self.gap > _LEAST_GAP and score > _LEAST_STANDARD_SCORE


async def find_dependence(runner: Runner, split: Split) -> Finding | None:
    """The way of cutting the rows under which a quick learner does clearly worse than on random folds, if any."""
    dataset = split.train
    if dataset.sparse or dataset.is_structured or len(Rows.of(dataset).labelled()) < _FEWEST_ROWS:
        return None
    with suppress(RefusedError):  # the search will name the cause, if it meets the same
        return await _find(runner.uncounted(), dataset, find_candidates(split))
    return None


async def _find(runner: Runner, dataset: Dataset, candidates: list[Candidate]) -> Finding | None:
    contrasts = await asyncio.gather(*(_contrast(runner, dataset, candidate) for candidate in candidates))
    clear = {candidate: each for candidate, each in zip(candidates, contrasts, strict=True) if each.is_clear}
    if not clear:
        return None
    # Keeping a branch together also keeps its customers together. So a coarser cut must cost more than a finer one.
    cause, *coarser = _finest_first(list(clear))
    for candidate in coarser:
        if cause.kind != "time" and (await _contrast(runner, dataset, candidate, beside=cause)).is_clear:
            cause = candidate
    dependence = Dependence(cause.kind, cause.column, error(clear[cause].easier), error(clear[cause].harder))
    return Finding(cause, dependence, await _is_only_an_identifier(runner, dataset, cause))


def _finest_first(candidates: list[Candidate]) -> list[Candidate]:
    """Times come last. Those that are about as fine as the finest keep their order."""
    groups = {each: 0 if each.kind == "time" else int(each.keys.max()) + 1 for each in candidates}
    fine_enough = _NEARLY_AS_FINE * max(groups.values())
    return sorted(candidates, key=lambda each: -min(groups[each], fine_enough))


async def _contrast(
    runner: Runner, dataset: Dataset, candidate: Candidate, beside: Candidate | None = None
) -> _Contrast:
    """Folds that keep to the candidate, against random ones or those that keep to another."""
    hidden = []
    if candidate.feature is not None and may_be_a_category(candidate, dataset.classes):
        # What a category itself tells is no flattery. Its rows must be alike in the other columns too.
        hidden.append(candidate.feature)
    rows = _sample(candidate.imposed_on(dataset))
    strict = _for_quick_learner(candidate.imposed_on(dataset), rows, hidden)
    usual = _for_quick_learner(beside.imposed_on(dataset) if beside else dataset, rows, hidden)
    strict_folds = _strict_folds(strict)
    tested = np.concatenate([test.index for _, test in strict_folds])
    easier, harder = await asyncio.gather(
        _predict(runner, _FOLDS.cut(Rows.of(usual)), tested), _predict(runner, strict_folds, tested)
    )
    groups = usual.groups if strict.groups is None else strict.groups
    contrast = _Contrast(easier, harder, None if groups is None else groups[tested])
    if candidate.kind == "time" and candidate.feature is not None and contrast.gap > _LEAST_GAP:
        # A tree carries whatever chance did to its last few dates over to all later rows, which is no change with time.
        without_date = _strict_folds(strict.with_column(candidate.feature, 0))
        return replace(contrast, steadier=await _predict(runner, without_date, tested))
    return contrast


def _strict_folds(dataset: Dataset) -> list[Fold]:
    """By time, only the last two train on about as many rows as a random fold does."""
    folds = _FOLDS.cut(Rows.of(dataset))
    return folds if dataset.times is None else folds[-2:]


async def _is_only_an_identifier(runner: Runner, dataset: Dataset, candidate: Candidate) -> bool:
    """A label is of no use for a new group. A number can be, as an income is that stays the same for each customer."""
    if candidate.kind == "time" or candidate.feature is None or len(dataset.features) == 1:
        return False
    if dataset.attributes[candidate.feature].labels:
        return True
    grouped = candidate.imposed_on(dataset)
    rows = _sample(grouped)
    versions = [Rows.of(_for_quick_learner(grouped, rows, hidden)) for hidden in ([], [candidate.feature])]
    seeing, blind = await asyncio.gather(*(_predict(runner, _FOLDS.cut(each), each.index) for each in versions))
    return not _Contrast(seeing, blind, candidate.keys[rows]).is_clear


def _sample(dataset: Dataset) -> Ints:
    """Labelled rows, and few enough to be quick. A group is taken whole or not at all."""
    rows = Rows.of(dataset).labelled().index
    affordable = _MOST_CELLS // (len(dataset.features) * len(dataset.labels))
    size = np.clip(affordable, _FEWEST_ROWS_OF_A_SAMPLE, _MOST_ROWS)
    groups = rows if dataset.groups is None else dataset.groups[rows]
    turn = np.random.default_rng(1).permutation(len(dataset))[groups]
    last_turn = np.sort(turn)[:size][-1]
    return np.asarray(rows[turn <= last_turn])


def _for_quick_learner(dataset: Dataset, rows: Ints, hidden: list[int]) -> Dataset:
    """Weights play no part in whether rows are alike."""
    sample = dataset.take(rows).without_weights().without_attribute_weights()
    for column in hidden:
        sample = sample.with_column(column, 0)
    return sample


async def _predict(runner: Runner, folds: list[Fold], wanted: Ints) -> Predictions:
    """For the wanted rows, each by the fold that tests it."""
    dataset = folds[0][0].dataset
    learner = _quick_learner()
    fits = await asyncio.gather(*(fit_learner(runner, learner, train, test, "predictions") for train, test in folds))
    probabilities = np.empty((len(dataset), len(dataset.labels)))
    for (_, test), fitted in zip(folds, fits, strict=True):
        probabilities[test.index] = fitted.probabilities
    return Predictions.of(probabilities[wanted], dataset.classes[wanted], dataset.weights[wanted])


def _quick_learner() -> Learner:
    """One that can learn a few rows by heart, as the members of `auto` can."""
    backend = NATIVE[LIGHTGBM]
    if backend.load_failure():
        return _WITHOUT_LIGHTGBM
    return backend.parse(_QUICK_TREES).with_setting({ROUNDS: str(_QUICK_ROUNDS)})
