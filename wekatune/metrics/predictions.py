"""Predictions beside the true classes: what every metric is computed from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from wekatune.core.dataset import Flags, Floats, Ints, Rows

UNCLASSIFIED = -1


def likeliest_classes(probabilities: Floats) -> Ints:
    """Each row's likeliest class, the first of equals. A row whose probabilities are all 0 is unclassified."""
    known = np.fmax(probabilities, 0)  # NaN becomes 0
    is_unclassified = (known <= 0).all(axis=1)
    return np.where(is_unclassified, UNCLASSIFIED, known.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class Predictions:
    """Predictions for labelled rows. An actual class beyond the last column is one that training never saw."""

    probabilities: Floats
    actual: Ints
    weights: Floats
    positive: int | None = None
    """The class of interest, if there is one."""
    decided: Ints | None = None
    """Each row's label, where a decision rule chose it rather than the largest probability."""

    @classmethod
    def of(cls, probabilities: Floats, classes: Floats, weights: Floats, positive: int | None = None) -> Self:
        """Leaves out the rows whose class is NaN."""
        labelled = ~np.isnan(classes)
        return cls(probabilities[labelled], classes[labelled].astype(np.int64), weights[labelled], positive)

    @classmethod
    def pooled(cls, probabilities: Sequence[Floats], tests: Sequence[Rows]) -> Self:
        """From each fold's probabilities and test rows."""
        classes = np.concatenate([test.classes for test in tests])
        weights = np.concatenate([test.weights for test in tests])
        return cls.of(np.vstack(probabilities), classes, weights, tests[0].dataset.positive)

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> Self:
        has_rule = parts[0].decided is not None
        return cls(
            probabilities=np.vstack([part.probabilities for part in parts]),
            actual=np.concatenate([part.actual for part in parts]),
            weights=np.concatenate([part.weights for part in parts]),
            positive=parts[0].positive,
            decided=np.concatenate([part.predicted for part in parts]) if has_rule else None,
        )

    def take(self, rows: Flags) -> Self:
        return replace(
            self,
            probabilities=self.probabilities[rows],
            actual=self.actual[rows],
            weights=self.weights[rows],
            decided=None if self.decided is None else self.decided[rows],
        )

    def constant(self, class_weights: Floats) -> Self:
        """The same rows, each given the classes' overall shares as its probabilities."""
        shares = np.tile(class_weights / class_weights.sum(), (len(self.actual), 1))
        return replace(self, probabilities=shares, decided=None)

    def always(self, label: int) -> Self:
        """The same rows, each given this class for certain."""
        return self.constant(np.eye(self.class_count)[label])

    @property
    def class_count(self) -> int:
        """How many classes training saw."""
        return int(self.probabilities.shape[1])

    @cached_property
    def predicted(self) -> Ints:
        return likeliest_classes(self.probabilities) if self.decided is None else self.decided

    @property
    def classified(self) -> Flags:
        return np.asarray(self.predicted != UNCLASSIFIED)

    @cached_property
    def mistakes(self) -> Flags:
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

    @cached_property
    def padded(self) -> Floats:
        """The probabilities, with a column of zeros for each class that training never saw."""
        unseen = int(self.actual.max(initial=0)) + 1 - self.class_count
        return np.pad(self.probabilities, ((0, 0), (0, unseen))) if unseen > 0 else self.probabilities

    @property
    def residuals(self) -> Floats:
        """Each probability, less 1 for the row's actual class."""
        residuals = self.padded.copy()
        residuals[np.arange(len(residuals)), self.actual] -= 1
        return residuals

    @cached_property
    def squared_errors(self) -> Floats:
        """Of each row's probabilities, summed over the classes."""
        return np.asarray((self.residuals**2).sum(axis=1))

    @cached_property
    def confusion(self) -> Floats:
        """The weight of the classified rows, by actual class (rows) and predicted class (columns)."""
        size = self.padded.shape[1]
        matrix = np.zeros((size, size))
        classified = self.classified
        np.add.at(matrix, (self.actual[classified], self.predicted[classified]), self.weights[classified])
        return matrix
