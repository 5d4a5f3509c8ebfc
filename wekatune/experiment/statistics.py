"""Tests and intervals. Each gives None where there is too little data for it to mean anything."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

LEVEL = 0.05
FEWEST_DATASETS = 6
"""With fewer, Wilcoxon's test cannot reach the 5 % level whatever the results."""
_RESAMPLES = 10_000


def wilcoxon(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The two-sided p of the signed-rank test. Ties between the two are left out."""
    from scipy import stats

    gaps = np.round(np.subtract(first, second), 12)
    if len(gaps) < FEWEST_DATASETS:
        return None
    return float(stats.wilcoxon(gaps).pvalue) if gaps.any() else 1.0


@dataclass(frozen=True)
class Friedman:
    p: float
    ranks: dict[str, float]
    critical_difference: float
    """Nemenyi's: mean ranks further apart than this differ at the 5 % level."""


def mean_ranks(errors: Mapping[str, Sequence[float]]) -> dict[str, float]:
    """Each one's rank on a dataset, 1 for the lowest and shared among equals, averaged over the datasets."""
    from scipy import stats

    by_dataset = stats.rankdata(np.round(list(errors.values()), 12), axis=0)
    return dict(zip(errors, by_dataset.mean(axis=1).tolist(), strict=True))


def friedman(errors: Mapping[str, Sequence[float]]) -> Friedman | None:
    from scipy import stats

    matrix = np.round(list(errors.values()), 12)
    methods, datasets = matrix.shape
    if methods < 3 or datasets < FEWEST_DATASETS:
        return None
    p = float(stats.friedmanchisquare(*matrix).pvalue) if np.ptp(matrix, axis=0).any() else 1.0
    quantile = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) / math.sqrt(2)
    return Friedman(p, mean_ranks(errors), float(quantile * math.sqrt(methods * (methods + 1) / (6 * datasets))))


def bootstrap_interval(values: Sequence[float]) -> tuple[float, float] | None:
    """The 95 % percentile interval of the mean, seeded."""
    if len(values) < FEWEST_DATASETS:
        return None
    means = np.random.default_rng(1).choice(values, (_RESAMPLES, len(values))).mean(axis=1)
    low, high = np.quantile(means, [LEVEL / 2, 1 - LEVEL / 2])
    return float(low), float(high)


def corrected_t_test(
    first: Sequence[float | None], second: Sequence[float | None], test_to_train: float
) -> float | None:
    """Nadeau and Bengio's two-sided p for folds that share training rows. A fold that lacks a figure is left out."""
    from scipy import stats

    gaps = np.array(first, dtype=np.float64) - np.array(second, dtype=np.float64)
    gaps = gaps[~np.isnan(gaps)]
    if len(gaps) < 2:
        return None
    variance = gaps.var(ddof=1) * (1 / len(gaps) + test_to_train)
    if variance < 1e-24:
        return 0.0 if abs(gaps.mean()) > 1e-12 else 1.0
    return float(2 * stats.t.sf(abs(gaps.mean()) / math.sqrt(variance), len(gaps) - 1))


def wilson_interval(rate: float, rows: float) -> tuple[float, float]:
    """The 95 % interval of an error rate. SciPy's takes only whole counts, which weights and groups do not give."""
    z = NormalDist().inv_cdf(1 - LEVEL / 2)
    centre = rate + z * z / (2 * rows)
    spread = z * math.sqrt(rate * (1 - rate) / rows + (z / (2 * rows)) ** 2)
    return max((centre - spread) / (1 + z * z / rows), 0), min((centre + spread) / (1 + z * z / rows), 1)


class Tally(NamedTuple):
    wins: int
    ties: int
    losses: int

    @classmethod
    def of(cls, first: Sequence[float], second: Sequence[float]) -> "Tally":
        """Of the first against the second, where lower is better."""
        gaps = [round(a - b, 12) for a, b in zip(first, second, strict=True)]
        return cls(sum(gap < 0 for gap in gaps), gaps.count(0), sum(gap > 0 for gap in gaps))


def carrier(values: Mapping[str, float]) -> tuple[str, float] | None:
    """The dataset whose absence would move the mean most, if by over a tenth; and the mean without it."""
    if len(values) < 3:
        return None
    total = sum(values.values())
    without = {name: (total - value) / (len(values) - 1) for name, value in values.items()}
    mean = total / len(values)
    name = max(without, key=lambda each: abs(without[each] - mean))
    return (name, without[name]) if abs(without[name] - mean) > mean / 10 else None


def ranks(values: Mapping[str, float]) -> dict[str, int]:
    """1 for the lowest. Equal values share the better rank."""
    return {name: 1 + sum(other < value - 1e-12 for other in values.values()) for name, value in values.items()}
