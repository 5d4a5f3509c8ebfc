"""Scores of predictions, computed as Weka's Evaluation computes them. A score that is undefined is NaN."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wekatune.core.dataset import Floats, Ints, Rows
from wekatune.core.errors import InputError, near_match

UNCLASSIFIED = -1
Costs = Sequence[Sequence[float]]


def predicted_classes(probabilities: Floats) -> Ints:
    """The first most likely class. A row whose probabilities are all 0 is unclassified."""
    known = np.fmax(probabilities, 0)  # NaN becomes 0
    return np.where((known <= 0).all(axis=1), UNCLASSIFIED, known.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class Predictions:
    """Predictions for labelled rows. An actual class past the last column is one unseen in training."""

    probabilities: Floats
    actual: Ints
    weights: Floats
    unlabelled: tuple[Floats, Floats] | None = None
    """The probabilities and weights of any other rows. Only the AUC looks at them."""
    positive: int | None = None
    """The class of interest, if there is one."""
    decided: Ints | None = None
    """Each row's label, where a rule other than the largest probability chose it."""

    @classmethod
    def of(cls, probabilities: Floats, classes: Floats, weights: Floats, positive: int | None = None) -> Self:
        known = ~np.isnan(classes)
        others = None if known.all() else (probabilities[~known], weights[~known])
        return cls(probabilities[known], classes[known].astype(np.int64), weights[known], others, positive)

    @classmethod
    def pooled(cls, probabilities: Sequence[Floats], tests: Sequence[Rows]) -> Self:
        classes = np.concatenate([test.classes for test in tests])
        weights = np.concatenate([test.weights for test in tests])
        return cls.of(np.vstack(probabilities), classes, weights, tests[0].dataset.positive)

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> Self:
        others = [part.unlabelled for part in parts if part.unlabelled]
        return cls(
            np.vstack([part.probabilities for part in parts]),
            np.concatenate([part.actual for part in parts]),
            np.concatenate([part.weights for part in parts]),
            (np.vstack([each[0] for each in others]), np.concatenate([each[1] for each in others])) if others else None,
            parts[0].positive,
            np.concatenate([part.predicted for part in parts]) if parts[0].decided is not None else None,
        )

    @cached_property
    def predicted(self) -> Ints:
        return predicted_classes(self.probabilities) if self.decided is None else self.decided

    @cached_property
    def mistakes(self) -> np.typing.NDArray[np.bool_]:
        """As in Weka, an unclassified row is no mistake."""
        return np.asarray((self.predicted != self.actual) & self.classified)

    @property
    def wrong(self) -> float:
        return float(self.weights[self.mistakes].sum())

    @property
    def unclassified(self) -> float:
        return float(self.weights[~self.classified].sum())

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    @property
    def classified(self) -> np.typing.NDArray[np.bool_]:
        return np.asarray(self.predicted != UNCLASSIFIED)

    @cached_property
    def padded(self) -> Floats:
        """The probabilities, with a column of zeros for each class unseen in training."""
        unseen = max(int(self.actual.max(initial=0)) + 1 - self.probabilities.shape[1], 0)
        return np.pad(self.probabilities, ((0, 0), (0, unseen))) if unseen else self.probabilities

    @cached_property
    def confusion(self) -> Floats:
        """The weight of the classified rows, by actual class (rows) and predicted class (columns)."""
        matrix = np.zeros((self.padded.shape[1],) * 2)
        classified = self.classified
        np.add.at(matrix, (self.actual[classified], self.predicted[classified]), self.weights[classified])
        return matrix


def _mean(values: Floats, weights: Floats) -> float:
    counted = weights > 0
    return float(values[counted] @ weights[counted] / weights.sum()) if counted.any() else math.nan


def error(predictions: Predictions) -> float:
    return predictions.wrong / predictions.total


def balanced_error(predictions: Predictions) -> float:
    """One minus the mean recall of the classes that occur."""
    sizes = predictions.confusion.sum(axis=1)
    recalls = predictions.confusion.diagonal()[sizes > 0] / sizes[sizes > 0]
    return 1 - _mean(recalls, np.ones(len(recalls)))


def kappa(predictions: Predictions) -> float:
    if not predictions.confusion.any():  # Weka says 1, which would make a model that never answers the best
        return math.nan
    shares = predictions.confusion / predictions.confusion.sum()
    chance = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((shares.trace() - chance) / (1 - chance)) if chance < 1 else 1.0


def auc(predictions: Predictions) -> float:
    """The area under each class's ROC curve against the rest, weighted by the class's classified rows."""
    areas = [_area_under_roc(predictions, label) for label in range(len(predictions.confusion))]
    return _mean(np.array(areas), predictions.confusion.sum(axis=1))


def _area_under_roc(predictions: Predictions, label: int) -> float:
    scores, weights, is_label = predictions.padded[:, label], predictions.weights, predictions.actual == label
    if predictions.unlabelled and label < predictions.probabilities.shape[1]:  # Weka takes them for "the rest"
        probabilities, more = predictions.unlabelled
        scores, weights = np.append(scores, probabilities[:, label]), np.append(weights, more)
        is_label = np.pad(is_label, (0, len(more)))
    level = np.searchsorted(np.sort(scores), scores)  # equal scores share one
    positives, negatives = np.bincount(level, weights * is_label), np.bincount(level, weights * ~is_label)
    pairs = positives.sum() * negatives.sum()
    return float(positives @ (negatives.cumsum() - negatives / 2) / pairs) if pairs else math.nan


def log_loss(predictions: Predictions) -> float:
    """Bits a classified row, which Weka prints as `Class complexity | scheme`. A probability of 0 costs 1074."""
    given = predictions.padded[np.arange(len(predictions.actual)), predictions.actual]
    bits = -np.log2(np.maximum(given, np.finfo(float).smallest_subnormal))
    return _mean(bits, predictions.weights * predictions.classified)


def f1(predictions: Predictions) -> float:
    """Of the positive class; without one, the mean over the classes that occur or are predicted."""
    matrix = predictions.confusion
    sizes = matrix.sum(axis=0) + np.bincount(predictions.actual, predictions.weights, len(matrix))
    counted = (sizes > 0) & _of_interest(predictions)
    return _mean(2 * matrix.diagonal()[counted] / sizes[counted], np.ones(counted.sum()))


def average_precision(predictions: Predictions) -> float:
    """The precision at each row of the positive class, averaged; without one, the mean over the classes that occur."""
    found = []
    for label in np.flatnonzero(_of_interest(predictions)):
        _, hits, alarms = counts_by_threshold(predictions, int(label))
        if len(hits) and hits[-1]:
            found.append(np.diff(hits, prepend=0) @ (hits / np.maximum(hits + alarms, 1e-300)) / hits[-1])
    return _mean(np.array(found), np.ones(len(found)))


def _of_interest(predictions: Predictions) -> np.typing.NDArray[np.bool_]:
    classes = np.arange(predictions.padded.shape[1])
    return np.asarray(classes >= 0 if predictions.positive is None else classes == predictions.positive)


def counts_by_threshold(predictions: Predictions, label: int) -> tuple[Floats, Floats, Floats]:
    """The class's different probabilities, falling; and the weight of its rows, and of others, that reach each."""
    negated, level = np.unique(-predictions.padded[:, label], return_inverse=True)
    own = predictions.actual == label
    hits, alarms = (np.bincount(level, predictions.weights * rows).cumsum() for rows in (own, ~own))
    return -negated, hits, alarms


def brier(predictions: Predictions) -> float:
    """The squared gap between probabilities and truth, summed over classes. As in scikit-learn, halved for two."""
    gaps = predictions.padded.copy()
    gaps[np.arange(len(gaps)), predictions.actual] -= 1
    return _mean((gaps**2).sum(axis=1), predictions.weights) / (2 if gaps.shape[1] == 2 else 1)


def mean_cost(predictions: Predictions, costs: Costs) -> float:
    """An unclassified row costs the most that its class can. A class unseen in training costs the most of all."""
    matrix = np.array(costs, dtype=np.float64)
    worst = np.pad(matrix.max(axis=1), (0, len(predictions.confusion) - len(matrix)), constant_values=matrix.max())
    matrix = np.pad(matrix, (0, len(worst) - len(matrix)), constant_values=matrix.max())
    unanswered = worst[predictions.actual] @ (predictions.weights * ~predictions.classified)
    return float(((predictions.confusion * matrix).sum() + unanswered) / predictions.total)


@dataclass(frozen=True)
class Metric:
    name: str
    score: Callable[[Predictions], float]
    meaning: str
    higher_is_better: bool = False
    of_labels: bool = True
    """Otherwise it scores the probabilities, and no threshold changes it."""

    def loss(self, score: float) -> float:
        """The score as something to minimise. An undefined one is the worst."""
        if math.isnan(score):
            return math.inf
        return -score if self.higher_is_better else score


METRICS = {
    metric.name: metric
    for metric in (
        Metric("error", error, "the share of rows that are labelled wrongly"),
        Metric("balanced-error", balanced_error, "the share of a class's rows that are missed, averaged over classes"),
        Metric("kappa", kappa, "agreement with the truth beyond chance, from 0 to 1", higher_is_better=True),
        Metric("f1", f1, "a blend of how many rows of a class are found and how few falsely", higher_is_better=True),
        Metric("auc", auc, "the chance that a row of a class is rated above another row", True, of_labels=False),
        Metric("average-precision", average_precision, "how pure the rows rated highest are", True, of_labels=False),
        Metric("log-loss", log_loss, "the surprise at the true class, in bits a row", of_labels=False),
        Metric("brier", brier, "the mean squared gap between probabilities and truth", of_labels=False),
    )
}


def find_metric(name: str, costs: Costs | None = None) -> Metric:
    if costs is not None:
        return Metric(
            "cost",
            lambda predictions: mean_cost(predictions, costs),
            "what a row costs on average, by your cost matrix",
        )
    if (metric := METRICS.get(name.lower().replace("_", "-").replace(" ", "-"))) is None:
        raise InputError(f"There is no metric {name}. {near_match(name, METRICS)}")
    return metric
