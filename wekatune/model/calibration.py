"""Makes a model's probabilities honest: of the rows that it rates at 80 %, about 80 % should be of that class.

The logarithms of the probabilities are stretched by one slope and shifted by an offset for each class. So few numbers
cannot overfit, also with many classes or few rows, and Weka's Logistic can hold them.
"""

import msgspec
import numpy as np

from wekatune.core.dataset import Floats
from wekatune.core.metrics import Predictions

_FLOORS = (-1, -2, -4, -12, -300)
"""Powers of ten. A tree's 0 means "rarely", while a booster's 1e-40 still tells it from 1e-20, so each is tried."""
_MOST_CELLS = 200_000
_RIDGE = 0.01


class Calibration(msgspec.Struct, frozen=True):
    floor: int
    """The power of ten that is added to each probability before its logarithm is taken."""
    slope: float
    offsets: list[float]

    def apply(self, probabilities: Floats) -> Floats:
        return np.exp(_log_softmax(self.slope * _logs(probabilities, self.floor) + self.offsets))


def calibrate(out_of_fold: Predictions) -> Calibration:
    every = slice(None, None, out_of_fold.probabilities.size // _MOST_CELLS + 1)
    raw, actual, weights = out_of_fold.probabilities[every], out_of_fold.actual[every], out_of_fold.weights[every]
    classes = raw.shape[1]
    # As Platt does, a class's rows count as a little less than certain, the less so the more there are.
    doubt = (1 / (np.bincount(actual, minlength=classes) + 2))[actual, None]
    targets = np.where(np.arange(classes) == actual[:, None], 1 - doubt, doubt / (classes - 1))
    fits = [_fit(raw, floor, targets, weights / weights.mean()) for floor in _FLOORS]
    return min(fits, key=lambda fit: fit[0])[1]


def _fit(raw: Floats, floor: int, targets: Floats, weights: Floats) -> tuple[float, Calibration]:
    """By the least cross-entropy, which is given too."""
    from scipy.optimize import minimize

    logs = _logs(raw, floor)
    logs -= logs.mean(axis=1, keepdims=True)
    scale = float(logs.std()) or 1

    def loss(parameters: Floats) -> tuple[float, Floats]:
        slope, offsets = parameters[0] / scale, parameters[1:]
        guessed = _log_softmax(slope * logs + offsets)
        gaps = (np.exp(guessed) - targets) * weights[:, None]
        gradient = np.append((gaps * logs).sum() / scale, gaps.sum(axis=0)) + 2 * _RIDGE * parameters
        return -weights @ (targets * guessed).sum(axis=1) + _RIDGE * parameters @ parameters, gradient

    classes = raw.shape[1]
    found = minimize(loss, np.zeros(1 + classes), jac=True, bounds=[(0, None), *[(None, None)] * classes])
    return found.fun, Calibration(floor, float(found.x[0] / scale), found.x[1:].tolist())


def _logs(probabilities: Floats, floor: int) -> Floats:
    return np.log(probabilities + 10.0**floor)


def _log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))
