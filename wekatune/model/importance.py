"""Permutation importance: how much worse a model does when one column's cells are shuffled among the rows."""

from dataclasses import replace
from statistics import NormalDist

import msgspec
import numpy as np

from wekatune.core.dataset import Dataset
from wekatune.metrics.measure import Metric
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.uncertainty import standard_score
from wekatune.model.unseen import UnseenRows

_FALSE_ALARM_RATE = 0.025
"""For all columns together."""


class Importance(msgspec.Struct, frozen=True):
    column: str
    mean: float
    """By how much the metric gets worse."""
    sd: float
    """Over the shuffles. It does not show how much other rows would differ."""
    is_clear: bool
    """Whether the column matters on new rows too, beyond chance."""


def importances(rows: UnseenRows, metric: Metric, repeats: int, random: np.random.Generator) -> dict[int, Importance]:
    """By column, the most important first."""
    dataset = rows.dataset
    before = rows.predictions(rows.probabilities)
    loss_before = metric.loss(metric.score(before))
    least_score = NormalDist().inv_cdf(1 - _FALSE_ALARM_RATE / len(dataset.features))
    found = {}
    for column in dataset.features:
        shuffles = _predictions_when_shuffled(rows, column, repeats, random)
        losses = [metric.loss(metric.score(shuffle)) for shuffle in shuffles]
        # Squared errors show a small effect on far fewer rows than a count of mistakes does.
        worsening = np.mean([shuffle.squared_errors for shuffle in shuffles], axis=0) - before.squared_errors
        found[column] = Importance(
            column=dataset.attributes[column].name,
            mean=float(np.mean(losses) - loss_before),
            sd=float(np.std(losses, ddof=1)) if repeats > 1 else 0.0,
            is_clear=standard_score(worsening * dataset.weights, dataset.groups) > least_score,
        )
    return dict(sorted(found.items(), key=lambda item: -item[1].mean))


def _predictions_when_shuffled(
    rows: UnseenRows, column: int, repeats: int, random: np.random.Generator
) -> list[Predictions]:
    donors = np.concatenate([random.permutation(len(rows)) for _ in range(repeats)])
    copies = rows.repeated(repeats)
    shuffled = copies.with_cells(_with_column_from(copies.dataset, column, rows.dataset.take(donors)))
    return [rows.predictions(probabilities) for probabilities in np.split(shuffled.probabilities, repeats)]


def _with_column_from(dataset: Dataset, column: int, donor: Dataset) -> Dataset:
    changed = dataset.with_column(column, donor.column(column))
    if changed.texts is None or donor.texts is None or column not in dataset.text_columns:
        return changed
    is_that_column = np.equal(dataset.text_columns, column)
    return replace(changed, texts=np.where(is_that_column, donor.texts, changed.texts))
