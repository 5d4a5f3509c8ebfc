"""A predictor whose probabilities are corrected by a calibration. `model/calibration.py` fits one."""

from dataclasses import dataclass

import msgspec
import numpy as np

from wekatune.core.dataset import Dataset, Floats
from wekatune.predictors.protocol import Predictor

LOWEST_FLOOR = -300


class Calibration(msgspec.Struct, frozen=True):
    """Turns probabilities p into softmax(slope * (log(p + 10^floor) + tail * log(p + 10^-300)) + offsets)."""

    floor: int
    slope: float
    offsets: list[float]
    """One for each class."""
    tail: float = 0.0
    """A slight slope below the floor, so that rounding does not make the probabilities there equal."""

    def apply(self, probabilities: Floats) -> Floats:
        from scipy.special import log_softmax  # slow to import, and most models have no calibration

        logits = self.slope * floored_log(probabilities, self.floor, self.tail) + self.offsets
        return np.asarray(np.exp(log_softmax(logits, axis=1)))


def floored_log(probabilities: Floats, floor: int, tail: float) -> Floats:
    return np.log(probabilities + 10.0**floor) + tail * np.log(probabilities + 10.0**LOWEST_FLOOR)


@dataclass(frozen=True, eq=False)
class Calibrated:
    base: Predictor
    calibration: Calibration

    @property
    def is_stateless(self) -> bool:
        return self.base.is_stateless

    def probabilities(self, dataset: Dataset) -> Floats:
        return self.calibration.apply(self.base.probabilities(dataset))
