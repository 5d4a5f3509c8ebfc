"""Columns of numbers: plain, with a decimal comma or thousands, or as amounts of money and percentages."""

import math
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekatune.core.dataset import Floats
from wekatune.core.errors import InputError
from wekatune.data.table import Column, Table, finite_numbers

_NUMBER = {
    mark: rf"[-+]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group} '\xa0{chr(0x202F)}][0-9]{{3}})+)(?:[{mark}][0-9]*)?"
    rf"|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    for mark, group in (".,", ",.")
}
_UNIT = re.compile(
    r"%|(?:US|[ACR])?\$|[€£¥₹₽₩₺₪]|(?<![A-Z])(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)(?![A-Z])|\bkr\b\.?|zł"
)
_SAMPLE = 2000


def to_number(text: str, decimal: str = ".") -> float:
    """NaN unless the text is a finite number."""
    if not re.fullmatch(_NUMBER[decimal], text := text.replace("\u2212", "-")):
        return math.nan
    number = float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
    return number if math.isfinite(number) else math.nan


def unit_of(column: Column) -> str:
    """The currency or percent sign that the column's cells carry, if they agree on one."""
    if column.kind not in ("cells", "string") or column.plain_numbers is not None:
        return ""
    units = {found[0] for text in column.texts[:_SAMPLE].to_pylist() if (found := _UNIT.search(text))}
    return units.pop() if len(units) == 1 else ""


def without_percent_sign(column: Column, values: Floats) -> float | None:
    """The first value over 100 % whose cell has no sign, and so may have been meant as a hundredth of that."""
    suspects = values[(np.abs(values) > 1) & ~np.asarray(pc.match_substring(column.texts, "%"))]
    return float(suspects[0]) if len(suspects) else None


def marks_that_fit(column: Column, unit: str) -> set[str]:
    """The decimal marks under which most cells with a point or a comma are numbers. Both, for cells like 1,234."""
    if column.kind not in ("cells", "string"):
        return set()
    possible = ",." if column.plain_numbers is None else "."
    sample = [cell for mark in possible for cell in _first_with(mark, column.texts)]
    bare = _matching(_bare(pa.array(sample, pa.string()), unit), r"\d")
    fitting = {mark: len(_matching(bare, f"^{pattern}$")) for mark, pattern in _NUMBER.items()}
    return {mark for mark, count in fitting.items() if count == max(fitting.values()) > len(bare) / 2}


def has_commas(column: Column) -> bool:
    return column.plain_numbers is None and bool(_first_with(",", column.texts))


def settled_by_form(column: Column, table: Table) -> str:
    """For cells like 1.200 or 1,200. A point marks decimals, but for where semicolons part the cells."""
    mark = "," if has_commas(column) else "."
    if mark == "," or table.dialect.separator == ";":
        raise InputError(
            f"{table.source}, column {column.name}: the mark in {_first_with(mark, column.texts)[0]} may stand for "
            "decimals or thousands. Pass --decimal , for decimal commas or --decimal . for decimal points."
        )
    return mark


def _first_with(mark: str, texts: Any) -> list[str]:
    pieces = (texts[start : start + 5 * _SAMPLE] for start in range(0, len(texts), 5 * _SAMPLE))
    found = next(filter(len, (piece.filter(pc.match_substring(piece, mark)) for piece in pieces)), texts[:0])
    return list(found[:_SAMPLE].to_pylist())


def _matching(texts: Any, pattern: str) -> Any:
    return texts.filter(pc.match_substring_regex(texts, pattern))


def _bare(texts: Any, unit: str) -> Any:
    """Without the unit, and with an accountant's brackets as a minus."""
    texts = pc.replace_substring(texts, "\u2212", "-")
    if unit:
        texts = pc.replace_substring_regex(texts, rf"[\s\xa0]*{re.escape(unit)}[\s\xa0]*", "", max_replacements=1)
        texts = pc.replace_substring_regex(texts, r"^\((.*)\)$", r"-\1")
    return texts


def read(column: Column, decimal: str, unit: str = "") -> Floats:
    """NaN for any cell that is no finite number. 5% is 0.05, as in a spreadsheet."""
    if column.kind in ("numeric", "date"):
        return column.values if column.declared else np.where(np.isinf(column.values), np.nan, column.values)
    if decimal == "." and not unit and column.plain_numbers is not None:
        return column.plain_numbers
    different = pc.unique(column.texts)
    texts = _bare(different, unit)
    texts = pc.if_else(pc.match_substring_regex(texts, f"^{_NUMBER[decimal]}$"), texts, None)
    texts = pc.replace_substring(pc.replace_substring_regex(texts, f"[^-+0-9eE{decimal}]", ""), ",", ".")
    if unit == "%":
        texts = pc.if_else(
            pc.match_substring(different, "%"), pc.replace_substring_regex(texts, "^[^eE]+$", r"\0e-2"), texts
        )
    return finite_numbers(texts).take(np.asarray(pc.index_in(column.texts, different), dtype=np.int64))
