"""Which columns a model relies on, and how. Both describe the model, and neither shows a cause."""

import math

import msgspec
import numpy as np

from wekatune.metrics.measure import Metric
from wekatune.metrics.registry import METRICS
from wekatune.model.effects import MOST_VALUES, PartialDependence, partial_dependence
from wekatune.model.importance import Importance, importances
from wekatune.model.unseen import UnseenRows

REPEATS = 5
_FEWEST_REPEATS = 2
_MOST_ROWS = 3000
_FEWEST_ROWS = 100
_MOST_EFFECTS = 4
GREATEST_OVERRUN = 10
"""The fewest rows that tell anything may take this many times the limit."""


class Explanation(msgspec.Struct, frozen=True):
    metric: str
    rows: int
    repeats: int
    importances: list[Importance]
    """The most important first."""
    effects: list[PartialDependence]


def explain(
    unseen: UnseenRows, metric: Metric, *, repeats: int = REPEATS, seed: int = 1, most_predictions: float = math.inf
) -> Explanation | None:
    """To keep near the limit, it shuffles less often, and then takes fewer rows.

    It gives None where even that would take far too long, or where the metric is undefined.
    """
    columns = len(unseen.dataset.features)
    a_row = columns * _FEWEST_REPEATS + _MOST_EFFECTS * MOST_VALUES
    fewest_predictions = min(len(unseen), _MOST_ROWS) + min(len(unseen), _FEWEST_ROWS) * a_row
    if not unseen.dataset.weights.sum() or fewest_predictions > GREATEST_OVERRUN * most_predictions:
        return None
    random = np.random.default_rng(seed)
    rows = unseen.take(random.permutation(len(unseen))[:_MOST_ROWS])
    for_each_part = most_predictions / 2
    repeats = int(min(repeats, max(for_each_part / (len(rows) * columns), _FEWEST_REPEATS)))
    to_shuffle = rows.take(np.arange(_rows_within(for_each_part / (columns * repeats), rows)))

    unshuffled = to_shuffle.predictions(to_shuffle.probabilities)
    if metric.of_labels and len(set(unshuffled.predicted)) == 1:  # shuffling could hardly change a label
        metric = METRICS["auc"]
    if not math.isfinite(metric.score(unshuffled)):
        return None
    ranked = importances(to_shuffle, metric, repeats, random)

    helpful = [column for column, each in ranked.items() if each.mean > 0 and column not in rows.dataset.text_columns]
    helpful.sort(key=lambda column: not ranked[column].is_clear)
    to_average = _rows_within(for_each_part / (_MOST_EFFECTS * MOST_VALUES), rows)
    effects = [partial_dependence(rows, column, to_average) for column in helpful[:_MOST_EFFECTS]]
    return Explanation(metric.name, len(to_shuffle), repeats, list(ranked.values()), effects)


def _rows_within(affordable: float, rows: UnseenRows) -> int:
    return int(min(max(affordable, _FEWEST_ROWS), len(rows)))
