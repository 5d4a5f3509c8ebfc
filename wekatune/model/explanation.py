"""Permutation importance and partial dependence. Both describe the model, and neither shows a cause."""

import math
import time
from dataclasses import replace

import msgspec
import numpy as np

from wekatune.core.dataset import Dataset, Floats, Rows
from wekatune.metrics.measure import Metric
from wekatune.metrics.registry import METRICS
from wekatune.model.model import Model

REPEATS = 5
_MOST_ROWS = 3000
_FEWEST_ROWS = 60
# The most that partial dependence is measured for.
_DEPENDENCE_COLUMNS = 4
_DEPENDENCE_VALUES = 8
_DEPENDENCE_CLASSES = 4
_DEPENDENCE_ROWS = 200


class Importance(msgspec.Struct, frozen=True):
    column: str
    mean: float
    """By how much the metric gets worse when the column's cells are shuffled among the rows."""
    sd: float


class PartialDependence(msgspec.Struct, frozen=True):
    """The mean probabilities when every row is given the same value in one column."""

    column: str
    values: list[str]
    is_ordered: bool
    probabilities: dict[str, list[float]]
    """By class: the positive one, or else those that move most."""


class Explanation(msgspec.Struct, frozen=True):
    metric: str
    rows: int
    repeats: int
    importances: list[Importance]
    """The most important first."""
    effects: list[PartialDependence]


def explain(
    model: Model,
    dataset: Dataset,
    metric: Metric,
    *,
    repeats: int = REPEATS,
    seed: int = 1,
    seconds: float = math.inf,
    most_predictions: float = math.inf,
) -> Explanation | None:
    """To keep to either limit it takes fewer rows. It gives None if too few are left, or the metric is undefined."""
    random = np.random.default_rng(seed)
    rows = random.permutation(Rows.of(dataset).labelled().index)[:_MOST_ROWS]
    if seconds < math.inf:
        most_predictions = seconds / _seconds_a_prediction(model, dataset.take(rows[:_FEWEST_ROWS]))
    predictions_a_row = len(dataset.features) * repeats + _DEPENDENCE_COLUMNS * _DEPENDENCE_VALUES
    affordable = int(min(most_predictions / predictions_a_row, len(rows)))
    if affordable < min(_FEWEST_ROWS, len(rows)):
        return None
    rows = rows[:affordable]
    sample = dataset.take(rows)

    unshuffled = model.predictions(model.probabilities(sample), sample.classes, sample.weights)
    if metric.of_labels and len(set(unshuffled.predicted)) == 1:  # shuffling could hardly change a label
        metric = METRICS["auc"]
    loss = metric.loss(metric.score(unshuffled))
    if not math.isfinite(loss):
        return None

    importances = {}
    for column in sample.features:
        losses = _losses_when_shuffled(model, sample, column, metric, repeats, random)
        sd = np.std(losses, ddof=1) if repeats > 1 else 0
        importances[column] = Importance(sample.attributes[column].name, float(np.mean(losses) - loss), float(sd))
    ranked = sorted(importances, key=lambda column: -importances[column].mean)
    helpful = [column for column in ranked if importances[column].mean > 0 and not sample.attributes[column].is_text]
    effects = [
        _partial_dependence(model, sample, column, unshuffled.positive) for column in helpful[:_DEPENDENCE_COLUMNS]
    ]
    return Explanation(metric.name, len(sample), repeats, [importances[column] for column in ranked], effects)


def _seconds_a_prediction(model: Model, few: Dataset) -> float:
    model.probabilities(few)  # Java is slow the first time
    timed = _repeated(few, 3)
    started = time.thread_time()
    model.probabilities(timed)
    return max(time.thread_time() - started, 1e-4) / len(timed)


def _losses_when_shuffled(
    model: Model, sample: Dataset, column: int, metric: Metric, repeats: int, random: np.random.Generator
) -> list[float]:
    """All shuffles are predicted in one call, since each call to a model costs time."""
    donors = np.concatenate([random.permutation(len(sample)) for _ in range(repeats)])
    shuffled = _with_column_from(_repeated(sample, repeats), column, sample.take(donors))
    by_shuffle = np.split(model.probabilities(shuffled), repeats)
    predictions = (model.predictions(probabilities, sample.classes, sample.weights) for probabilities in by_shuffle)
    return [metric.loss(metric.score(shuffle)) for shuffle in predictions]


def _repeated(dataset: Dataset, times: int) -> Dataset:
    return dataset.take(np.tile(np.arange(len(dataset)), times))


def _with_column_from(dataset: Dataset, column: int, donor: Dataset) -> Dataset:
    changed = dataset.with_column(column, donor.column(column))
    if changed.texts is None or donor.texts is None or column not in dataset.text_columns:
        return changed
    is_that_column = np.equal(dataset.text_columns, column)
    return replace(changed, texts=np.where(is_that_column, donor.texts, changed.texts))


def _partial_dependence(model: Model, sample: Dataset, column: int, positive: int | None) -> PartialDependence:
    field = model.schema.fields[column]
    values = _values_to_try(sample.column(column), is_nominal=field.kind == "nominal")
    rows = sample.take(np.arange(min(len(sample), _DEPENDENCE_ROWS)))
    means = np.array([model.probabilities(rows.with_column(column, value)).mean(axis=0) for value in values])
    moving_most = np.argsort(-np.ptp(means, axis=0), kind="stable")[:_DEPENDENCE_CLASSES].tolist()
    classes = moving_most if positive is None else [positive]
    return PartialDependence(
        column=field.name,
        values=[field.shown(value) for value in values],
        is_ordered=field.kind != "nominal",
        probabilities={sample.labels[label]: means[:, label].tolist() for label in classes},
    )


def _values_to_try(cells: Floats, *, is_nominal: bool) -> Floats:
    """The commonest labels, or evenly spaced quantiles. Last comes NaN, if any cell is missing."""
    known = cells[~np.isnan(cells)]
    if is_nominal:
        labels, counts = np.unique(known, return_counts=True)
        values = np.sort(labels[np.argsort(-counts, kind="stable")[:_DEPENDENCE_VALUES]])
    else:
        values = np.unique(np.quantile(known, np.linspace(0.03, 0.97, _DEPENDENCE_VALUES), method="nearest"))
    return np.append(values, np.nan) if len(known) < len(cells) else values
