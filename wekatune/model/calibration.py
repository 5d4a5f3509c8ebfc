"""Fits a calibration, so that of the rows that a model rates at 80 %, about 80 % are of that class.

The logarithms of the probabilities are stretched by one slope and shifted by an offset for each class. So few numbers
cannot overfit, even with many classes or few rows, and Weka's Logistic can hold them.
"""

from dataclasses import replace

import numpy as np

from wekatune.core.dataset import Floats, Ints
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.uncertainty import standard_score
from wekatune.predictors.calibrated import LOWEST_FLOOR, Calibration, floored_log

_FLOORS = (-1, -2, -4, -12, LOWEST_FLOOR)
"""Powers of ten. A tree's 0 means "rarely", while a booster's 1e-40 still differs from its 1e-20, so each is tried."""
_TAIL = 1e-4
_LEAST_SLOPE = 0.01
"""A negative one would turn the model's order of the rows around, and 0 would lose it."""
_MOST_CELLS = 200_000
_RIDGE = 0.01
_STANDARD_ERRORS = 2


def fit_calibration(out_of_fold: Predictions) -> Calibration:
    step = out_of_fold.probabilities.size // _MOST_CELLS + 1
    probabilities = out_of_fold.probabilities[::step]
    weights = out_of_fold.weights[::step]
    targets = _smoothed_targets(out_of_fold.actual[::step], out_of_fold.class_count)
    fits = [_fit(probabilities, floor, targets, weights / weights.mean()) for floor in _FLOORS]
    _, best = min(fits, key=lambda fit: fit[0])
    return best


def clearly_helps(calibration: Calibration, out_of_fold: Predictions) -> bool:
    calibrated = replace(out_of_fold, probabilities=calibration.apply(out_of_fold.probabilities))
    savings = out_of_fold.squared_errors - calibrated.squared_errors
    return standard_score(savings * out_of_fold.weights) > _STANDARD_ERRORS


def _smoothed_targets(actual: Ints, classes: int) -> Floats:
    """As in Platt's scaling, a row's class counts as a little less than certain, the more so the rarer the class."""
    doubt = (1 / (np.bincount(actual, minlength=classes) + 2))[actual, None]
    is_actual = np.arange(classes) == actual[:, None]
    return np.where(is_actual, 1 - doubt, doubt / (classes - 1))


def _fit(probabilities: Floats, floor: int, targets: Floats, weights: Floats) -> tuple[float, Calibration]:
    """The least cross-entropy that this floor allows, and the calibration that reaches it."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    logs = floored_log(probabilities, floor, _TAIL)
    logs -= logs.mean(axis=1, keepdims=True)
    scale = float(logs.std()) or 1  # the slope is fitted in these units, so that the ridge treats every floor alike

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        slope = parameters[0] / scale
        offsets = parameters[1:]
        log_calibrated = log_softmax(slope * logs + offsets, axis=1)
        cross_entropy = -weights @ (targets * log_calibrated).sum(axis=1)
        residuals = (np.exp(log_calibrated) - targets) * weights[:, None]
        gradient = np.append((residuals * logs).sum() / scale, residuals.sum(axis=0))
        return cross_entropy + _RIDGE * parameters @ parameters, gradient + 2 * _RIDGE * parameters

    classes = probabilities.shape[1]
    bounds = [(_LEAST_SLOPE, None)] + [(None, None)] * classes
    optimum = minimize(loss_and_gradient, np.zeros(1 + classes), jac=True, bounds=bounds)
    return optimum.fun, Calibration(floor, float(optimum.x[0] / scale), optimum.x[1:].tolist(), _TAIL)
