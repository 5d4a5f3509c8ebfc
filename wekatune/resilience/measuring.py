"""Cross-validates methods on one dataset at rising levels of a corruption."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from wekatune.core.dataset import Dataset, Fold, Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.execution.runner import Runner
from wekatune.metrics.predictions import Predictions, likeliest_classes
from wekatune.metrics.registry import error
from wekatune.options.groups import SearchOptions
from wekatune.resampling import CrossValidation
from wekatune.resilience.corruptions import Corruption
from wekatune.resilience.profile import Curve
from wekatune.search.context import SearchContext
from wekatune.search.fit import Fit
from wekatune.search.method import Method
from wekatune.search.tuning import fit_method

_BIAS_VARIANCE_REPEATS = 5


@dataclass(frozen=True)
class MeasuredCurve:
    curve: Curve
    structure_unit: str | None


async def measure_curves(
    runner: Runner,
    name: str,
    dataset: Dataset,
    methods: Sequence[Method],
    corruption: Corruption,
    search: SearchOptions,
) -> list[MeasuredCurve | str]:
    """For each method, its curve or the reason that it has none.

    It goes fold by fold, all levels at once. A learner that outlasts the task cap then wastes one fold at most,
    and changes in the machine's speed touch all levels alike.
    """
    rows = Rows.of(dataset)
    folds = CrossValidation(search.folds, seed=search.seed).cut(rows)
    # Both go by the method's position. Its fits are by fold, then by level.
    fits: dict[int, list[list[Fit]]] = {position: [] for position in range(len(methods))}
    refusals: dict[int, str] = {}

    async def fit(method: Method, fold: Fold) -> Fit:
        context = SearchContext(runner.in_series(corruption.name), search)
        return await fit_method(context, method, *fold, "size")

    async def fit_all_levels(position: int, fold_by_level: list[Fold]) -> None:
        fitting = [fit(methods[position], fold) for fold in fold_by_level]
        try:
            fits[position].append(await asyncio.gather(*fitting))
        except (RefusedError, InputError) as refusal:
            refusals[position] = str(refusal)

    for fold_by_level in _corrupted_folds(dataset, folds, corruption, search.seed):
        remaining = [position for position in fits if position not in refusals]
        await asyncio.gather(*(fit_all_levels(position, fold_by_level) for position in remaining))
        runner.progress.done_steps += rows.cells

    tests = [test for _, test in folds]
    return [refusals.get(position) or _summarise(name, dataset, fits[position], tests) for position in fits]


def _corrupted_folds(
    dataset: Dataset, folds: Sequence[Fold], corruption: Corruption, seed: int
) -> Iterator[list[Fold]]:
    """For each fold, its version at each level."""
    if corruption.training_only:
        for train, test in folds:
            yield [(_corrupted_rows(train, corruption, level, seed), test) for level in corruption.levels]
    else:
        versions = [corruption.apply(dataset, level, seed) for level in corruption.levels]
        for train, test in folds:
            yield [(Rows(version, train.index), Rows(version, test.index)) for version in versions]


def _corrupted_rows(rows: Rows, corruption: Corruption, level: int, seed: int) -> Rows:
    if level == 0:
        return rows
    return Rows.of(corruption.apply(rows.copy_out(), level, seed))


def _summarise(name: str, dataset: Dataset, fits_by_fold: list[list[Fit]], tests: list[Rows]) -> MeasuredCurve:
    by_level = list(zip(*fits_by_fold, strict=True))
    structure, unit = _mean_structure(by_level)
    curve = Curve(
        dataset=name,
        checksum=dataset.digest[:16],
        errors=[_percent_wrong(fits, tests) for fits in by_level],
        fit_seconds=[_total_seconds([fit.training_seconds for fit in fits]) for fits in by_level],
        predict_seconds=[_total_seconds([fit.fitted.predict_seconds for fit in fits]) for fits in by_level],
        model_bytes=[round(fmean(fit.fitted.facts.bytes for fit in fits)) for fits in by_level],
        structure=structure,
    )
    return MeasuredCurve(curve, unit)


def _percent_wrong(fits: Sequence[Fit], tests: list[Rows]) -> float:
    probabilities = [fit.fitted.probabilities for fit in fits]
    return 100 * error(Predictions.pooled(probabilities, tests))


def _mean_structure(by_level: Sequence[Sequence[Fit]]) -> tuple[list[float], str | None]:
    """The models' mean size at each level, and its unit. There is none unless every model has a size."""
    means = []
    units = []
    for fits in by_level:
        sizes = []
        for fit in fits:
            if not fit.fitted.facts.structure:
                return [], None
            size, unit = fit.fitted.facts.structure
            sizes.append(size)
            units.append(unit)
        means.append(round(fmean(sizes), 2))
    return means, units[0]


def _total_seconds(seconds_by_fold: list[float]) -> float:
    """Estimated from the median fold, because the first folds in a JVM pay for its warming up."""
    return round(median(seconds_by_fold) * len(seconds_by_fold), 6)


async def bias_and_variance(
    runner: Runner, dataset: Dataset, method: Method, search: SearchOptions
) -> tuple[float, float] | None:
    """Kohavi and Wolpert's decomposition of the error, from repeated two-fold cross-validation."""
    if dataset.times is not None:  # folds in the order of time never predict the earliest rows
        return None
    repeats = _BIAS_VARIANCE_REPEATS
    rows = Rows.of(dataset).labelled()
    folds = CrossValidation(2, repeats, search.seed).cut(rows)
    try:
        fits = await asyncio.gather(*(fit_method(SearchContext(runner, search), method, *fold) for fold in folds))
    except (RefusedError, InputError):
        return None

    # For each row, the share of repeats that gave each class. The last column stands for "unclassified".
    shares = np.zeros((len(dataset), len(dataset.labels) + 1))
    for (_, test), fit in zip(folds, fits, strict=True):
        shares[test.index, likeliest_classes(fit.fitted.probabilities)] += 1 / repeats

    errors = 1 - shares[rows.index, rows.classes.astype(int)]
    disagreement = 1 - (shares[rows.index] ** 2).sum(axis=1)
    variances = disagreement / 2 * repeats / (repeats - 1)  # with Bessel's correction
    mean_error = float(np.average(errors, weights=rows.weights))
    variance = float(np.average(variances, weights=rows.weights))
    return mean_error - variance, variance
