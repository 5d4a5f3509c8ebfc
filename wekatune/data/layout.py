"""Finds the table among the rows of a file that people wrote: its header, and the rows that are no data."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log
from wekatune.data.gaps import Gaps
from wekatune.data.numbers import to_number
from wekatune.data.schema import Schema
from wekatune.data.table import Column, check_names, loosely, tidy

Line = tuple[int, list[str]]
"""A line number and that line's cells."""

SAMPLE_ROWS = 200
_ENOUGH_ROWS = 10
_TOTAL = re.compile(r"(?i)((grand|sub) ?)?(totals?|sum|summe|gesamt|totale|average|mean|итого|合计|合計):?")
_GROUPING_COLUMNS = 3
"""Subtotals are looked for in the first ones."""


@dataclass(frozen=True)
class Header:
    names: list[str]
    cells: list[str]
    """As the file has them, which is how a repeat of the header looks."""
    line: int
    """The last line that is not data."""


def find_header(source: str, sample: Sequence[Line], header_line: int | None, trained: Schema | None) -> Header:
    """From the file's first lines. A model's training table tells which names to look for."""
    tidied = ((line, [tidy(cell) for cell in row]) for line, row in sample if line >= (header_line or 0))
    if not (filled := [(line, row) for line, row in tidied if any(row)]):
        return Header([], [], 0)
    rows, wanted = [row for _, row in filled], {loosely(each.name) for each in trained.fields} if trained else set()
    known = next((at for at, row in enumerate(rows) if len(wanted & {*map(loosely, row)}) > len(wanted) / 3), None)
    if header_line == 0 or (not header_line and known is None and trained and trained.dialect.header_line == 0):
        return Header(_numbered(len(rows[0]), trained), [], 0)
    if len(rows) > 3 and all(len(row) == len(rows[0]) + 1 for row in rows[1:]) and _has_row_names(rows[1:]):
        log.info("%s: the first column has no name, as R writes its row names.", source)
        rows[0].insert(0, "")
    first = last = 0 if header_line else _first_spanning(source, filled) if known is None else known
    if first and not header_line and _completes(rows[first - 1], rows[first]):
        first -= 1
    elif len(rows) > first + _ENOUGH_ROWS and _is_second_header(*rows[first:]):
        last += 1
    if first:
        log.info("%s: the header is line %d; the text above it is left out.", source, filled[first][0])
    names = upper = rows[first]
    if last > first:
        log.warning("%s: line %d is no data, but a second header or a row of units.", source, filled[last][0])
        lower_is_whole = "" in upper and len(set(rows[last]) - {""}) == len(upper)
        names = rows[last] if lower_is_whole else [a or b for a, b in zip(upper, rows[last], strict=True)]
    names = [name or f"column {position}" for position, name in enumerate(names, start=1)]
    check_names(names, f"{source}, line {filled[first][0]}")
    return Header(names, upper, filled[last][0])


def _completes(upper: list[str], lower: list[str]) -> bool:
    """As in a survey's export: a question spans several columns, and the row below names each."""
    if len(upper) != len(lower) or upper.count("") < 2 or sum(map(bool, upper)) < 2 or any(map(_is_number, lower)):
        return False
    return all(a or b for a, b in zip(upper, lower, strict=True)) and ("" in lower or len(set(lower)) < len(lower))


def _is_second_header(upper: list[str], lower: list[str], *others: list[str]) -> bool:
    is_dashes = set("".join(lower)) <= set("-=\u2013\u2014")
    return len(lower) == len(upper) and (is_dashes or _is_foreign(lower, list(others)) or _completes(upper, lower))


def _numbered(width: int, trained: Schema | None) -> list[str]:
    """New rows may lack the class, and then the other columns keep their training names."""
    if trained and width == len(trained.columns) - 1:
        return [name for name in trained.columns if name != trained.target.name]
    return [f"column {position}" for position in range(1, width + 1)]


def _first_spanning(source: str, filled: list[Line]) -> int:
    """The first row that spans the table. Narrower ones above it are a title."""
    rows = [row for _, row in filled]
    usual = Counter(map(len, rows)).most_common(1)[0][0]
    used = len({at for row in rows for at, cell in enumerate(row[:usual]) if cell})
    found = next((at for at, row in enumerate(rows) if len(row) >= used and sum(map(bool, row)) > used / 2), 0)
    row, below = rows[found], [other for other in rows[found + 1 :] if other != rows[found]]
    numbered_by_pandas = row[:2] == ["0", "1"] and row[:-1] == [str(at) for at in range(len(row) - 1)]
    if not below or numbered_by_pandas or _verdicts(row, below) - {None} != {True}:
        return found
    if found and len(rows[found - 1]) > used / 2:
        return found - 1  # a header of the wrong length, which the first row will expose
    raise InputError(
        f"{source}, line {filled[found][0]}: these look like values, not column names. Add a header, "
        f"or pass --header-line 0 if there is none, or --header-line {filled[found][0]} if this is it."
    )


def _has_row_names(rows: list[list[str]]) -> bool:
    return len({row[0] for row in rows}) == len(rows) and all(
        re.fullmatch(r"\d+|\D.*", row[0]) and row[-1] for row in rows
    )


def _is_foreign(row: list[str], others: list[list[str]]) -> bool:
    """Whether some cell is unlike its column, and none is like it."""
    return _verdicts(row, others) - {None} == {False}


def _verdicts(row: list[str], others: list[list[str]]) -> set[bool | None]:
    return {_belongs(cell, [other[at] for other in others if at < len(other)]) for at, cell in enumerate(row)}


def _belongs(cell: str, column: list[str]) -> bool | None:
    """Whether a cell could be one of the column's values. None where that tells nothing, as among identifiers."""
    if Gaps().among_codes(cell):
        return None
    if _is_number(cell) or cell in column:
        return True
    return None if len(set(column)) > max(len(column) * 0.9, 2) and not any(map(_is_number, column)) else False


def _is_number(cell: str) -> bool:
    bare = re.sub(r"^[$€£¥]\s?|\s?[%€]$", "", cell)
    return not all(math.isnan(to_number(bare, mark)) for mark in ".,") or bool(re.match(r"\d+[-/:.]\w+[-/:.]\d", cell))


def data_rows(
    source: str, frames: Iterator[pd.DataFrame], header: Header, *, keep_empty: bool
) -> Iterator[pd.DataFrame]:
    """Without repeats of the header and subtotals, and without totals and empty rows at the end."""
    held = None
    for frame in frames:
        if header.cells and len(repeats := _rows_like(frame, header.cells)):
            log.warning("%s: line %d repeats the header, and is left out.", source, frame.index[repeats[0]])
            frame = frame.drop(frame.index[repeats])
        if subtotals := _subtotals(frame):
            line, count = frame.index[subtotals[0]], counted(len(subtotals), "subtotal")
            log.warning("%s: left out %s, from line %d on.", source, count, line)
            frame = frame.drop(frame.index[subtotals])
        empty = _rows_like(frame, [""] * len(header.names))
        all_empty = len(empty) == len(frame)
        if not keep_empty and len(empty):
            frame = frame.drop(frame.index[empty])
        if held is not None and all_empty:
            frame = pd.concat([held, frame])  # these may prove to be the end
        elif held is not None:
            yield held
        held = frame
    if held is not None:
        yield _without_ending(source, held)


def _rows_like(frame: pd.DataFrame, cells: list[str]) -> np.typing.NDArray[np.intp]:
    rows = np.arange(len(frame))
    for position, cell in enumerate(cells):
        if len(rows):
            texts = Column("", frame.iloc[:, position].take(rows)).texts
            rows = rows[np.asarray(pc.equal(texts, cell))]
    return rows


def _subtotals(frame: pd.DataFrame) -> list[int]:
    """Rows such as `EU Total` that close a run of `EU`, and stand only there, as spreadsheets insert them."""
    found = []
    for _, cells in frame.iloc[:, :_GROUPING_COLUMNS].items():
        texts = Column("", cells).texts
        rows = np.flatnonzero(pc.ends_with(texts, "otal")).tolist()
        counts = Counter(texts.take(pa.array(rows, pa.int64())).to_pylist())
        for row in filter(None, rows):
            above, label, *below = texts[row - 1 : row + 2].to_pylist()
            named = label.lower() == f"{above.lower()} total" and counts[label] == 1
            if (named or label.lower() == "subtotal" != above.lower()) and below != [above]:
                found.append(row)
    return sorted(set(found))


def _without_ending(source: str, frame: pd.DataFrame) -> pd.DataFrame:
    end = int(np.setdiff1d(np.arange(len(frame)), _rows_like(frame, [""] * frame.shape[1])).max(initial=-1)) + 1
    last = frame.iloc[max(end - SAMPLE_ROWS, 0) : end]
    rows = [list(row) for row in zip(*(Column("", cells).texts.to_pylist() for _, cells in last.items()), strict=True)]
    while len(rows) > 3:
        *others, row = rows
        at, label = next(((at, cell) for at, cell in enumerate(row) if cell), (0, ""))
        is_total = _TOTAL.fullmatch(label) and all(other[at] != label for other in others)
        is_note = len(others) > _ENOUGH_ROWS and not any(row[1:]) and len(row) > 2 and _is_foreign(row, others)
        if label and not (is_total or is_note):
            break
        if label:
            log.warning("%s: line %d is left out, as a total or a note (%s).", source, frame.index[end - 1], label)
        rows, end = others, end - 1
    return frame.iloc[:end]
