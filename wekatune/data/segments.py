"""Sorts rows into named segments by one column: one for each of its values, or ranges where it has many numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.data import numbers
from wekatune.data.missing import MissingValues
from wekatune.data.schema import Field, Schema
from wekatune.data.table import Column

MISSING = "(missing)"
MOST_NUMBERS = 20
"""A column with more different numbers is cut into ranges."""
_RANGES = 5


@dataclass(frozen=True, eq=False)
class Segments:
    names: list[str]
    of_row: Ints


def segments_by(name: str, texts: Any, rows: Dataset, schema: Schema) -> Segments:
    """`texts` are the rows' cells as they were written. The model need not use the column."""
    for position, field in enumerate(schema.fields):
        if field.name == name and field.kind in ("numeric", "date"):
            return of_numbers(rows.column(position), field.in_words)

    column = Column(name, pd.Series(texts, dtype=object))
    missing = MissingValues(schema.dialect.missing)
    codes, distinct = column.distinct
    is_missing = np.array([missing.among_words(text) for text in distinct])[codes]
    values = numbers.read(column, schema.dialect.decimal or ".")
    is_numeric = (np.isnan(values) == is_missing).all() and not numbers.has_leading_zeros(column)
    if is_numeric and name not in (field.name for field in schema.fields):
        return of_numbers(values, Field(name, "numeric").in_words)
    names, of_row = np.unique(np.array(distinct, dtype=object)[codes[~is_missing]], return_inverse=True)
    return _with_missing(names.tolist(), of_row, is_missing)


def of_numbers(values: Floats, spell: Callable[[float], str]) -> Segments:
    is_missing = np.isnan(values)
    known = values[~is_missing]
    distinct, of_row = np.unique(known, return_inverse=True)
    if len(distinct) <= MOST_NUMBERS:
        return _with_missing([spell(value) for value in distinct], of_row, is_missing)
    cuts = round_cuts(known, _RANGES)
    between = [f"{spell(low)} to under {spell(high)}" for low, high in pairwise(cuts)]
    names = [f"under {spell(cuts[0])}", *between, f"{spell(cuts[-1])} or more"]
    return _with_missing(names, np.searchsorted(cuts, known, side="right"), is_missing)


def round_cuts(known: Floats, parts: int) -> Floats:
    """Values that part the numbers about evenly, as round as they can be. Each has some numbers below it."""
    distinct = np.unique(known)
    if len(distinct) <= parts:
        return distinct[1:]
    ordered = np.sort(known)
    slack = 0.2 / parts
    cuts = []
    for share in np.arange(1, parts) / parts:
        low, middle, high = ordered[(np.array([share - slack, share, share + slack]) * len(ordered)).astype(int)]
        candidates = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
        cuts.append(max(next(cut for cut in candidates if low <= cut <= high), distinct[1]))
    return np.unique(cuts)


def _with_missing(names: list[str], of_known: Any, is_missing: Any) -> Segments:
    of_row = np.full(len(is_missing), len(names))
    of_row[~is_missing] = of_known
    return Segments([*names, MISSING], of_row)
