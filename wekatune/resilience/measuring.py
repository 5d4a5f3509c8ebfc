"""Cross-validates methods on one dataset at rising levels of a corruption."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from wekatune.core.dataset import Dataset, Fold, Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.metrics import Predictions, error, predicted_classes
from wekatune.core.task import Outcome
from wekatune.execution.runner import Runner
from wekatune.resampling import CrossValidation
from wekatune.resilience.corruptions import Corruption
from wekatune.resilience.profile import Curve
from wekatune.search.choice import Rules
from wekatune.search.method import Method
from wekatune.search.tuning import apply_method

_HALVINGS = 5


@dataclass(frozen=True)
class _Fit:
    outcome: Outcome
    cpu_seconds: float


@dataclass(frozen=True)
class Measured:
    curve: Curve
    structure_unit: str | None


async def measure_curves(
    runner: Runner,
    name: str,
    dataset: Dataset,
    methods: Sequence[Method],
    corruption: Corruption,
    rules: Rules,
) -> list[Measured | str]:
    """For each method, its curve or the reason that it has none.

    It goes fold by fold, all levels at once. A learner that outlasts the cap then wastes one fold at most,
    and changes in the machine's speed touch all levels alike.
    """
    rows = Rows.of(dataset)
    folds = CrossValidation(rules.folds, seed=rules.seed).cut(rows)
    whole = [] if corruption.training_only else [corruption.apply(dataset, p, rules.seed) for p in corruption.levels]
    fits: dict[int, list[list[_Fit]]] = {at: [] for at in range(len(methods))}
    missed: dict[int, str] = {}

    async def fit(method: Method, fold: Fold) -> _Fit:
        meter = runner.metered(corruption.name)
        _, outcome = await apply_method(meter, method, *fold, rules, "size")
        return _Fit(outcome, meter.cpu_seconds)

    async def advance(at: int, versions: list[Fold]) -> None:
        try:
            fits[at].append(await asyncio.gather(*(fit(methods[at], version) for version in versions)))
        except (RefusedError, InputError) as refusal:
            missed[at] = str(refusal)

    for train, test in folds:
        versions = [(Rows(each, train.index), Rows(each, test.index)) for each in whole] or [
            (Rows.of(corruption.apply(train.copy_out(), level, rules.seed)) if level else train, test)
            for level in corruption.levels
        ]
        await asyncio.gather(*(advance(at, versions) for at in fits if at not in missed))
        runner.progress.done_steps += rows.cells
    tests = [test for _, test in folds]
    return [missed.get(at) or _summarise(name, dataset, list(zip(*fits[at], strict=True)), tests) for at in fits]


def _summarise(name: str, dataset: Dataset, by_level: list[tuple[_Fit, ...]], tests: list[Rows]) -> Measured:
    outcomes = [[fit.outcome for fit in fits] for fits in by_level]
    structures = [[size for outcome in level if (size := outcome.facts.structure)] for level in outcomes]
    sized = all(len(level) == len(tests) for level in structures)
    curve = Curve(
        dataset=name,
        checksum=dataset.digest[:16],
        errors=[100 * error(Predictions.pooled([o.probabilities for o in level], tests)) for level in outcomes],
        fit_seconds=[_total([fit.cpu_seconds - fit.outcome.predict_seconds for fit in fits]) for fits in by_level],
        predict_seconds=[_total([outcome.predict_seconds for outcome in level]) for level in outcomes],
        model_bytes=[round(fmean(outcome.facts.bytes for outcome in level)) for level in outcomes],
        structure=[round(fmean(size for size, _ in level), 2) for level in structures] if sized else [],
    )
    return Measured(curve, structures[0][0][1] if sized else None)


def _total(seconds_by_fold: list[float]) -> float:
    """From the median fold: the first ones in a JVM pay for its warming up."""
    return round(median(seconds_by_fold) * len(seconds_by_fold), 6)


async def bias_and_variance(
    runner: Runner, dataset: Dataset, method: Method, rules: Rules
) -> tuple[float, float] | None:
    """Kohavi and Wolpert's split of the error, from five seeded halvings that each predict every row once."""
    if dataset.times is not None:  # then no halving predicts every row
        return None
    rows = Rows.of(dataset).labelled()
    folds = CrossValidation(2, _HALVINGS, rules.seed).cut(rows)
    try:
        fits = await asyncio.gather(*(apply_method(runner, method, *fold, rules) for fold in folds))
    except (RefusedError, InputError):
        return None
    shares = np.zeros((len(dataset), len(dataset.labels) + 1))  # the last column takes unclassified rows
    for (_, test), (_, outcome) in zip(folds, fits, strict=True):
        shares[test.index, predicted_classes(outcome.probabilities)] += 1 / _HALVINGS
    errors = 1 - shares[rows.index, rows.classes.astype(int)]
    variances = (1 - (shares[rows.index] ** 2).sum(axis=1)) / 2 * _HALVINGS / (_HALVINGS - 1)
    variance = float(np.average(variances, weights=rows.weights))
    return float(np.average(errors, weights=rows.weights)) - variance, variance
