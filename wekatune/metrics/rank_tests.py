"""The arithmetic of Wilcoxon's, Friedman's and Nemenyi's tests.

Every suite's page has them. SciPy gives the same figures, but takes longer to import than the page to write.
"""

import math
from bisect import bisect
from statistics import NormalDist

import numpy as np
import pandas as pd

from wekatune.core.dataset import Floats

# Up to these numbers of differences, Wilcoxon's p is exact. They are SciPy's limits.
_MOST_EXACT = 50
_MOST_EXACT_WITH_TIES = 13
_QUANTILE_STEPS = 100_000
_LARGEST_RANGE = 10
_SPACING = 0.1


def signed_rank_p(differences: Floats) -> float:
    """Two-sided. Differences of 0 are left out, and at least one must be another."""
    non_zero = differences[differences != 0]
    ranks = pd.Series(np.abs(non_zero)).rank().to_numpy()
    smaller_sum = min(ranks[non_zero > 0].sum(), ranks[non_zero < 0].sum())
    has_ties = len(set(ranks)) < len(differences)
    if len(differences) > (_MOST_EXACT_WITH_TIES if has_ties else _MOST_EXACT):
        return 2 * NormalDist(ranks.sum() / 2, math.hypot(*ranks) / 2).cdf(smaller_sum)

    chances = np.ones(1)  # of each sum, counted in halves, if a coin decides whether a rank is in it
    for halves in (2 * ranks).astype(int):
        chances = (np.pad(chances, (0, halves)) + np.pad(chances, (halves, 0))) / 2
    return min(2 * float(chances[: int(2 * smaller_sum) + 1].sum()), 1.0)


def friedman_p(losses: Floats) -> float:
    """`losses` is by contender and dataset."""
    contenders = len(losses)
    off_centre = pd.DataFrame(losses).rank().to_numpy() - (contenders + 1) / 2
    if not off_centre.any():
        return 1.0
    statistic = (contenders - 1) * (off_centre.sum(axis=1) ** 2).sum() / (off_centre**2).sum()
    return _chi_squared_tail(float(statistic), freedom=contenders - 1)


def _chi_squared_tail(statistic: float, freedom: int) -> float:
    """Every two further degrees of freedom add one term."""
    if statistic == 0:
        return 1.0
    half = statistic / 2
    tail = math.erfc(math.sqrt(half)) if freedom % 2 else 0.0
    for fewer in range(freedom % 2, freedom, 2):
        tail += math.exp(fewer / 2 * math.log(half) - half - math.lgamma(fewer / 2 + 1))
    return min(tail, 1.0)


def normal_range_quantile(share: float, count: int) -> float:
    """The range that so many standard normal values stay within, this share of the time."""
    normal = NormalDist()
    grid = np.arange(-_LARGEST_RANGE, _LARGEST_RANGE, _SPACING).tolist()

    def share_within(steps: int) -> float:
        """Any one of them may be the lowest, anywhere, if the others lie within the range above it."""
        width = steps / _QUANTILE_STEPS
        chances = (normal.pdf(low) * (normal.cdf(low + width) - normal.cdf(low)) ** (count - 1) for low in grid)
        return count * sum(chances) * _SPACING

    return bisect(range(_LARGEST_RANGE * _QUANTILE_STEPS), share, key=share_within) / _QUANTILE_STEPS
