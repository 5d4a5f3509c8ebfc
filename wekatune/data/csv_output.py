"""Writes CSV in which no text turns into a formula when a spreadsheet opens it."""

import csv
import io
import math
from collections.abc import Callable, Iterable

import pandas as pd

from wekatune.data.numbers import to_number


def as_text(cell: str) -> str:
    """Prefix an apostrophe where a spreadsheet would compute. Numbers and a lone sign are safe."""
    if (
        len(cell) > 1
        and cell.lstrip()[:1] in ("=", "+", "-", "@")
        and all(math.isnan(to_number(cell, mark)) for mark in ".,")
    ):
        return f"'{cell}"
    return cell


def csv_lines(rows: Iterable[Iterable[object]], guard: Callable[[str], str] = as_text) -> str:
    buffer = io.StringIO()
    safe = ([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(buffer, lineterminator="\n").writerows(safe)
    return buffer.getvalue()


def plain_rows(frame: pd.DataFrame) -> list[tuple[object, ...]]:
    """As text, numbers and None, which CSV and JSON both take."""
    columns = (cells.to_numpy(dtype=object, na_value=None).tolist() for _, cells in frame.items())
    plain = ([cell if isinstance(cell, str | int | float | None) else str(cell) for cell in each] for each in columns)
    return list(zip(*plain, strict=True))
