"""Fits a logistic regression whose ridge penalty falls with each round, from strong to nearly none."""

from typing import Any

import msgspec
import numpy as np

from wekatune.core.dataset import Dataset, Floats, as_sparse
from wekatune.predictors.encoding import encode
from wekatune.predictors.linear import Linear, filled

PENALTIES = (1000, 300, 100, 30, 10, 3, 1, 0.3, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7)
"""By round. Half of one times the squared coefficients is added to the log loss of all rows."""
_INTERCEPT_PENALTY = 1e-3
"""It keeps the score of a class without rows finite."""
_MOST_INPUTS_TO_ROTATE = 500
_MOST_PARAMETERS_TO_TRY_ALL = 200
_PATIENCE = 3
_MOST_STEPS = 60
_TYPICAL_CURVATURE = 0.1
"""Of one row's log loss, by its score. It only affects how fast the optimum is found."""


class _Options(msgspec.Struct, forbid_unknown_fields=True):
    """It has none."""


class RidgeTrainer:
    CHECKPOINTS: tuple[int, ...] = tuple(range(1, len(PENALTIES) + 1))
    TYPICAL_ROUNDS = 8
    REFIT_FACTOR = 1.0

    def __init__(self, options: dict[str, str], train: Dataset, test: Dataset) -> None:
        self._fill_values = _fill_values(train)
        self._test_inputs = encode(filled(test, self._fill_values))
        self._weights = train.weights[:, None]
        self._truth = np.eye(len(train.labels))[train.classes.astype(int)]
        self._design = _Design(encode(filled(train, self._fill_values)), train.weights)
        self._parameters = np.zeros((len(self._design.sizes), len(train.labels)))
        self._rounds = 0
        # A difference between columns that are nearly alike shows only after a long run of penalties that gain nothing.
        is_cheap = self._parameters.size <= _MOST_PARAMETERS_TO_TRY_ALL
        self.patience = len(PENALTIES) if is_cheap else _PATIENCE

    @staticmethod
    def check(options: dict[str, str]) -> None:
        msgspec.convert(options, _Options)

    def advance(self) -> None:
        """Each fit starts from the one before."""
        from scipy.optimize import minimize

        if self._rounds == len(PENALTIES):
            return
        matrix = self._design.matrix
        penalties = np.full((len(self._parameters), 1), float(PENALTIES[self._rounds]))
        penalties[0] = _INTERCEPT_PENALTY
        # In these units the loss curves about equally in every direction, so that few steps are needed.
        units = 1 / np.sqrt(_TYPICAL_CURVATURE * self._design.sizes[:, None] + penalties)

        def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
            parameters = units * flat.reshape(self._parameters.shape)
            scores = matrix @ parameters
            scores -= scores.max(axis=1, keepdims=True)
            exponentials = np.exp(scores)
            totals = exponentials.sum(axis=1, keepdims=True)
            log_loss = -(self._weights * self._truth * (scores - np.log(totals))).sum()
            gradient = matrix.T @ (self._weights * (exponentials / totals - self._truth)) + penalties * parameters
            return log_loss + (penalties * parameters**2).sum() / 2, (units * gradient).ravel()

        start = (self._parameters / units).ravel()
        limits = {"maxiter": _MOST_STEPS, "ftol": 1e-5}
        optimum = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=limits)
        self._parameters = units * optimum.x.reshape(self._parameters.shape)
        self._rounds += 1

    def probabilities(self) -> Floats:
        return self.predictor().of_inputs(self._test_inputs)

    def predictor(self) -> Linear:
        against_last_class = self._parameters[:, :-1] - self._parameters[:, -1:]
        coefficients, intercepts = self._design.for_raw_inputs(against_last_class)
        return Linear(self._fill_values, coefficients, intercepts, PENALTIES[self._rounds - 1])

    def description(self) -> str:
        return (
            f"A logistic regression on {len(self._parameters) - 1:,} inputs, with a ridge penalty of "
            f"{PENALTIES[self._rounds - 1]:g}. SciPy fitted it, not Weka. It is stored as a Logistic, which Weka "
            "prints in full."
        )


TRAINER = RidgeTrainer


class _Design:
    """The inputs as the optimiser sees them: a column of ones, and then each input on a common scale.

    A few inputs are also rotated, so that they are uncorrelated. That leaves the penalty as it is, but
    without it a weak penalty on inputs that are nearly alike would take thousands of steps.
    """

    def __init__(self, inputs: Any, weights: Floats) -> None:
        self._rotation: Floats | None = None
        if isinstance(inputs, np.ndarray):
            self._means = np.average(inputs, axis=0, weights=weights)
            self._scales = _scales(inputs, weights)
            standard = (inputs - self._means) / self._scales
            if inputs.shape[1] <= _MOST_INPUTS_TO_ROTATE:
                _, self._rotation = np.linalg.eigh((standard.T * weights) @ standard)
                standard = standard @ self._rotation
            self.matrix = np.column_stack([np.ones(len(inputs)), standard])
        else:
            self._means, self._scales, self.matrix = _standardised_sparse(inputs, weights)
        self.sizes = np.asarray(weights @ self.matrix**2)
        """Each column's sum of squares."""

    def for_raw_inputs(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The coefficients and the intercepts that give the same scores from the inputs as they came."""
        standard = parameters[1:] if self._rotation is None else self._rotation @ parameters[1:]
        coefficients = standard / self._scales[:, None]
        return coefficients, parameters[0] - self._means @ coefficients


def _scales(inputs: Floats, weights: Floats) -> Floats:
    """Standard deviations, but 1 for an input of 0 and 1, so that a rare label's coefficient is held back most."""
    deviations = inputs - np.average(inputs, axis=0, weights=weights)
    spreads = np.sqrt(np.average(deviations**2, axis=0, weights=weights))
    is_constant = (np.ptp(inputs[weights > 0], axis=0) == 0) | (spreads == 0)  # the latter may have underflowed
    is_indicator = np.isin(inputs, (0, 1)).all(axis=0)
    return np.where(is_constant, np.inf, np.where(is_indicator, 1, spreads))


def _standardised_sparse(inputs: Any, weights: Floats) -> tuple[Floats, Floats, Any]:
    """The means, the scales and the design matrix. An input that is mostly 0 is not centred, so that it stays so."""
    from scipy.sparse import diags_array, hstack

    rows, count = inputs.shape
    is_dense = np.bincount(inputs.indices, minlength=count) > rows / 2
    dense = inputs[:, is_dense].toarray()
    means = np.zeros(count)
    means[is_dense] = np.average(dense, axis=0, weights=weights)
    largest = abs(inputs).max(axis=0).toarray().ravel()
    scales = np.where(largest > 0, largest, 1)
    scales[is_dense] = _scales(dense, weights)
    centres = as_sparse(np.ones((rows, 1))) @ as_sparse(means[None, :])
    standard = (inputs - centres) @ diags_array(1 / scales)
    return means, scales, hstack([as_sparse(np.ones((rows, 1))), standard], format="csr")


def _fill_values(dataset: Dataset) -> Floats:
    """Each numeric column's mean, and each nominal one's commonest label."""
    known_values = filled(dataset, np.zeros(len(dataset.attributes))).values
    is_missing = dataset.values != dataset.values  # NaN alone differs from itself, also in a sparse matrix
    known_weights = dataset.weights.sum() - dataset.weights @ is_missing
    values = np.divide(dataset.weights @ known_values, known_weights, where=known_weights > 1e-9, out=0 * known_weights)
    for column in dataset.features:
        if dataset.attributes[column].labels is not None:
            labels = dataset.column(column)
            known = ~np.isnan(labels)
            values[column] = np.bincount(labels[known].astype(int), dataset.weights[known], minlength=1).argmax()
    return np.asarray(values)
