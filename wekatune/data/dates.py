"""Reads columns of dates, months and times of day, as milliseconds since 1970 or since midnight.

A "pattern" in this module is a format for `strptime`, or `ISO`.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import product

import numpy as np
import pandas as pd

from wekatune.core.dataset import Floats
from wekatune.data import numbers
from wekatune.data.missing import MissingValues
from wekatune.data.table import Column, to_milliseconds

ISO = "ISO8601"
_TIMES_OF_DAY = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p"]
_DAYS = ["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"]
_MONTHS = ["%b-%Y", "%b %Y"]

# These are quick tests of how a text starts, which spare most columns the trial of every pattern.
_STARTS_LIKE_DATE = re.compile(r"(\d{1,4}|[A-Za-z]{3,9})([-/. ](\d\d?|[A-Za-z]{3,9}),?)?[-/. ]\d{1,4}|\d\d?:\d\d")
_STARTS_LIKE_ISO = re.compile(r"\d{4}[-/. ]\d\d?[-/. ]\d|(19|20)\d\d-\d\d$")

_MILLISECONDS_PER_DAY = 86_400_000
_MAX_SLOW_PARSES = 100

# A spreadsheet stores a date as a serial number of days. The plausible ones run from 1927 to 2119.
_SERIAL_OF_1970 = 25_569
_MIN_SERIAL = 10_000
_MAX_SERIAL = 80_000


def _list_patterns() -> list[str]:
    """List every pattern but ISO. Years may have four digits or two, and names of months may be short or full."""
    days_with_time = [f"{day} {time}" for day, time in product(_DAYS, _TIMES_OF_DAY)]
    patterns = []
    for pattern in _DAYS + days_with_time + _MONTHS:
        for year, month in product(("%Y", "%y"), ("%b", "%B")):
            patterns.append(pattern.replace("%Y", year).replace("%b", month))
    patterns += ["%m/%Y", *_TIMES_OF_DAY]
    return list(dict.fromkeys(patterns))


_PATTERNS = _list_patterns()


def is_time_of_day(pattern: str) -> bool:
    return pattern in _TIMES_OF_DAY


def patterns_that_fit(column: Column, missing: MissingValues) -> list[str]:
    """Find a pattern for each different way to read the whole column.

    No pattern means that these are no dates. Several mean that day and month cannot be told apart.
    """
    texts = [text for text in column.distinct.texts if not missing.among_numbers(text)]
    if not texts:
        return []
    pattern_by_result = {}
    for pattern in _candidate_patterns(texts[0]):
        values = _parse(texts, pattern)
        if not np.isnan(values).any():
            pattern_by_result[values.tobytes()] = pattern
    return list(pattern_by_result.values())


def _candidate_patterns(text: str) -> list[str]:
    if not _STARTS_LIKE_DATE.match(text):
        return []
    if _STARTS_LIKE_ISO.match(text):
        return [ISO]
    return [pattern for pattern in _PATTERNS if _fits(text, pattern)]


def _fits(text: str, pattern: str) -> bool:
    try:
        datetime.strptime(text, pattern)
    except ValueError:
        return False
    return True


def read(column: Column, pattern: str, missing: MissingValues) -> Floats:
    """Read a column in this pattern, or else in another that leaves no doubt. An unreadable cell becomes NaN."""
    is_declared_numeric = column.kind == "numeric" and column.declared is not None
    if column.kind == "date" or is_declared_numeric:
        return column.values
    if pattern not in _TIMES_OF_DAY:
        serials = numbers.read(column, ".")
        if _are_spreadsheet_serials(serials):
            return np.round((serials - _SERIAL_OF_1970) * _MILLISECONDS_PER_DAY)
    if column.kind == "numeric":
        return column.values

    codes, texts = column.distinct
    values = _parse(texts, pattern)
    unparsed = (texts[position] for position in np.flatnonzero(np.isnan(values)))
    if not all(map(missing.among_numbers, unparsed)):
        values = _retry_with_other_patterns(column, values, pattern, missing)
    return np.append(values, np.nan)[codes]


def _are_spreadsheet_serials(values: Floats) -> bool:
    """Tell whether these numbers look like dates that lost their format in a spreadsheet."""
    known = values[~np.isnan(values)]
    return bool(len(known) and known.min() > _MIN_SERIAL and known.max() < _MAX_SERIAL)


def _retry_with_other_patterns(column: Column, values: Floats, pattern: str, missing: MissingValues) -> Floats:
    """Improve on `values`, which is what `pattern` made of the column's distinct texts.

    New rows may be written differently from the training rows. But a date never stands in for a time of day, nor a
    time of day for a date.
    """
    texts = column.distinct.texts
    fitting = patterns_that_fit(column, missing)
    alternatives = [other for other in fitting if is_time_of_day(other) == is_time_of_day(pattern)]
    if len(alternatives) == 1:
        values = _parse(texts, alternatives[0])

    unambiguous_patterns = _TIMES_OF_DAY if is_time_of_day(pattern) else [ISO]
    for other in unambiguous_patterns:
        values = np.where(np.isnan(values), _parse(texts, other), values)
    return values


def _parse(texts: list[str], pattern: str) -> Floats:
    moments = pd.to_datetime(pd.Series(texts, dtype=object), format=pattern, errors="coerce", utc=True)
    values = to_milliseconds(moments)
    # pandas 2 cannot hold years such as 9999, so Python's slower parser gets a try at the first failures.
    for position in np.flatnonzero(np.isnan(values))[:_MAX_SLOW_PARSES]:
        with suppress(ValueError):
            values[position] = _parse_slowly(texts[position], pattern)
    if pattern in _TIMES_OF_DAY:
        return values % _MILLISECONDS_PER_DAY
    return values


def _parse_slowly(text: str, pattern: str) -> float:
    moment = datetime.fromisoformat(text) if pattern == ISO else datetime.strptime(text, pattern)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return 1000 * moment.timestamp()


def format_value(milliseconds: float, pattern: str) -> str:
    """Write a value for people: as 13:05:00, 2024-12-31 or 2024-12-31 13:05:00."""
    moment = np.datetime64(int(milliseconds), "ms").astype("datetime64[s]")
    day, _, time = str(moment).partition("T")
    if pattern in _TIMES_OF_DAY:
        return time
    if time == "00:00:00":
        return day
    return f"{day} {time}"
