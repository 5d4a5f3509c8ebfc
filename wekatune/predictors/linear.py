"""A logistic regression as plain arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekatune.core.dataset import Dataset, Floats
from wekatune.predictors.encoding import encode, softmax


@dataclass(frozen=True, eq=False)
class Linear:
    fill_values: Floats
    """What stands in for a missing value, by column of the dataset."""
    coefficients: Floats
    """A row for each input, and a column for each class but the last, whose score is 0."""
    intercepts: Floats
    penalty: float
    """What it was fitted with. Predicting does not need it."""
    is_stateless: bool = True

    def probabilities(self, dataset: Dataset) -> Floats:
        return self.of_inputs(encode(filled(dataset, self.fill_values)))

    def of_inputs(self, inputs: Any) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):  # a cell of 1e308 must still give probabilities
            scores = np.nan_to_num(inputs @ self.coefficients + self.intercepts)
            return softmax(np.pad(scores, ((0, 0), (0, 1))))


def filled(dataset: Dataset, fill_values: Floats) -> Dataset:
    if not dataset.sparse:
        return replace(dataset, values=np.where(np.isnan(dataset.values), fill_values, dataset.values))
    matrix = dataset.values.copy()
    is_missing = np.isnan(matrix.data)
    matrix.data[is_missing] = fill_values[matrix.indices[is_missing]]
    return replace(dataset, values=matrix)
