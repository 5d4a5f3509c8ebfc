"""Columns of dates, months and times of day, as milliseconds since 1970 or since midnight."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from wekatune.core.dataset import Floats
from wekatune.data import numbers
from wekatune.data.gaps import Gaps
from wekatune.data.table import Column, milliseconds

ISO = "ISO8601"
CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p"]
_DAYS = ["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"]
_PATTERNS = [
    pattern.replace("%Y", year).replace("%b", month)
    for pattern in (*_DAYS, *(f"{day} {clock}" for day in _DAYS for clock in CLOCKS), "%b-%Y", "%b %Y")
    for year in ("%Y", "%y")
    for month in ("%b", "%B")
] + ["%m/%Y", *CLOCKS]
_SHAPE = re.compile(r"(\d{1,4}|[A-Za-z]{3,9})([-/. ](\d\d?|[A-Za-z]{3,9}),?)?[-/. ]\d{1,4}|\d\d?:\d\d")
_ISO_SHAPE = re.compile(r"\d{4}[-/. ]\d\d?[-/. ]\d|(19|20)\d\d-\d\d$")
_DAY_MS = 86_400_000
_SPREADSHEETS_1970 = 25_569


def patterns_that_fit(column: Column, gaps: Gaps) -> list[str]:
    """A pattern for each way to read all of the column. Two mean that day and month cannot be told apart."""
    texts = [text for text in column.distinct[1] if not gaps.among_numbers(text)]
    if not texts or not _SHAPE.match(texts[0]):
        return []
    candidates = [ISO] if _ISO_SHAPE.match(texts[0]) else [p for p in dict.fromkeys(_PATTERNS) if _fits(texts[0], p)]
    readings = {pattern: _parsed(texts, pattern) for pattern in candidates}
    return list({values.tobytes(): p for p, values in readings.items() if not np.isnan(values).any()}.values())


def _fits(text: str, pattern: str) -> bool:
    with suppress(ValueError):
        return bool(datetime.strptime(text, pattern))
    return False


def read(column: Column, pattern: str, gaps: Gaps) -> Floats:
    """In this pattern, or else in any other that leaves no doubt."""
    if column.kind == "date" or (column.kind == "numeric" and column.declared):
        return column.values
    days = numbers.read(column, ".")
    if pattern not in CLOCKS and len(known := days[~np.isnan(days)]) and 10_000 < known.min() <= known.max() < 80_000:
        return np.round((days - _SPREADSHEETS_1970) * _DAY_MS)  # dates that lost their format in a spreadsheet
    if column.kind == "numeric":
        return column.values
    codes, texts = column.distinct
    values = _parsed(texts, pattern)
    if any(not gaps.among_numbers(texts[at]) for at in np.flatnonzero(np.isnan(values))):
        others = [each for each in patterns_that_fit(column, gaps) if (each in CLOCKS) == (pattern in CLOCKS)]
        values = _parsed(texts, others[0]) if len(others) == 1 else values
        for other in CLOCKS if pattern in CLOCKS else [ISO]:
            values = np.where(np.isnan(values), _parsed(texts, other), values)
    return np.append(values, np.nan)[codes]


def _parsed(texts: list[str], pattern: str) -> Floats:
    values = milliseconds(pd.to_datetime(pd.Series(texts, dtype=object), format=pattern, errors="coerce", utc=True))
    for at in np.flatnonzero(np.isnan(values))[:100]:  # pandas 2 has no room for years such as 9999
        with suppress(ValueError):
            moment = datetime.fromisoformat(texts[at]) if pattern == ISO else datetime.strptime(texts[at], pattern)
            values[at] = 1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return values % _DAY_MS if pattern in CLOCKS else values


def shown(value: float, pattern: str) -> str:
    text = str(np.datetime64(int(value), "ms").astype("datetime64[s]"))
    return text[-8:] if pattern in CLOCKS else text.removesuffix("T00:00:00").replace("T", " ")
