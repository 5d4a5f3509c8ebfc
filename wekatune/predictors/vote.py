"""An ensemble that averages its members' probabilities, to the last bit as Weka's Vote does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekatune.core.dataset import Dataset, Floats
from wekatune.predictors.protocol import Predictor


@dataclass(frozen=True, eq=False)
class Vote:
    voters: Sequence[Predictor]
    """A member is listed once for each of its votes, since Weka's Vote has no weights. It is asked only once."""

    @property
    def is_stateless(self) -> bool:
        return all(voter.is_stateless for voter in self.voters)

    def probabilities(self, dataset: Dataset) -> Floats:
        by_member = {member: member.probabilities(dataset) for member in dict.fromkeys(self.voters)}
        return average([by_member[voter] for voter in self.voters])


def average(probabilities: Sequence[Floats]) -> Floats:
    """Weka adds the voters in order and then normalises twice, and the last bit depends on both."""
    total = sum(probabilities[1:], start=probabilities[0])
    return _normalised(_normalised(total))


def _normalised(probabilities: Floats) -> Floats:
    row_sums = probabilities.cumsum(axis=1)[:, -1:]  # unlike `sum`, this adds from left to right
    return np.asarray(probabilities / np.where(row_sums > 0, row_sums, 1))
