"""Partial dependence: a model's mean probabilities when every row is given the same value in one column."""

import msgspec
import numpy as np

from wekatune.core.dataset import Floats
from wekatune.model.unseen import UnseenRows

MOST_VALUES = 12
_QUANTILES = np.linspace(0.03, 0.97, 8)
_MOST_CLASSES = 4


class PartialDependence(msgspec.Struct, frozen=True):
    column: str
    values: list[str]
    """As the user knows them. The last is "missing", if any cell is."""
    positions: list[float]
    """Where the values lie on an axis, without the missing one. Labels have none."""
    probabilities: dict[str, list[float]]
    """By class: the positive one, or else those that move most."""


def partial_dependence(rows: UnseenRows, column: int, most_rows: int) -> PartialDependence:
    field = rows.models[0].schema.fields[column]
    values = _values_to_try(rows.dataset.column(column), is_nominal=field.kind == "nominal")
    positive = rows.predictions(rows.probabilities).positive
    sample = _even_sample(rows, column, most_rows, positive)
    means = np.array([_mean_probabilities(sample, column, value) for value in values])
    moving_most = np.argsort(-np.ptp(means, axis=0), kind="stable")[:_MOST_CLASSES].tolist()
    classes = moving_most if positive is None else [positive]
    return PartialDependence(
        column=field.name,
        values=[field.in_words(value) for value in values],
        positions=[] if field.kind == "nominal" else values[~np.isnan(values)].tolist(),
        probabilities={rows.dataset.labels[label]: means[:, label].tolist() for label in classes},
    )


def _mean_probabilities(rows: UnseenRows, column: int, value: float) -> Floats:
    changed = rows.with_cells(rows.dataset.with_column(column, value))
    return np.asarray(np.average(changed.probabilities, axis=0, weights=rows.dataset.weights))


def _values_to_try(cells: Floats, *, is_nominal: bool) -> Floats:
    """All values if they are few, and else the commonest labels or evenly spaced quantiles. Last comes any NaN."""
    known = cells[~np.isnan(cells)]
    values, counts = np.unique(known, return_counts=True)
    if len(values) > MOST_VALUES and is_nominal:
        values = np.sort(values[np.argsort(-counts, kind="stable")[:MOST_VALUES]])
    elif len(values) > MOST_VALUES:
        values = np.unique(np.quantile(known, _QUANTILES, method="nearest"))
    return np.append(values, np.nan) if len(known) < len(cells) else values


def _even_sample(rows: UnseenRows, column: int, size: int, positive: int | None) -> UnseenRows:
    """Rows at even steps through the column's quarters and the model's answers, so that they average as all rows do.

    A random sample of this size can be off by ten points.
    """
    if len(rows) <= size:
        return rows
    cells = rows.dataset.column(column)
    quarter = np.searchsorted(np.sort(cells), cells) * 4 // len(cells)
    answer = rows.probabilities.argmax(axis=1) if positive is None else np.zeros(len(rows))
    certainty = rows.probabilities.max(axis=1) if positive is None else rows.probabilities[:, positive]
    order = np.lexsort((certainty, answer, quarter))

    weight_so_far = np.cumsum(rows.dataset.weights[order])
    steps = (np.arange(size) + 0.5) * weight_so_far[-1] / size
    sample = rows.take(order[np.searchsorted(weight_so_far, steps)])
    return sample.with_cells(sample.dataset.without_weights())  # a heavy row is drawn several times instead
