"""What lies behind ROC curves, precision-recall curves and calibration plots."""

import msgspec
import numpy as np

from wekatune.core.dataset import Floats
from wekatune.metrics.predictions import Predictions

SLIDER_STEPS = 1000
_CURVE_POINTS = 200
_MOST_BINS = 10
_ROWS_A_BIN = 15


class ThresholdCurve(msgspec.Struct, frozen=True):
    """For falling thresholds: the weight of one class's rows that reach each, and the weight of the other rows."""

    label: int
    thresholds: list[float]
    hits: list[float]
    alarms: list[float]

    @property
    def total(self) -> float:
        return self.hits[-1] + self.alarms[-1]

    @property
    def hits_by_tenth(self) -> list[float]:
        """In each tenth of the rows, from those rated highest. Rows of equal probability are shared out evenly."""
        picked = np.add(self.hits, self.alarms)
        so_far = np.interp(np.linspace(0, self.total, 11), [0, *picked], [0, *self.hits])
        return list(np.diff(so_far).tolist())


def counts_by_threshold(predictions: Predictions, label: int) -> tuple[Floats, Floats, Floats]:
    """The class's distinct probabilities, falling, and for each the weight of the hits and of the false alarms."""
    negated, threshold_of_row = np.unique(-predictions.padded[:, label], return_inverse=True)
    is_positive = predictions.actual == label
    hits = np.bincount(threshold_of_row, predictions.weights * is_positive).cumsum()
    false_alarms = np.bincount(threshold_of_row, predictions.weights * ~is_positive).cumsum()
    return -negated, hits, false_alarms


def threshold_curve(predictions: Predictions, label: int) -> ThresholdCurve:
    """Few enough points to store, which still give exact counts at each tenth, and at each step of the slider."""
    thresholds, hits, false_alarms = counts_by_threshold(predictions, label)
    steps = np.arange(SLIDER_STEPS + 1) / SLIDER_STEPS
    for_the_slider = np.searchsorted(-thresholds, -steps, side="right") - 1
    for_the_charts = np.linspace(0, len(thresholds) - 1, _CURVE_POINTS).astype(int)
    picked = hits + false_alarms
    at_tenths = np.searchsorted(picked, np.arange(1, 10) / 10 * picked[-1])
    kept = np.unique(np.concatenate([for_the_slider, for_the_charts, at_tenths, at_tenths - 1]).clip(min=0))
    return ThresholdCurve(label, thresholds[kept].tolist(), hits[kept].tolist(), false_alarms[kept].tolist())


def calibration_curve(predictions: Predictions) -> list[tuple[float, float]]:
    """For bins of about equal rows: the mean stated probability, and how often it came true.

    The probability is that of the positive class. Without one, it is that of each row's likeliest class.
    """
    rows = len(predictions.actual)
    label = predictions.probabilities.argmax(axis=1) if predictions.positive is None else predictions.positive
    stated = predictions.probabilities[np.arange(rows), label]
    came_true = predictions.actual == label

    bin_count = np.clip(rows // _ROWS_A_BIN, 2, _MOST_BINS)
    edges = np.quantile(stated, np.linspace(0, 1, bin_count + 1)[1:-1])
    bins = np.searchsorted(edges, stated)
    sizes = np.bincount(bins, predictions.weights)
    filled = sizes > 0
    mean_stated = np.bincount(bins, predictions.weights * stated)[filled] / sizes[filled]
    mean_true = np.bincount(bins, predictions.weights * came_true)[filled] / sizes[filled]
    return list(zip(mean_stated.tolist(), mean_true.tolist(), strict=True))
