"""Reads columns of numbers: plain, with a decimal comma or thousands separators, or as money or percentages.

A "mark" in this module is a decimal mark, either "." or ",". The other of the two may then separate thousands.
"""

import math
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekatune.core.dataset import Floats
from wekatune.core.errors import InputError
from wekatune.data.table import Column, Table, parse_finite_numbers

_MINUS_SIGN = "\N{MINUS SIGN}"
_UNIT = re.compile(
    r"%|(?:US|[ACR])?\$|[€£¥₹₽₩₺₪]|(?<![A-Z])(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)(?![A-Z])|\bkr\b\.?|zł"
)
_POINT_CURRENCIES = {"$", "US$", "A$", "C$", "£", "¥", "₹", "₩", "₪", "USD", "GBP", "JPY", "CNY", "INR", "CAD", "AUD"}
"""These are written with a decimal point, so that a comma in them separates thousands."""
ABBREVIATED = "K"
"""The unit of a column with no sign, but with numbers such as 1.2K and 3.7M. Money may always be written so."""
_EXPONENTS = {"[kK]": 3, "M|m|mn": 6, "B|bn": 9}
_TEXT_KINDS = ("untyped", "string")
_SAMPLE_CELLS = 2000
_FIRST_CELLS = 10
_SEARCH_BLOCK_ROWS = 10_000


def _number_pattern(decimal: str, thousands: str) -> str:
    """Build a regular expression for a number, in syntax that both Python and Arrow understand."""
    separator = f"[{thousands} '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]"
    in_thousands = "[1-9][0-9]{0,2}(?:" + separator + "[0-9]{3})+"
    with_whole_part = f"(?:[0-9]+|{in_thousands})(?:[{decimal}][0-9]*)?"
    only_decimals = f"[{decimal}][0-9]+"
    exponent = "(?:[eE][-+]?[0-9]+)?"
    return f"[-+]?(?:{with_whole_part}|{only_decimals}){exponent}"


_NUMBER_BY_MARK = {
    ".": _number_pattern(decimal=".", thousands=","),
    ",": _number_pattern(decimal=",", thousands="."),
}


def to_number(text: str, decimal: str = ".") -> float:
    """Read one text. The result is NaN unless the text is a finite number."""
    text = text.replace(_MINUS_SIGN, "-")
    if not re.fullmatch(_NUMBER_BY_MARK[decimal], text):
        return math.nan
    without_thousands = re.sub(rf"[^-+\deE{decimal}]", "", text)
    number = float(without_thousands.replace(",", "."))
    return number if math.isfinite(number) else math.nan


def is_number(text: str) -> bool:
    """Tell whether the text is a finite number under either decimal mark."""
    return not math.isnan(to_number(text, ".")) or not math.isnan(to_number(text, ","))


def read(column: Column, decimal: str, unit: str = "") -> Floats:
    """Read a column, with NaN for any cell that is no finite number. 5% is 0.05, as in a spreadsheet."""
    if column.kind in ("numeric", "date"):
        if column.declared:
            return column.values
        return np.where(np.isinf(column.values), np.nan, column.values)
    if decimal == "." and not unit and column.plain_numbers is not None:
        return column.plain_numbers

    distinct_texts = pc.unique(column.texts)
    distinct_values = parse_finite_numbers(_rewrite_plainly(distinct_texts, decimal, unit))
    positions = np.asarray(pc.index_in(column.texts, distinct_texts), dtype=np.int64)
    return distinct_values.take(positions)


def has_leading_zeros(column: Column) -> bool:
    return bool(pc.any(pc.match_substring_regex(column.texts, r"^0\d")).as_py())


def find_zero_padded_code(column: Column) -> str | None:
    """Return one of the first cells that is like 00501, if any is."""
    if column.kind not in _TEXT_KINDS:
        return None
    codes = _filter_matching(column.texts[:_SAMPLE_CELLS], r"^0\d{3,}$")
    return codes[0].as_py() if len(codes) else None


def _rewrite_plainly(texts: Any, decimal: str, unit: str) -> Any:
    """Rewrite an Arrow array of texts as programs write numbers. A text that is no number becomes a null."""
    bare = _strip_unit(texts, unit)
    is_valid = pc.match_substring_regex(bare, f"^{_NUMBER_BY_MARK[decimal]}$")
    valid = pc.if_else(is_valid, bare, None)
    without_thousands = pc.replace_substring_regex(valid, f"[^-+0-9eE{decimal}]", "")
    plain = pc.replace_substring(without_thousands, ",", ".")
    if unit != "%":
        return plain
    # An exponent gives the float nearest to the true value, which dividing by 100 does not always do.
    hundredths = pc.replace_substring_regex(plain, "^[^eE]+$", r"\0e-2")
    return pc.if_else(pc.match_substring(texts, "%"), hundredths, plain)


def _strip_unit(texts: Any, unit: str) -> Any:
    """Remove the unit, and write a minus as a hyphen. With a unit, an accountant's brackets are a minus too."""
    texts = pc.replace_substring(texts, _MINUS_SIGN, "-")
    if unit and unit != ABBREVIATED:
        texts = pc.replace_substring_regex(texts, rf"^{re.escape(unit)} *-$", "0")  # an accountant's zero
        texts = pc.replace_substring_regex(texts, rf"[\s\xa0]*{re.escape(unit)}[\s\xa0]*", "", max_replacements=1)
        texts = pc.replace_substring_regex(texts, r"^\((.*)\)$", r"-\1")
    if unit and unit != "%":
        for letters, exponent in _EXPONENTS.items():
            texts = pc.replace_substring_regex(texts, rf"(\d) ?(?:{letters})$", rf"\1e{exponent}")
    return texts


def detect_unit(column: Column) -> str:
    """Return the currency or percent sign that the first cells carry, or "" unless they agree on one."""
    if column.kind not in _TEXT_KINDS or column.plain_numbers is not None:
        return ""
    sample = column.texts[:_SAMPLE_CELLS].to_pylist()
    units = {match[0] for match in map(_UNIT.search, sample) if match}
    if units:
        return units.pop() if len(units) == 1 else ""
    # Labels have such letters too, as the seat 12K or the race 800M do, but no fractions.
    has_fraction = any(re.fullmatch(r"\d+[.,]\d+ ?[kKMB]", text) for text in sample)
    return ABBREVIATED if has_fraction else ""


def is_written_with_a_point(unit: str) -> bool:
    return unit in _POINT_CURRENCIES


def find_doubtful_percentage(column: Column, values: Floats) -> float | None:
    """Find the first value over 100% whose cell has no percent sign. Whoever wrote 95 probably meant 95%."""
    has_sign = np.asarray(pc.match_substring(column.texts, "%"))
    doubtful = values[(np.abs(values) > 1) & ~has_sign]
    return float(doubtful[0]) if len(doubtful) else None


def marks_that_fit(column: Column, unit: str) -> set[str]:
    """Find the decimal marks under which most of the cells with a point or a comma are numbers.

    Both marks fit cells such as 1,234. Neither fits a column of whole numbers or of words.
    """
    if column.kind not in _TEXT_KINDS:
        return set()
    if column.plain_numbers is not None and any(map(_needs_a_decimal_point, column.texts[:_FIRST_CELLS].to_pylist())):
        return {"."}  # Most columns end here, which counts where there are thousands.
    sample = _sample_containing(".", column.texts)
    if column.plain_numbers is None:  # Plain numbers have no commas, which saves a search.
        sample += _sample_containing(",", column.texts)
    bare = _strip_unit(pa.array(sample, pa.string()), unit)
    candidates = _filter_matching(bare, r"\d")

    counts = {mark: len(_filter_matching(candidates, f"^{pattern}$")) for mark, pattern in _NUMBER_BY_MARK.items()}
    highest = max(counts.values())
    if highest <= len(candidates) / 2:
        return set()
    return {mark for mark, count in counts.items() if count == highest}


def _needs_a_decimal_point(plain_number: str) -> bool:
    return "." in plain_number and math.isnan(to_number(plain_number, ","))


def mark_shown_by(table: Table) -> str | None:
    """The decimal mark, if some columns show it and those all agree."""
    fitting = (marks_that_fit(column, detect_unit(column)) for column in table.columns)
    shown = {marks.pop() for marks in fitting if len(marks) == 1}
    return shown.pop() if len(shown) == 1 else None


def has_commas(column: Column) -> bool:
    return column.plain_numbers is None and bool(_sample_containing(",", column.texts))


def assume_decimal_point(column: Column, table: Table) -> str:
    """Return "." for a column that both marks fit, or raise an error that asks for --decimal where that is unsafe.

    1,200 is always in doubt. 1.200 is in doubt only where decimal commas are usual: between semicolons, and in a
    currency such as the euro.
    """
    mark = "," if has_commas(column) else "."
    unit = detect_unit(column)
    may_have_decimal_commas = table.dialect.separator == ";" or unit not in ("", "%", ABBREVIATED, *_POINT_CURRENCIES)
    if mark == "," or may_have_decimal_commas:
        example = _sample_containing(mark, column.texts)[0]
        raise InputError(
            f"{table.source}, column {column.name}: the mark in {example} may stand for "
            "decimals or thousands. Pass --decimal , for decimal commas or --decimal . for decimal points."
        )
    return "."


def _sample_containing(mark: str, texts: Any) -> list[str]:
    """Return some of the texts that contain the mark. The search stops at the first block of rows that has any."""
    for start in range(0, len(texts), _SEARCH_BLOCK_ROWS):
        block = texts[start : start + _SEARCH_BLOCK_ROWS]
        containing = block.filter(pc.match_substring(block, mark))
        if len(containing):
            return list(containing[:_SAMPLE_CELLS].to_pylist())
    return []


def _filter_matching(texts: Any, pattern: str) -> Any:
    return texts.filter(pc.match_substring_regex(texts, pattern))
