"""How much a set of scored rows can tell, where the rows have weights or come in clusters that are alike."""

import numpy as np

from wekatune.core.dataset import Floats, Ints
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.statistics import LEVEL


def effective_rows(predictions: Predictions, clusters: Ints | None = None) -> float:
    """The count of independent, equally weighted rows whose error would vary as much as the error of these does."""
    if_independent = _kish_size(predictions.weights)
    if clusters is None:
        return if_independent
    _, cluster_of_row = np.unique(clusters, return_inverse=True)
    count = int(cluster_of_row.max()) + 1
    if_all_alike = _kish_size(np.bincount(cluster_of_row, predictions.weights).astype(np.float64))
    error = predictions.wrong / predictions.total
    if count < 2 or not 0 < error < 1:  # nothing shows how alike a cluster's rows are, so assume the worst
        return if_all_alike

    residuals = np.bincount(cluster_of_row, predictions.weights * (predictions.mistakes - error))
    variance = residuals @ residuals / predictions.total**2 * count / (count - 1)
    measured = error * (1 - error) / max(variance * _student_factor(count), 1e-300)
    return float(np.clip(measured, if_all_alike, if_independent))


def _kish_size(weights: Floats) -> float:
    shares = weights / weights.sum()
    return float(1 / (shares @ shares))


def _student_factor(clusters: int) -> float:
    """A variance that was measured on few clusters is itself uncertain, and so counts this many times."""
    from scipy.special import ndtri, stdtrit

    return float(stdtrit(clusters - 1, LEVEL / 2) / ndtri(LEVEL / 2)) ** 2


def gap_score(rate: float, rows: float, other_rate: float, other_rows: float) -> float:
    """By how many standard errors one rate lies above another. This is the G-test's, which holds for few events too."""
    from scipy.special import rel_entr

    pooled = (rate * rows + other_rate * other_rows) / (rows + other_rows)
    g = 0.0
    for each, count in ((rate, rows), (other_rate, other_rows)):
        g += 2 * count * (rel_entr(each, pooled) + rel_entr(1 - each, 1 - pooled))
    return float(np.sign(rate - other_rate) * np.sqrt(max(g, 0)))


def standard_score(differences: Floats, clusters: Ints | None = None) -> float:
    """By how many standard errors the sum lies above 0, if each cluster's own sum is as likely to be + as -."""
    if clusters is not None:
        _, cluster_of_row = np.unique(clusters, return_inverse=True)
        differences = np.bincount(cluster_of_row, differences).astype(np.float64)
    size = np.sqrt(differences @ differences)
    return float(differences.sum() / size) if size else 0.0
