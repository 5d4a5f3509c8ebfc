"""Sorts rows into named segments by one column: one for each of its values, or ranges where it has many numbers."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.data import dates, numbers
from wekatune.data.missing import MissingValues, count_texts_read_as_missing
from wekatune.data.schema import Field, Schema
from wekatune.data.table import Column

MISSING = "(missing)"
_MOST_LABELS = 200
_MOST_NUMBERS = 20
"""A column with more different numbers is cut into ranges."""
_RANGES = 5
_DAY_HOUR_MINUTE = (86_400_000, 3_600_000, 60_000)


@dataclass(frozen=True, eq=False)
class Segments:
    names: list[str]
    of_row: Ints


def segments_by(name: str, texts: Any, rows: Dataset, schema: Schema) -> Segments:
    """`texts` are the rows' cells as they were written. The model need not use the column."""
    column = Column(name, pd.Series(texts, dtype=object))
    missing = MissingValues(schema.dialect.missing)
    used = {field.name: position for position, field in enumerate(schema.fields)}
    if name in used:
        field = schema.fields[used[name]]
        if field.kind in ("numeric", "date"):
            return _of_numbers(field, rows.column(used[name]))
    elif read := _as_numbers(column, missing, schema.dialect.decimal or "."):
        return _of_numbers(*read)
    return _of_labels(column, missing)


def _as_numbers(column: Column, missing: MissingValues, decimal: str) -> tuple[Field, Floats] | None:
    """For a column that the model does not use: its values, if it holds nothing but amounts or clear dates."""
    patterns = dates.patterns_that_fit(column, missing)
    if len(patterns) == 1:
        field = Field(column.name, "date", date_pattern=patterns[0])
    else:
        field = Field(column.name, "numeric", unit=numbers.detect_unit(column))
    values = field.read(column, missing, decimal)
    is_whole = all(map(missing.among_numbers, count_texts_read_as_missing(column, values)))
    is_code = field.kind == "numeric" and numbers.has_leading_zeros(column)
    return (field, values) if is_whole and not is_code else None


def _of_labels(column: Column, missing: MissingValues) -> Segments:
    """In natural order, as B2 before B10. Of very many, as of an identifier, the rarer ones share a segment."""
    codes, texts = column.distinct
    is_missing = np.array([missing.among_words(text) for text in texts])[codes]
    cells = pd.Series(np.array(texts, dtype=object)[codes[~is_missing]])
    commonest = cells.value_counts(sort=False).nlargest(_MOST_LABELS).index
    names = sorted(commonest, key=lambda text: re.sub(r"\d+", lambda digits: digits[0].zfill(20), text))
    positions = pd.Index(names).get_indexer(cells)
    return _with_missing([*names, "(others)"], np.where(positions < 0, len(names), positions), is_missing)


def _of_numbers(field: Field, values: Floats) -> Segments:
    is_missing = np.isnan(values)
    known = values[~is_missing]
    distinct, of_row = np.unique(known, return_inverse=True)
    if len(distinct) <= _MOST_NUMBERS:
        return _with_missing([field.in_words(value) for value in distinct], of_row, is_missing)
    cuts = round_cuts(field, known, _RANGES)
    names = [range_in_words(field, least, below) for least, below in pairwise([None, *cuts, None])]
    return _with_missing(names, np.searchsorted(cuts, known, side="right"), is_missing)


def range_in_words(field: Field, least: float | None, below: float | None) -> str:
    more, under = ("later", "before") if field.kind == "date" else ("more", "under")
    if least is None:
        return "any" if below is None else f"{under} {field.in_words(below)}"
    if below is None:
        return f"{field.in_words(least)} or {more}"
    return f"{field.in_words(least)} to {under} {field.in_words(below)}"


def round_cuts(field: Field, known: Floats, parts: int) -> Floats:
    """Values that part the numbers about evenly, as round as they can be. Each has some numbers below it."""
    distinct = np.unique(known)
    if len(distinct) <= parts:
        return distinct[1:]
    ordered = np.sort(known)
    slack = 0.2 / parts
    cuts = []
    for share in np.arange(1, parts) / parts:
        low, middle, high = ordered[(np.array([share - slack, share, share + slack]) * len(ordered)).astype(int)]
        if field.kind == "date":
            roundest_first = [middle // step * step for step in _DAY_HOUR_MINUTE]
        else:
            roundest_first = [float(f"{middle:.{digits}g}") for digits in range(1, 7)]
        cuts.append(max(next((cut for cut in roundest_first if low <= cut <= high), middle), distinct[1]))
    return np.unique(cuts)


def _with_missing(names: list[str], of_known: Any, is_missing: Any) -> Segments:
    of_row = np.full(len(is_missing), len(names))
    of_row[~is_missing] = of_known
    return Segments([*names, MISSING], of_row)
