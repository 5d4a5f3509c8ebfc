"""What `predict` gives for new rows: an answer for each in their order, or the likeliest of one class first."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.core.notices import log, silenced
from wekatune.data import numbers
from wekatune.data.reading import read_chunks
from wekatune.data.schema import Schema, UnreadCells
from wekatune.data.table import Table
from wekatune.model.drift import warn_of_drift
from wekatune.model.model import Model
from wekatune.model.prediction import POOR_PROBABILITIES, with_groups
from wekatune.model.reasons import reasons_by_row
from wekatune.options.checks import Share
from wekatune.options.groups import AnswerOptions, Dialect


@dataclass(frozen=True)
class _Rated:
    """Some rows with their probabilities."""

    inputs: pd.DataFrame
    """The columns to pass through. The index is each row's position in the file."""
    rows: Dataset
    probabilities: Floats

    def take(self, positions: Ints) -> "_Rated":
        return _Rated(self.inputs.iloc[positions], self.rows.take(positions), self.probabilities[positions])

    def followed_by(self, other: "_Rated") -> "_Rated":
        return _Rated(
            pd.concat([self.inputs, other.inputs]),
            self.rows.followed_by(other.rows),
            np.vstack([self.probabilities, other.probabilities]),
        )


def predict_rows(
    model: Model, data: Any, dialect: Dialect, wanted: AnswerOptions, *, typed: bool = False, as_numbers: bool = False
) -> Iterator[pd.DataFrame]:
    """A chunk at a time: the columns that the model does not use, such as identifiers, and then its answers.

    Each frame's index is the rows' positions in the data. `typed` gives the labels the type that the class had in
    Python, such as whole numbers. With `as_numbers`, the numbers and dates among the inputs are no longer text.
    """
    if (wanted.probabilities or wanted.top) and model.metadata.poor_probabilities:
        log.warning(POOR_PROBABILITIES)
    chunks = _rate(model, data, dialect, all_columns=wanted.all_columns, as_numbers=as_numbers)
    if wanted.top is None:
        for chunk in chunks:
            yield _frame(model, chunk, wanted, typed=typed)
        return
    positive = model.class_of_interest("--top")
    count = _count_of(wanted.top, data, dialect, model.schema) if isinstance(wanted.top, Share) else wanted.top
    yield _frame(model, _likeliest(chunks, positive, count), wanted, typed=typed, ranked_by=positive)


def _rate(model: Model, data: Any, dialect: Dialect, *, all_columns: bool, as_numbers: bool) -> Iterator[_Rated]:
    unread = UnreadCells()
    watch = model.drift_watch(of_class=False)
    numeric: dict[str, int] = {}
    start = 0
    for table in read_chunks(data, dialect, model.schema):
        rows = with_groups(model.schema.encode(table, unread), table, model)
        watch.add(rows)
        inputs = model.schema.passed_through(table, used_too=all_columns)
        if as_numbers and all_columns and not start:  # decided once, so that a column has one type in all chunks
            numeric = _numeric_columns(table, model.schema)
        for name, position in numeric.items():
            field = model.schema.fields[position]
            values = rows.column(position)
            inputs[name] = pd.to_datetime(values, unit="ms") if field.kind == "date" else values / field.scale
        index = pd.RangeIndex(start, start + len(table))
        yield _Rated(pd.DataFrame(inputs, index), rows, model.probabilities(rows))
        start += len(table)
    unread.report(table.source)
    warn_of_drift(table.source, watch.drifted())


def _numeric_columns(table: Table, schema: Schema) -> dict[str, int]:
    """The position in the schema of each column of numbers or days. Codes such as 00501 are none."""
    found = {}
    for position, field in enumerate(schema.fields):
        column = table.find(field.name)
        if column is None:
            continue
        is_day = field.kind == "date" and not field.is_time_of_day
        if is_day or (field.kind == "numeric" and not numbers.has_leading_zeros(column)):
            found[column.name] = position
    return found


def _count_of(share: Share, data: Any, dialect: Dialect, schema: Schema) -> int:
    """The rows are counted first, so that only those that may make the list need be kept."""
    with silenced():  # they are read again
        rows = sum(map(len, read_chunks(data, dialect, schema)))
    return math.ceil(round(rows * share.percent / 100, 6))


def _likeliest(chunks: Iterator[_Rated], positive: int, count: int) -> _Rated:
    """Of equals, the earlier row comes first."""
    best = None
    for chunk in chunks:
        candidates = chunk if best is None else best.followed_by(chunk)
        best = candidates.take(np.argsort(-candidates.probabilities[:, positive], kind="stable")[:count])
    assert best is not None
    return best


def _frame(
    model: Model, rated: _Rated, wanted: AnswerOptions, *, typed: bool, ranked_by: int | None = None
) -> pd.DataFrame:
    target = model.schema.target
    names = [target.typed(label) for label in target.labels] if typed else list(target.labels)
    name_of_label = np.array([*names, ""], dtype=object)  # an unclassified row's label is -1
    labels = model.labels(rated.probabilities)
    index = rated.inputs.index

    places = {} if ranked_by is None else {"rank": np.arange(1, len(index) + 1), "row": index + 1}
    answers: dict[str, Any] = {"predicted": name_of_label[labels].tolist()}
    for position, label in enumerate(target.labels):
        if wanted.probabilities or position == ranked_by:
            answers[f"probability_{label}"] = rated.probabilities[:, position]
    if wanted.reasons:
        explained = labels if ranked_by is None else np.full(len(index), ranked_by)  # why the row is on the list
        answers["reasons"] = reasons_by_row(model, rated.rows, rated.probabilities, explained)
    return pd.DataFrame(places | renamed_apart(dict(rated.inputs.items()), places | answers) | answers, index)


def renamed_apart(inputs: Mapping[str, Any], answers: Mapping[str, Any]) -> dict[str, Any]:
    """The user's columns, under names that no column of the answers has."""
    return {f"{name} (input)" if name in answers else name: cells for name, cells in inputs.items()}
