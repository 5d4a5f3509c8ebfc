"""Rows to explain a model on. After cross-validation, each row has its own model: the one that did not see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from wekatune.core.dataset import Dataset, Floats, Ints, Rows
from wekatune.metrics.predictions import Predictions
from wekatune.model.model import Model


@dataclass(frozen=True, eq=False)
class UnseenRows:
    dataset: Dataset
    models: Sequence[Model]
    model_of_row: Ints

    @classmethod
    def of(cls, parts: Sequence[tuple[Model, Rows]]) -> Self:
        """From each model's test rows, which all belong to one dataset. Rows without a class are left out."""
        models = [model for model, _ in parts]
        labelled = [rows.labelled() for _, rows in parts]
        index = np.concatenate([rows.index for rows in labelled])
        model_of_row = np.repeat(np.arange(len(parts)), [len(rows) for rows in labelled])
        return cls(labelled[0].dataset.take(index), models, model_of_row)

    def __len__(self) -> int:
        return len(self.dataset)

    def take(self, positions: Ints) -> Self:
        return replace(self, dataset=self.dataset.take(positions), model_of_row=self.model_of_row[positions])

    def repeated(self, times: int) -> Self:
        """Each call to a model costs time, so all changed copies of the rows are predicted at once."""
        return self.take(np.tile(np.arange(len(self)), times))

    def with_cells(self, dataset: Dataset) -> Self:
        return replace(self, dataset=dataset)

    @cached_property
    def probabilities(self) -> Floats:
        probabilities = np.empty((len(self), len(self.dataset.labels)))
        for model, rows in self._rows_by_model():
            probabilities[rows] = model.probabilities(self.dataset.take(rows))
        return probabilities

    def predictions(self, probabilities: Floats) -> Predictions:
        """These rows, with those probabilities and the labels that their models would make of them."""
        labels = np.empty(len(self), dtype=np.int64)
        for model, rows in self._rows_by_model():
            labels[rows] = model.labels(probabilities[rows])
        predictions = self.models[0].predictions(probabilities, self.dataset.classes, self.dataset.weights)
        return replace(predictions, decided=labels)

    def _rows_by_model(self) -> list[tuple[Model, Ints]]:
        return [(self.models[each], np.flatnonzero(self.model_of_row == each)) for each in np.unique(self.model_of_row)]
