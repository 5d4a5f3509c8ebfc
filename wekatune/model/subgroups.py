"""How a model does on parts of its rows: by a column that the user names, and where it is clearly worse."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Flags, Floats
from wekatune.data.schema import Field, Schema
from wekatune.data.segments import MISSING, Segments, range_in_words, round_cuts, segments_by
from wekatune.metrics.measure import Metric
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import brier
from wekatune.metrics.statistics import LEVEL, wilson_interval
from wekatune.metrics.uncertainty import effective_rows, gap_score

_FEWEST_ROWS = 20
_LEAST_GAP = 0.03
_LEAST_FACTOR = 1.25
_TAIL_PARTS = 10
_MOST_CODES = 4
"""A column of so few numbers is taken for a category."""


class Rate(msgspec.Struct, frozen=True):
    """A share of some rows, with its 95 % interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, value: float, independent_rows: float) -> "Rate":
        return cls(value, *wilson_interval(min(value, 1), independent_rows))


class Subgroup(msgspec.Struct, frozen=True):
    value: str
    rows: int
    wrong: float
    """The weight of its mistakes."""
    error: Rate
    positive_share: float | None
    recall: Rate | None
    precision: Rate | None
    score: float | None
    """By the model's own metric."""


class Breakdown(msgspec.Struct, frozen=True):
    column: str
    metric: str
    positive: str | None
    subgroups: list[Subgroup]


class WeakSubgroup(msgspec.Struct, frozen=True):
    column: str
    value: str
    rows: int
    error: float
    error_elsewhere: float
    looked_at: int
    """How many subgroups were tested."""


@dataclass(frozen=True)
class ScoredRows:
    """Labelled rows, with the predictions of a model that had not seen them."""

    rows: Dataset
    predictions: Predictions
    schema: Schema
    further_variance: float = 1.0
    """A factor for what neither the weights nor the groups of these rows show."""

    def independent_rows(self, among: Flags) -> float:
        groups = None if self.rows.groups is None else self.rows.groups[among]
        if groups is not None and (groups == groups[0]).all():  # the figure is then about this one group's rows
            groups = None
        return effective_rows(self.predictions.take(among), groups) / self.further_variance

    def rate(self, happened: Flags, among: Flags) -> Rate | None:
        weights = self.predictions.weights
        if not weights[among].sum():
            return None
        return Rate.of(float(np.average(happened[among], weights=weights[among])), self.independent_rows(among))


def breakdown(scored: ScoredRows, column: str, texts: Any, metric: Metric) -> Breakdown:
    segments = segments_by(column, texts, scored.rows, scored.schema)
    subgroups = [_subgroup(scored, name, among, metric) for name, among in _parts(segments)]
    positive = scored.predictions.positive
    label = None if positive is None else scored.rows.labels[positive]
    return Breakdown(column, metric.name, label, [subgroup for subgroup in subgroups if subgroup])


def _parts(segments: Segments) -> Iterator[tuple[str, Flags]]:
    for code in np.unique(segments.of_row):
        yield segments.names[code], segments.of_row == code


def _subgroup(scored: ScoredRows, value: str, among: Flags, metric: Metric) -> Subgroup | None:
    """None if its rows have no weight."""
    predictions = scored.predictions
    own = predictions.take(among)
    error_rate = scored.rate(predictions.mistakes, among)
    if error_rate is None:
        return None
    share = recall = precision = None
    if predictions.positive is not None:
        is_positive = predictions.actual == predictions.positive
        is_picked = predictions.predicted == predictions.positive
        share = float(np.average(is_positive[among], weights=own.weights))
        recall = scored.rate(is_picked, among & is_positive)
        precision = scored.rate(is_positive, among & is_picked)
    return Subgroup(value, int(among.sum()), own.wrong, error_rate, share, recall, precision, metric.defined_score(own))


class _Candidate(NamedTuple):
    column: str
    value: str
    among: Flags
    is_range: bool = False


def weakest_subgroup(scored: ScoredRows, unused: Mapping[str, Any]) -> WeakSubgroup | None:
    """The one whose error most clearly exceeds the other rows', if that is beyond chance for all of them together.

    `unused` has the cells of the columns that the model does not use.
    """
    predictions = scored.predictions
    weights = predictions.weights
    looked_at = 0
    found = []
    for candidate in _candidates(scored, unused):
        among = candidate.among
        if min(np.count_nonzero(weights[among]), np.count_nonzero(weights[~among])) < _FEWEST_ROWS:
            continue
        looked_at += 1
        inside, outside = (
            float(np.average(predictions.mistakes[rows], weights=weights[rows])) for rows in (among, ~among)
        )
        if inside < max(outside + _LEAST_GAP, outside * _LEAST_FACTOR):
            continue
        if candidate.is_range and _skill(predictions.take(among)) >= _skill(predictions.take(~among)) / 4:
            continue  # otherwise any number that drives the class would be named, where it makes the classes even
        groups = scored.rows.groups
        if groups is not None and len(np.unique(groups[among])) == 1:  # new rows will be of other groups
            continue
        score = gap_score(inside, scored.independent_rows(among), outside, scored.independent_rows(~among))
        found.append((score, (candidate.column, candidate.value, int(among.sum()), inside, outside)))
    if not found:
        return None
    score, facts = max(found)
    return WeakSubgroup(*facts, looked_at) if score > NormalDist().inv_cdf(1 - LEVEL / looked_at) else None


def _skill(predictions: Predictions) -> float:
    """The share of the Brier score that the model saves, against knowing only these rows' shares of the classes."""
    class_weights = np.bincount(predictions.actual, predictions.weights, predictions.class_count).astype(np.float64)
    known = class_weights[: predictions.class_count]
    constant = brier(predictions.constant(known)) if known.sum() else 0
    return 1 - brier(predictions) / constant if constant else 0.0


def _candidates(scored: ScoredRows, unused: Mapping[str, Any]) -> Iterator[_Candidate]:
    rows = scored.rows
    for position in [] if rows.sparse else rows.features:
        field = scored.schema.fields[position]
        if field.kind != "text":
            yield from _of_used_column(field, rows.column(position))
    for name, cells in unused.items():
        if len(pd.unique(cells)) <= len(rows) / _FEWEST_ROWS:  # an identifier has no subgroups
            texts = pd.Series(cells, dtype=object).fillna("")
            yield from (_Candidate(name, *part) for part in _parts(segments_by(name, texts, rows, scored.schema)))


def _of_used_column(field: Field, values: Floats) -> Iterator[_Candidate]:
    known = values[~np.isnan(values)]
    distinct, counts = np.unique(known, return_counts=True)
    yield _Candidate(field.name, MISSING, np.isnan(values))
    if field.kind == "nominal" or len(distinct) <= _MOST_CODES:
        for value in distinct[counts >= _FEWEST_ROWS]:
            yield _Candidate(field.name, field.in_words(value), values == value)
        return
    for cut in round_cuts(field, known, _TAIL_PARTS):
        if np.mean(known >= cut) <= 0.5:
            yield _Candidate(field.name, range_in_words(field, cut, None), values >= cut, is_range=True)
        else:
            yield _Candidate(field.name, range_in_words(field, None, cut), values < cut, is_range=True)
