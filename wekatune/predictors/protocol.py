"""The one thing that voting, calibrating, explaining and predicting need of a fitted model."""

from typing import Protocol

from wekatune.core.dataset import Dataset, Floats


class Predictor(Protocol):
    @property
    def is_stateless(self) -> bool:
        """Whether its answers never depend on the rows that it was asked about before. IBk's do."""

    def probabilities(self, dataset: Dataset) -> Floats:
        """A row of class probabilities for each row of the dataset, whose own classes play no part."""
