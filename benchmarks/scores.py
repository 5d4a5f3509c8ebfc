"""The two scores by which `auto` is set beside its rivals."""

from collections.abc import Sequence

import numpy as np

from benchmarks.common import Figures
from wekatune.core.dataset import Floats, Fold
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import brier, error


def errors_and_briers(probabilities: Sequence[Floats], folds: Sequence[Fold]) -> Floats:
    """A row for each fold. The Brier score is summed over the classes, also where there are two."""
    rows = []
    for of_fold, (_, test) in zip(probabilities, folds, strict=True):
        predictions = Predictions.pooled([of_fold], [test])
        rows.append([error(predictions), brier(predictions) * (2 if predictions.class_count == 2 else 1)])
    return np.array(rows)


def mean_scores(scores: Floats) -> Figures:
    mean_error, mean_brier = scores.mean(axis=0)
    return {"error": float(mean_error), "Brier": float(mean_brier)}
