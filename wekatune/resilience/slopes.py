"""Slopes, and rankings that compare learners on the same datasets."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from wekatune.resilience.profile import Curve, Profile, Response


def slope(levels: Sequence[float], values: Sequence[float]) -> float:
    """Of the least-squares line."""
    from scipy.stats import linregress

    return float(linregress(levels, np.subtract(values, values[0])).slope)  # so that a flat curve gives exactly 0


def fitted_line(levels: Sequence[float], values: Sequence[float]) -> list[float]:
    """The least-squares line's value at each level."""
    rise, middle = slope(levels, values), fmean(levels)
    return [fmean(values) + rise * (level - middle) for level in levels]


def mean_curve(curves: Sequence[Curve], measure: str) -> list[float]:
    return [float(mean) for mean in np.mean([getattr(curve, measure) for curve in curves], axis=0)]


@dataclass(frozen=True)
class Comparison:
    """Learners' curves for one corruption, on the datasets that all of them finished."""

    corruption: str
    levels: list[int]
    datasets: list[str]
    curves: dict[str, list[Curve]]

    def slopes(self, measure: str) -> dict[str, float]:
        return {name: slope(self.levels, mean_curve(curves, measure)) for name, curves in self.curves.items()}

    def dataset_slopes(self, name: str, measure: str) -> list[float]:
        """Their mean is the slope of the mean curve."""
        return [slope(self.levels, getattr(curve, measure)) for curve in self.curves[name]]


def comparisons(profiles: Sequence[Profile], corruption: str) -> list[Comparison]:
    """One for each set of datasets that was run, largest first.

    A learner that was run on a few datasets thus meets the others there, and does not shrink their ranking.
    Where a learner missed some, the learners that missed none are also compared on all.
    """
    responses = {p.name: p.resilience[corruption] for p in profiles if corruption in p.resilience}
    found = []
    for attempted in sorted({each.attempted for each in responses.values()}, key=lambda s: (-len(s), sorted(s))):
        entered = {name: each for name, each in responses.items() if each.attempted >= attempted}
        unhindered = {name: each for name, each in entered.items() if not attempted & each.missed.keys()}
        for field in [entered, unhindered] if 1 < len(unhindered) < len(entered) else [entered]:
            if comparison := _compare(corruption, field, attempted):
                found.append(comparison)
    return found


def _compare(corruption: str, responses: dict[str, Response], datasets: frozenset[str]) -> Comparison | None:
    finished = {
        name: {(curve.dataset, curve.checksum): curve for curve in each.curves if curve.dataset in datasets}
        for name, each in responses.items()
    }
    finished = {name: curves for name, curves in finished.items() if curves}
    if not finished or not (common := sorted(set.intersection(*map(set, finished.values())))):
        return None
    curves = {name: [by_dataset[key] for key in common] for name, by_dataset in finished.items()}
    return Comparison(corruption, responses[next(iter(curves))].levels, [name for name, _ in common], curves)
