"""What the text in a cell means: a gap, a number or a date."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wekatune.core.dataset import Floats
from wekatune.core.errors import InputError
from wekatune.data.table import Column, Dialect, Table, milliseconds

Flags = NDArray[np.bool_]
ISO = "ISO8601"

_MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n"])
# Among words these may well be labels. Among numbers or dates they are gaps.
_MISSING_AMONG_NUMBERS = _MISSING | {
    "none",
    "nil",
    "missing",
    "unknown",
    "n.a.",
    ".",
    "-",
    "--",
    "\u2013",
    "\u2014",
}
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '\xa0\u202f]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_DATE = re.compile(r"(\d{1,4}|[A-Za-z]{3,9})[-/. ](\d\d?|[A-Za-z]{3,9}),?[-/. ]\d{1,4}")
_DAYS = [
    day.replace("%Y", year).replace("%b", month)
    for day in ("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y")
    for year in ("%Y", "%y")
    for month in ("%b", "%B")
]
_CLOCKS = ("", " %H:%M", " %H:%M:%S")
_SAMPLE = 2000


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def is_gap_among_numbers(text: str) -> bool:
    return text.lower() in _MISSING_AMONG_NUMBERS or bool(re.fullmatch(r"#[A-Z/0]+[!?]|[-+]?(?i:inf(inity)?)", text))


def is_gap_mark(text: str) -> bool:
    """A gap among labels that are numbers. A word such as `none` may be a label even there."""
    return is_missing(text) or (is_gap_among_numbers(text) and not text.isalpha())


def to_number(text: str, decimal: str = ".") -> float:
    """NaN unless the text is a finite number."""
    text = text.replace("\u2212", "-")
    if not _NUMBER[decimal].fullmatch(text):
        return math.nan
    number = float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
    return number if math.isfinite(number) else math.nan


def numbers(column: Column) -> tuple[Floats, Flags]:
    """Each row's number, and which rows hold something that is neither a number nor a gap."""
    values = column.cells if column.declared in ("numeric", "date") else _plain_numbers(column)
    if values is not None:
        return values, np.zeros(len(values), dtype=bool)
    return _by_row(column, [to_number(text, column.decimal) for text in column.distinct[1]])


def _plain_numbers(column: Column) -> Floats | None:
    """The usual case, at NumPy's speed."""
    if column.declared or column.decimal != ".":
        return None
    try:
        values = np.where(column.cells == "", "nan", column.cells).astype(np.float64)
    except ValueError:
        return None
    python_only = np.isinf(values).any() or (np.strings.find(column.cells, "_") >= 0).any()
    return None if python_only else values


def dates(column: Column, pattern: str) -> tuple[Floats, Flags]:
    """Like `numbers`, for dates in this pattern or in ISO 8601."""
    if column.declared in ("numeric", "date"):
        return numbers(column)
    texts = pd.Series(column.distinct[1], dtype=object)
    values = _parse_dates(texts, pattern)
    return _by_row(column, np.where(np.isnan(values), _parse_dates(texts, ISO), values).tolist())


def _parse_dates(texts: pd.Series, pattern: str) -> Floats:
    return milliseconds(pd.to_datetime(texts, format=pattern, errors="coerce", utc=True))


def _by_row(column: Column, parsed: Sequence[float]) -> tuple[Floats, Flags]:
    codes, texts = column.distinct
    stray = [math.isnan(value) and not is_gap_among_numbers(text) for value, text in zip(parsed, texts, strict=True)]
    return np.array([*parsed, np.nan])[codes], np.array([*stray, False])[codes]


def date_patterns(column: Column) -> list[str]:
    """A pattern for each way to read all of the column. Two mean that day and month cannot be told apart."""
    texts = [text for text in column.distinct[1] if not is_gap_among_numbers(text)]
    if not texts or not _DATE.match(texts[0]):
        return []
    candidates = [ISO] if re.match(r"\d{4}", texts[0]) else [day + clock for day in _DAYS for clock in _CLOCKS]
    series = pd.Series(texts, dtype=object)
    fitting = [pattern for pattern in candidates if not np.isnan(_parse_dates(series[:1], pattern)).any()]
    readings = {pattern: _parse_dates(series, pattern) for pattern in fitting}
    whole = {values.tobytes(): pattern for pattern, values in readings.items() if not np.isnan(values).any()}
    return list(whole.values())


def with_decimal_marks(table: Table, dialect: Dialect, shown_before: set[str]) -> Table:
    """Settle whether `1,234` is one and a bit or over a thousand: by its column, else by the whole file.

    `shown_before` carries the file's evidence from one chunk to the next.
    """
    if given := dialect.decimal:
        return replace(table, columns=[replace(column, decimal=given) for column in table.columns])
    samples = [_marked_cells(column) for column in table.columns]
    fits = [_marks_that_fit(sample) for sample in samples]
    shown_before.update(*(marks for marks in fits if len(marks) == 1))
    usual = shown_before or set(dialect.usual_decimal or "")
    columns = []
    for column, sample, marks in zip(table.columns, samples, fits, strict=True):
        if len(marks) == 2 and len(usual) != 1 and (cell := next((c for c in sample if "," in c), None)):
            raise InputError(
                f"{table.source}, column {column.name}: the comma in {cell} may mark decimals or thousands. "
                "Pass --decimal , for decimals or --decimal . for thousands."
            )
        settled = marks if len(marks) == 1 else usual
        columns.append(replace(column, decimal="," if settled == {","} else "."))
    return replace(table, columns=columns)


def _marked_cells(column: Column) -> list[str]:
    if column.declared:
        return []
    commas, points = (column.cells[np.strings.find(column.cells, mark) >= 0][:_SAMPLE] for mark in ",.")
    return [cell for cell in [*commas, *points[: _SAMPLE if len(commas) else 50]] if re.search(r"\d", cell)]


def _marks_that_fit(cells: Sequence[str]) -> set[str]:
    fitting = {mark: sum(bool(pattern.fullmatch(cell)) for cell in cells) for mark, pattern in _NUMBER.items()}
    return {mark for mark, count in fitting.items() if count == max(fitting.values()) > len(cells) / 2}
