"""Reads columns of dates, months and times of day, as milliseconds since 1970 or since midnight.

A "pattern" in this module is a format for `strptime`, or `ISO`.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import compress, product

import numpy as np
import pandas as pd

from wekatune.core.dataset import Floats
from wekatune.core.notices import log
from wekatune.data import numbers
from wekatune.data.missing import MissingValues
from wekatune.data.table import Column, to_milliseconds

ISO = "ISO8601"
_ORDERS = ("%d", "%m")
_TIMES_OF_DAY = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p"]
_DAYS = ["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"]
_DAYS += ["%d%b%Y"]  # as SAS writes them
_MONTHS = ["%b-%Y", "%b %Y"]

# These are quick tests of how a text starts, which spare most columns the trial of every pattern.
_STARTS_LIKE_DATE = re.compile(
    r"(\d{1,4}|[A-Za-z]{3,9})([-/. ](\d\d?|[A-Za-z]{3,9}),?)?[-/. ]\d{1,4}|\d\d?:\d\d|\d\d?[A-Za-z]{3}\d\d"
)
_STARTS_LIKE_ISO = re.compile(r"\d{4}[-/. ]\d\d?[-/. ]\d|(19|20)\d\d-\d\d$")

_MILLISECONDS_PER_DAY = 86_400_000
_MAX_SLOW_PARSES = 100
_TRIAL_TEXTS = 20
_LEAST_SHARE = 0.9
_MOST_ODD_TEXTS = 30
_FEWEST_TO_OVERRULE = 3

# A spreadsheet stores a date as a serial number of days. The plausible ones run from 1927 to 2119.
_SERIAL_OF_1970 = 25_569
_MIN_SERIAL = 10_000
_MAX_SERIAL = 80_000


def _list_patterns() -> list[str]:
    """List every pattern but ISO. Years may have four digits or two, and names of months may be short or full."""
    days_with_time = [f"{day} {time}" for day, time in product(_DAYS, _TIMES_OF_DAY)]
    patterns = []
    for pattern in [*_DAYS, *days_with_time, "%d%b%Y:%H:%M:%S", *_MONTHS]:
        for year, month in product(("%Y", "%y"), ("%b", "%B")):
            patterns.append(pattern.replace("%Y", year).replace("%b", month))
    patterns += ["%m/%Y", *_TIMES_OF_DAY]
    return list(dict.fromkeys(patterns))


_PATTERNS = _list_patterns()


def is_time_of_day(pattern: str) -> bool:
    return pattern in _TIMES_OF_DAY


def patterns_that_fit(column: Column, missing: MissingValues) -> list[str]:
    """Find a pattern for each different way to read the column. A few stray cells, and any gaps, are passed over.

    No pattern means that these are no dates. Several mean that day and month cannot be told apart.
    """
    texts = column.distinct.texts
    if not any(map(_STARTS_LIKE_DATE.match, texts[:_TRIAL_TEXTS])):
        return []
    counts = dict(zip(texts, column.distinct.counts().tolist(), strict=True))
    present = [text for text in texts if not missing.among_numbers(text)]
    like_dates = [text for text in present if _STARTS_LIKE_DATE.match(text)]
    readings = {}
    for order in _ORDERS:
        first = next(filter(None, (_pattern_of(text, order) for text in like_dates[:_TRIAL_TEXTS])), None)
        if first:
            values, used = _parse_mixed(like_dates, first, order)
            readings[next(filter(_order_of, used), first)] = values
            if not any(map(_order_of, used)) and not np.isnan(values).any():
                break  # the other order would read the same
    if not readings:
        return []
    is_date = np.asarray(~np.isnan(list(readings.values())).all(axis=0))
    dated_rows = sum(counts[text] for text in compress(like_dates, is_date))
    if not dated_rows or dated_rows < _LEAST_SHARE * sum(counts[text] for text in present):
        return []
    pattern_by_result: dict[bytes, str] = {}
    for pattern, values in readings.items():
        if not np.isnan(values[is_date]).any():
            pattern_by_result.setdefault(values.tobytes(), pattern)
    return list(pattern_by_result.values())


def _order_of(pattern: str) -> str | None:
    """Whether day or month comes first, if both are numbers."""
    return pattern[:2] if "%d" in pattern and "%m" in pattern else None


def _pattern_of(text: str, order: str | None) -> str | None:
    if _STARTS_LIKE_ISO.match(text):
        return ISO
    if not _STARTS_LIKE_DATE.match(text):
        return None
    return next((each for each in _PATTERNS if _order_of(each) in (None, order) and _fits(text, each)), None)


def _parse_mixed(texts: list[str], pattern: str, order: str | None) -> tuple[Floats, list[str]]:
    """Read by the pattern, and what that leaves by any others of this order. Also list the patterns that were used.

    A date never stands in for a time of day, nor a time of day for a date.
    """
    values = _parse(texts, pattern)
    used = [pattern]
    tried: set[int] = set()
    while len(tried) < _MOST_ODD_TEXTS:
        left = [position for position in np.flatnonzero(np.isnan(values)).tolist() if position not in tried]
        if not left:
            break
        tried.add(left[0])
        other = _pattern_of(texts[left[0]], order)
        if other and other not in used and is_time_of_day(other) == is_time_of_day(pattern):
            values[left] = _parse([texts[position] for position in left], other)
            used.append(other)
    return values, used


def _fits(text: str, pattern: str) -> bool:
    try:
        datetime.strptime(text, pattern)
    except ValueError:
        return False
    return True


def read(column: Column, pattern: str) -> Floats:
    """Read a column in this pattern, or else in another that leaves no doubt. An unreadable cell becomes NaN."""
    is_declared_numeric = column.kind == "numeric" and column.declared is not None
    if column.kind == "date" or is_declared_numeric:
        return column.values
    serials = numbers.read(column, ".")
    has_serials = not is_time_of_day(pattern) and _are_spreadsheet_serials(serials)
    from_serials = np.round((serials - _SERIAL_OF_1970) * _MILLISECONDS_PER_DAY)
    if column.kind == "numeric":
        return from_serials if has_serials else column.values

    codes, texts = column.distinct
    values, _ = _parse_mixed(texts, pattern, _order_of(pattern))
    if np.isnan(values).any():
        values = _in_the_columns_own_order(column, values, pattern)
    by_row = np.append(values, np.nan)[codes]
    return np.where(np.isnan(serials), by_row, from_serials) if has_serials else by_row


def _in_the_columns_own_order(column: Column, values: Floats, pattern: str) -> Floats:
    """New rows may all come from another country. But it takes several such dates to overrule the training rows."""
    texts = column.distinct.texts
    alternatives = patterns_that_fit(column, MissingValues())
    if len(alternatives) != 1 or is_time_of_day(alternatives[0]) != is_time_of_day(pattern):
        return values
    [other] = alternatives
    in_other_order, _ = _parse_mixed(texts, other, _order_of(other))
    if _order_of(pattern):
        if np.isnan(values).sum() - np.isnan(in_other_order).sum() < _FEWEST_TO_OVERRULE:
            return values
        first = "day" if _order_of(other) == "%d" else "month"
        log.warning("The dates in %s can only have the %s first, unlike the training rows.", column.name, first)
    return in_other_order


def _are_spreadsheet_serials(values: Floats) -> bool:
    """Tell whether these numbers look like dates that lost their format in a spreadsheet."""
    known = values[~np.isnan(values)]
    return bool(len(known) and known.min() > _MIN_SERIAL and known.max() < _MAX_SERIAL)


def _parse(texts: list[str], pattern: str) -> Floats:
    cells = pd.Series(texts, dtype=object)
    cells = cells.mask(cells.isin(["now", "today"]))  # which pandas takes for the present moment
    moments = pd.to_datetime(cells, format=pattern, errors="coerce", utc=True)
    values = to_milliseconds(moments)
    # pandas 2 cannot hold years such as 9999, so Python's slower parser gets a try at the first failures.
    for position in np.flatnonzero(np.isnan(values))[:_MAX_SLOW_PARSES]:
        with suppress(ValueError):
            values[position] = _parse_slowly(texts[position], pattern)
    if is_time_of_day(pattern):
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
    if is_time_of_day(pattern):
        return time
    if time == "00:00:00":
        return day
    return f"{day} {time}"
