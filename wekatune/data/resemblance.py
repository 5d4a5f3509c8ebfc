"""Judges whether a row of texts looks like the data rows of its table, or like a header or a note."""

import re

from wekatune.data.missing import MissingValues
from wekatune.data.numbers import is_number

SAMPLE_ROWS = 200
"""A row is compared with this many rows from the start or the end of its file."""
ENOUGH_ROWS = 10
"""In a table with no more rows than this, no row is left out just because it is unlike the others."""

_COMMON_UNIT = re.compile(r"^[$€£¥]\s?|\s?[%€]$")
_DATE_OR_TIME = re.compile(r"\d+[-/:.]\w+[-/:.]\d")

# A column holds identifiers if over this share of its cells are distinct, and more than this many.
_IDENTIFIER_SHARE = 0.9
_FEW_LABELS = 2


def is_like_data(row: list[str], data_rows: list[list[str]]) -> bool:
    """Tell whether some cell of the row fits its column, and none is out of place."""
    return _judge_cells(row, data_rows) == {True}


def is_partly_like_data(row: list[str], data_rows: list[list[str]]) -> bool:
    """Tell whether some cell of the row fits its column."""
    return True in _judge_cells(row, data_rows)


def is_unlike_data(row: list[str], data_rows: list[list[str]]) -> bool:
    """Tell whether some cell of the row is out of place in its column, and none fits."""
    return _judge_cells(row, data_rows) == {False}


def is_number_or_date(cell: str) -> bool:
    without_unit = _COMMON_UNIT.sub("", cell)
    return is_number(without_unit) or bool(_DATE_OR_TIME.match(cell))


def _judge_cells(row: list[str], data_rows: list[list[str]]) -> set[bool]:
    verdicts = set()
    for position, cell in enumerate(row):
        column = [other[position] for other in data_rows if position < len(other)]
        fits = _fits_column(cell, column)
        if fits is not None:
            verdicts.add(fits)
    return verdicts


def _fits_column(cell: str, column: list[str]) -> bool | None:
    """Tell whether a cell could be one of the column's values, or return None if there is no way to tell.

    A missing value is no evidence, and neither is a new word in a column of identifiers.
    """
    if MissingValues().among_codes(cell):
        return None
    if is_number_or_date(cell) or cell in column:
        return True
    nearly_all_differ = len(set(column)) > max(len(column) * _IDENTIFIER_SHARE, _FEW_LABELS)
    if nearly_all_differ and not any(map(is_number_or_date, column)):
        return None
    return False
