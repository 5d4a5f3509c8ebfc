"""Scores of predictions, computed as Weka's Evaluation computes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wekatune.dataset import Floats, Ints, Rows
from wekatune.errors import InputError, near_match

UNCLASSIFIED = -1
Costs = Sequence[Sequence[float]]


def predicted_classes(probabilities: Floats) -> Ints:
    """The first most likely class. A row whose probabilities are all 0 is unclassified."""
    best = np.nan_to_num(probabilities, nan=0).argmax(axis=1)
    return np.where((probabilities <= 0).all(axis=1), UNCLASSIFIED, best)


@dataclass(frozen=True, eq=False)
class Predictions:
    """Predictions for labelled rows. An actual class past the last column is one unseen in training."""

    probabilities: Floats
    actual: Ints
    weights: Floats

    @classmethod
    def of(cls, probabilities: Floats, classes: Floats, weights: Floats) -> Self:
        known = ~np.isnan(classes)
        return cls(probabilities[known], classes[known].astype(np.int64), weights[known])

    @classmethod
    def pooled(cls, probabilities: Sequence[Floats], tests: Sequence[Rows]) -> Self:
        classes = np.concatenate([test.classes for test in tests])
        return cls.of(np.vstack(probabilities), classes, np.concatenate([test.weights for test in tests]))

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> Self:
        return cls(
            np.vstack([part.probabilities for part in parts]),
            np.concatenate([part.actual for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    @cached_property
    def predicted(self) -> Ints:
        return predicted_classes(self.probabilities)

    @cached_property
    def mistakes(self) -> np.typing.NDArray[np.bool_]:
        """As in Weka, an unclassified row is no mistake."""
        return np.asarray((self.predicted != self.actual) & (self.predicted != UNCLASSIFIED))

    @property
    def wrong(self) -> float:
        return float(self.weights[self.mistakes].sum())

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def confusion(self) -> Floats:
        """Weight by actual class (rows) and predicted class (columns)."""
        size = max(self.probabilities.shape[1], int(self.actual.max(initial=0)) + 1)
        matrix = np.zeros((size, size))
        classified = self.predicted != UNCLASSIFIED
        np.add.at(matrix, (self.actual[classified], self.predicted[classified]), self.weights[classified])
        return matrix


def error(predictions: Predictions) -> float:
    return predictions.wrong / predictions.total


def balanced_error(predictions: Predictions) -> float:
    """One minus the mean recall of the classes that occur."""
    sizes = predictions.confusion.sum(axis=1)
    return float(1 - np.mean(predictions.confusion.diagonal()[sizes > 0] / sizes[sizes > 0]))


def kappa(predictions: Predictions) -> float:
    shares = predictions.confusion / predictions.confusion.sum()
    chance = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((shares.trace() - chance) / (1 - chance)) if chance < 1 else 1.0


def auc(predictions: Predictions) -> float:
    """The area under each class's ROC curve against the rest, weighted by the class's share."""
    area = 0.0
    for label, column in enumerate(predictions.probabilities.T):
        _, level = np.unique(column, return_inverse=True)
        positives = np.bincount(level, predictions.weights * (predictions.actual == label))
        negatives = np.bincount(level, predictions.weights * (predictions.actual != label))
        if negatives.any():
            area += positives @ (negatives.cumsum() - negatives / 2) / negatives.sum()
    return area / predictions.total


def log_loss(predictions: Predictions) -> float:
    """Bits a row, which Weka prints as `Class complexity | scheme`. A probability of 0 costs 1074 bits."""
    unseen = len(predictions.confusion) - predictions.probabilities.shape[1]
    padded = np.pad(predictions.probabilities, ((0, 0), (0, unseen)))
    given = np.maximum(padded[np.arange(len(padded)), predictions.actual], np.finfo(float).smallest_subnormal)
    return float(-np.average(np.log2(given), weights=predictions.weights))


def mean_cost(predictions: Predictions, costs: Costs) -> float:
    """A class unseen in training has no costs of its own, so it gets the highest."""
    matrix = np.array(costs, dtype=np.float64)
    matrix = np.pad(matrix, (0, len(predictions.confusion) - len(matrix)), constant_values=matrix.max())
    return float((predictions.confusion * matrix).sum() / predictions.total)


@dataclass(frozen=True)
class Metric:
    name: str
    score: Callable[[Predictions], float]
    higher_is_better: bool = False

    def loss(self, score: float) -> float:
        return -score if self.higher_is_better else score


METRICS = {
    metric.name: metric
    for metric in (
        Metric("error", error),
        Metric("balanced-error", balanced_error),
        Metric("kappa", kappa, higher_is_better=True),
        Metric("auc", auc, higher_is_better=True),
        Metric("log-loss", log_loss),
    )
}


def find_metric(name: str, costs: Costs | None = None) -> Metric:
    if costs is not None:
        return Metric("cost", lambda predictions: mean_cost(predictions, costs))
    if (metric := METRICS.get(name.lower().replace("_", "-").replace(" ", "-"))) is None:
        raise InputError(f"There is no metric {name}. {near_match(name, METRICS)}")
    return metric
