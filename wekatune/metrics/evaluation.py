"""What Weka's Explorer prints of a cross-validation, beside the confusion matrix."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np

from wekatune.core.dataset import Floats
from wekatune.metrics import by_class
from wekatune.metrics.measure import defined
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import kappa

_CLASS_SCORES: dict[str, by_class.ByClass] = {
    "tp_rate": by_class.recall,
    "fp_rate": by_class.false_positive_rate,
    "precision": by_class.precision,
    "recall": by_class.recall,
    "f1": by_class.f1,
    "mcc": by_class.mcc,
    "auc": by_class.roc_area,
    "prc_area": by_class.prc_area,
}


class Summary(msgspec.Struct, frozen=True):
    """Rows count by their weights. An undefined score is None."""

    correct: float
    incorrect: float
    unclassified: float
    kappa: float | None
    mean_absolute_error: float | None
    root_mean_squared_error: float | None
    relative_absolute_error: float | None
    """Over that of giving every row the classes' shares among its fold's training rows."""
    root_relative_squared_error: float | None
    rows: float


def summary(by_fold: Sequence[Predictions], training_class_weights: Sequence[Floats]) -> Summary:
    """Both have an entry for each fold."""
    pooled = Predictions.joined(by_fold)
    # Weka adds one row to each class.
    priors = [fold.constant(weights + 1) for fold, weights in zip(by_fold, training_class_weights, strict=True)]
    weights = pooled.weights * pooled.classified
    absolute, squared = _mean_errors(pooled, weights, weights.sum())
    # For the priors, Weka divides by all rows, though it adds up only the classified ones.
    prior_absolute, prior_squared = _mean_errors(Predictions.joined(priors), weights, pooled.total)
    return Summary(
        correct=float(pooled.confusion.trace()),
        incorrect=pooled.wrong,
        unclassified=pooled.unclassified,
        kappa=defined(kappa(pooled)),
        mean_absolute_error=defined(absolute),
        root_mean_squared_error=defined(math.sqrt(squared)),
        relative_absolute_error=absolute / prior_absolute if prior_absolute > 0 else None,
        root_relative_squared_error=math.sqrt(squared / prior_squared) if prior_squared > 0 else None,
        rows=pooled.total,
    )


def _mean_errors(predictions: Predictions, weights: Floats, divisor: float) -> tuple[float, float]:
    """The absolute and the squared error of a probability, over all classes and rows."""
    if not divisor:
        return math.nan, math.nan
    residuals = np.nan_to_num(predictions.residuals)  # only an unclassified row has NaN, and it has no weight
    absolute = np.abs(residuals).mean(axis=1) @ weights
    squared = (residuals**2).mean(axis=1) @ weights
    return float(absolute / divisor), float(squared / divisor)


def detailed_accuracy(predictions: Predictions) -> dict[str, list[float | None]]:
    """For each score: its value for each class, and last their weighted average."""
    table = {}
    for name, score in _CLASS_SCORES.items():
        scores = score(predictions)
        average = by_class.weighted_average(scores, predictions)
        table[name] = [defined(value) for value in (*scores.tolist(), average)]
    return table
