"""How good predictions are, in the ways that someone who must act on them asks."""

from dataclasses import replace

import msgspec
import numpy as np

from wekatune.core.dataset import Floats
from wekatune.core.metrics import Predictions, brier, counts_by_threshold

SLIDER_STEPS = 1000
_CURVE_POINTS = 200
_MOST_BINS, _ROWS_A_BIN = 10, 15


class Tradeoff(msgspec.Struct, frozen=True):
    """For falling thresholds: the weight of one class's rows that reach each, and of the other rows."""

    label: int
    thresholds: list[float]
    hits: list[float]
    alarms: list[float]


def tradeoff(predictions: Predictions, label: int) -> Tradeoff:
    """Thinned, but exact for each of the slider's steps."""
    thresholds, hits, alarms = counts_by_threshold(predictions, label)
    at_steps = np.searchsorted(-thresholds, -np.arange(SLIDER_STEPS + 1) / SLIDER_STEPS, side="right") - 1
    kept = np.union1d(at_steps.clip(min=0), np.linspace(0, len(thresholds) - 1, _CURVE_POINTS).astype(int))
    return Tradeoff(label, thresholds[kept].tolist(), hits[kept].tolist(), alarms[kept].tolist())


def reliability(predictions: Predictions) -> list[tuple[float, float]]:
    """In bins of about equal rows: the stated probability, and how often it came true.

    That is of the positive class, or without one of each row's likeliest class.
    """
    about = predictions.probabilities.argmax(axis=1) if predictions.positive is None else predictions.positive
    stated, came_true = (
        predictions.probabilities[np.arange(len(predictions.actual)), about],
        predictions.actual == about,
    )
    edges = np.quantile(stated, np.linspace(0, 1, np.clip(len(stated) // _ROWS_A_BIN, 2, _MOST_BINS) + 1)[1:-1])
    bins, weights = np.searchsorted(edges, stated), predictions.weights
    sums = [np.bincount(bins, weights * each) for each in (1, stated, came_true)]
    return [(float(said / size), float(true / size)) for size, said, true in zip(*sums, strict=True) if size]


def constant(predictions: Predictions, class_weights: Floats) -> Predictions:
    """The same rows, each given the classes' shares in training, and so the commonest class."""
    shares = np.tile(class_weights / class_weights.sum(), (len(predictions.actual), 1))
    return replace(predictions, probabilities=shares, decided=None, unlabelled=None)


def always(predictions: Predictions, label: int) -> Predictions:
    """The same rows, each given this class for certain."""
    return constant(predictions, np.eye(predictions.probabilities.shape[1])[label])


def is_poor(predictions: Predictions, class_weights: Floats) -> bool:
    return brier(predictions) >= brier(constant(predictions, class_weights))
