"""Writes CSV in which no text turns into a formula when a spreadsheet opens it."""

import csv
import io
from collections.abc import Callable, Iterable

import pandas as pd

from wekatune.data.numbers import is_number

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_text(cell: str) -> str:
    """Prefix an apostrophe to a cell that a spreadsheet would compute. Numbers and a lone sign are safe as they are."""
    starts_like_formula = cell.lstrip().startswith(_FORMULA_STARTS)
    if starts_like_formula and len(cell) > 1 and not is_number(cell):
        return f"'{cell}"
    return cell


def csv_lines(rows: Iterable[Iterable[object]], guard: Callable[[str], str] = as_text) -> str:
    """Return the rows as CSV. Every cell that is a text passes through `guard` first."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    for row in rows:
        writer.writerow([guard(cell) if isinstance(cell, str) else cell for cell in row])
    return buffer.getvalue()


def plain_rows(frame: pd.DataFrame) -> list[tuple[object, ...]]:
    """Return a frame's rows with only texts, numbers and None in them, which both CSV and JSON can hold."""
    columns = [_plain_cells(column) for _, column in frame.items()]
    return list(zip(*columns, strict=True))


def _plain_cells(column: pd.Series) -> list[object]:
    cells = column.to_numpy(dtype=object, na_value=None).tolist()
    return [cell if isinstance(cell, str | int | float | None) else str(cell) for cell in cells]
