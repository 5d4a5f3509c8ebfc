"""Statistical tests and intervals. Each gives None where there is too little data for it to mean anything."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from wekatune.metrics import rank_tests

LEVEL = 0.05
FEWEST_DATASETS = 6
"""With fewer, Wilcoxon's test cannot reach the 5 % level whatever the results."""
_RESAMPLES = 10_000
_DECIMALS = 12
"""Scores are rounded to this before they are compared, so that floating-point noise breaks no tie."""


def wilcoxon(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The two-sided p of the signed-rank test. Ties between the two are left out."""
    differences = np.subtract(first, second, dtype=np.float64).round(_DECIMALS)
    if len(differences) < FEWEST_DATASETS:
        return None
    return rank_tests.signed_rank_p(differences) if differences.any() else 1.0


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Each p, corrected for the others by Holm's step-down method. None stands for a test that was not made."""
    tested = sorted((p, position) for position, p in enumerate(p_values) if p is not None)
    corrected: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, position) in enumerate(tested):
        highest = max(highest, p * (len(tested) - rank))
        corrected[position] = min(highest, 1.0)
    return corrected


def ranks(values: Mapping[str, float]) -> dict[str, int]:
    """The lowest value gets rank 1. Equal values share the better rank."""
    ranked = pd.Series(list(values.values()), dtype=float).round(_DECIMALS).rank(method="min")
    return dict(zip(values, map(int, ranked), strict=True))


def mean_ranks(losses: Mapping[str, Sequence[float]]) -> dict[str, float]:
    """Each contender's rank on a dataset, 1 for the lowest loss and shared among equals, averaged over datasets."""
    by_dataset = pd.DataFrame(list(losses.values())).round(_DECIMALS).rank()
    return dict(zip(losses, by_dataset.mean(axis=1).tolist(), strict=True))


@dataclass(frozen=True)
class Friedman:
    p: float
    ranks: dict[str, float]
    critical_difference: float
    """By Nemenyi's test, mean ranks further apart than this differ at the 5 % level."""


def friedman(losses: Mapping[str, Sequence[float]]) -> Friedman | None:
    matrix = np.round(list(losses.values()), _DECIMALS)
    methods, datasets = matrix.shape
    if methods < 3 or datasets < FEWEST_DATASETS:
        return None
    quantile = rank_tests.normal_range_quantile(1 - LEVEL, methods) / math.sqrt(2)
    standard_error = math.sqrt(methods * (methods + 1) / (6 * datasets))
    return Friedman(rank_tests.friedman_p(matrix), mean_ranks(losses), quantile * standard_error)


def bootstrap_interval(values: Sequence[float]) -> tuple[float, float] | None:
    """The 95 % percentile interval of the mean. It is seeded, so that a page repeats exactly."""
    if len(values) < FEWEST_DATASETS:
        return None
    means = np.random.default_rng(1).choice(values, (_RESAMPLES, len(values))).mean(axis=1)
    low, high = np.quantile(means, [LEVEL / 2, 1 - LEVEL / 2])
    return float(low), float(high)


def corrected_t_test(
    first: Sequence[float | None], second: Sequence[float | None], test_to_train: float
) -> float | None:
    """Nadeau and Bengio's two-sided p for folds that share training rows. A fold that lacks a score is left out."""
    from scipy.special import stdtr

    differences = np.array(first, dtype=np.float64) - np.array(second, dtype=np.float64)
    differences = differences[~np.isnan(differences)]
    folds = len(differences)
    if folds < 2:
        return None
    mean = abs(differences.mean())
    standard_error = math.sqrt(differences.var(ddof=1) * (1 / folds + test_to_train))
    noise = 10.0**-_DECIMALS
    if standard_error < noise:  # the same difference in every fold
        return 0.0 if mean > noise else 1.0
    return float(2 * stdtr(folds - 1, -mean / standard_error))


def wilson_interval(rate: float, rows: float) -> tuple[float, float]:
    """The 95 % interval of an error rate. SciPy's takes only whole counts, which weights and groups do not give."""
    z = NormalDist().inv_cdf(1 - LEVEL / 2)
    centre = rate + z * z / (2 * rows)
    margin = z * math.sqrt(rate * (1 - rate) / rows + (z / (2 * rows)) ** 2)
    divisor = 1 + z * z / rows
    low = (centre - margin) / divisor
    high = (centre + margin) / divisor
    return min(max(low, 0), rate), max(min(high, 1), rate)  # rounding must not put the rate outside


class Tally(NamedTuple):
    wins: int
    ties: int
    losses: int

    @classmethod
    def of(cls, first: Sequence[float], second: Sequence[float]) -> "Tally":
        """How the first fares against the second, dataset by dataset, where lower is better."""
        differences = [round(own - other, _DECIMALS) for own, other in zip(first, second, strict=True)]
        wins = sum(difference < 0 for difference in differences)
        losses = sum(difference > 0 for difference in differences)
        return cls(wins, differences.count(0), losses)


def most_influential(values: Mapping[str, float]) -> tuple[str, float] | None:
    """The dataset whose absence would move the mean most, and the mean without it. None if it moves under a tenth."""
    if len(values) < 3:
        return None
    total = sum(values.values())
    mean = total / len(values)
    mean_without = {name: (total - value) / (len(values) - 1) for name, value in values.items()}
    name = max(mean_without, key=lambda name: abs(mean_without[name] - mean))
    return (name, mean_without[name]) if abs(mean_without[name] - mean) > mean / 10 else None
