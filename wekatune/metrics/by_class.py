"""Scores of each class against the rest, as Weka's Evaluation has them: NaN where a score is undefined."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wekatune.core.dataset import Floats
from wekatune.metrics.curves import counts_by_threshold
from wekatune.metrics.predictions import Predictions

ByClass = Callable[[Predictions], Floats]


class _Counts(NamedTuple):
    """Each has an entry for each class. Unclassified rows count in none."""

    true_positives: Floats
    false_positives: Floats
    false_negatives: Floats
    true_negatives: Floats


def _counts(predictions: Predictions) -> _Counts:
    """Only sums are taken: with row weights, a difference that should be 0 may miss it by rounding."""
    confusion = predictions.confusion
    others = 1 - np.eye(len(confusion))
    mistakes = confusion * others
    true_negatives = ((others @ confusion) * others).sum(axis=1)
    return _Counts(confusion.diagonal(), mistakes.sum(axis=0), mistakes.sum(axis=1), true_negatives)


def _share(part: Floats, whole: Floats) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def recall(predictions: Predictions) -> Floats:
    counts = _counts(predictions)
    return _share(counts.true_positives, counts.true_positives + counts.false_negatives)


def precision(predictions: Predictions) -> Floats:
    counts = _counts(predictions)
    return _share(counts.true_positives, counts.true_positives + counts.false_positives)


def specificity(predictions: Predictions) -> Floats:
    counts = _counts(predictions)
    return _share(counts.true_negatives, counts.true_negatives + counts.false_positives)


def false_positive_rate(predictions: Predictions) -> Floats:
    return 1 - specificity(predictions)


def f1(predictions: Predictions) -> Floats:
    """Undefined wherever the precision or the recall is."""
    precisions = precision(predictions)
    recalls = recall(predictions)
    both = precisions + recalls
    return np.where(both == 0, 0, _share(2 * precisions * recalls, both))


def mcc(predictions: Predictions) -> Floats:
    tp, fp, fn, tn = _counts(predictions)
    return _share(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


def roc_area(predictions: Predictions) -> Floats:
    return np.array([_roc_area(predictions, label) for label in range(predictions.padded.shape[1])])


def _roc_area(predictions: Predictions, label: int) -> float:
    scores = predictions.padded[:, label]
    is_positive = predictions.actual == label
    ranks = np.searchsorted(np.sort(scores), scores)  # equal scores share a rank
    positives = np.bincount(ranks, predictions.weights * is_positive)
    negatives = np.bincount(ranks, predictions.weights * ~is_positive)
    pairs = positives.sum() * negatives.sum()
    if not pairs:
        return math.nan
    negatives_below = negatives.cumsum() - negatives / 2  # a tie counts half
    return float(positives @ negatives_below / pairs)


def prc_area(predictions: Predictions) -> Floats:
    return np.array([average_precision(predictions, label) for label in range(predictions.padded.shape[1])])


def average_precision(predictions: Predictions, label: int) -> float:
    """The precision at each row of the class, averaged. scikit-learn's is the same, but takes a second to import."""
    _, hits, false_alarms = counts_by_threshold(predictions, label)
    if not (len(hits) and hits[-1]):
        return math.nan
    precisions = hits / np.maximum(hits + false_alarms, 1e-300)
    return float(np.diff(hits, prepend=0) @ precisions / hits[-1])


def weighted_average(scores: Floats, predictions: Predictions) -> float:
    """Each class counts by its classified rows. One that has some, and no score, leaves the average undefined."""
    return mean(scores, predictions.confusion.sum(axis=1))


def mean(values: Floats, weights: Floats | None = None) -> float:
    """A value of weight 0 may be NaN. With no other value, the mean is undefined."""
    if weights is None:
        weights = np.ones(len(values))
    counted = weights > 0
    return float(values[counted] @ weights[counted] / weights.sum()) if counted.any() else math.nan
