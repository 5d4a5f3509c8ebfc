"""How fast error and time rise with the level of a corruption."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

import numpy as np

from wekatune.resilience.profile import Curve

Quantity = Literal["errors", "seconds", "fit_seconds", "structure"]
"""The name of one of a curve's lists."""


def slope(levels: Sequence[float], values: Sequence[float]) -> float:
    """The slope of the least-squares line."""
    from scipy.stats import linregress

    rises = np.subtract(values, values[0])  # so that a flat curve gives exactly 0
    return float(linregress(levels, rises).slope)


def fitted_line(levels: Sequence[float], values: Sequence[float]) -> list[float]:
    """The least-squares line's value at each level."""
    rise = slope(levels, values)
    mean_level = fmean(levels)
    mean_value = fmean(values)
    return [mean_value + rise * (level - mean_level) for level in levels]


def mean_curve(curves: Sequence[Curve], quantity: Quantity) -> list[float]:
    """The mean over the datasets, at each level."""
    by_dataset = [getattr(curve, quantity) for curve in curves]
    return [float(mean) for mean in np.mean(by_dataset, axis=0)]
