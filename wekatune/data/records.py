"""Rows of text cells to tables: finds the header among them and checks each row against it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log
from wekatune.data.cells import is_missing, to_number
from wekatune.data.table import CELLS_A_CHUNK, TEXT, Column, Table, check_names, tidy

Record = tuple[int, list[str]]
"""A line number and that line's cells."""

SAMPLE_ROWS = 200


def to_tables(source: str, records: Iterable[Record], header_line: int | None) -> Iterator[Table]:
    filled = (record for record in records if any(map(str.strip, record[1])))
    if header_line:
        filled = (record for record in filled if record[0] >= header_line)
    sample = list(islice(filled, SAMPLE_ROWS))
    if not sample:
        return
    if header_line == 0:
        header, start = [""] * len(sample[0][1]), 0
    else:
        start = 1 + (0 if header_line else _find_header(source, sample))
        header = sample[start - 1][1]
    names = [tidy(cell) or f"column {position}" for position, cell in enumerate(header, start=1)]
    check_names(names, f"{source}, line {sample[max(start - 1, 0)][0]}")
    needed = _filled_width(header) or len(header)
    rows = chain(sample[start:], filled)
    while chunk := list(islice(rows, max(CELLS_A_CHUNK // len(names), 100))):
        cells = [
            row if len(row) == len(names) else _fitted(source, line, row, needed, len(names)) for line, row in chunk
        ]
        matrix = np.array(cells, dtype=TEXT)
        columns = [Column(name, np.strings.strip(matrix[:, at])) for at, name in enumerate(names)]
        yield Table(source, columns, np.ones(len(chunk)), np.array([line for line, _ in chunk]))


def _fitted(source: str, line: int, row: list[str], needed: int, width: int) -> list[str]:
    """Separators that only trail a line do no harm. Any other difference in length does."""
    if len(row) < needed or _filled_width(row) > width:
        raise InputError(
            f"{source}: line {line} has {counted(len(row), 'cell')}, the header has {width}. "
            "Mend or remove the line; a cell that holds the separator needs double quotes."
        )
    return (row + [""] * width)[:width]


def _filled_width(row: list[str]) -> int:
    return max((position for position, cell in enumerate(row, start=1) if cell.strip()), default=0)


def _find_header(source: str, sample: list[Record]) -> int:
    """The first row that spans the table. Narrower ones above it are a title."""
    rows = [row for _, row in sample]
    usual = Counter(map(len, rows)).most_common(1)[0][0]
    used = len({at for row in rows for at, cell in enumerate(row[:usual]) if cell.strip()})
    found = next(
        (at for at, row in enumerate(rows) if len(row) >= used and sum(map(bool, map(str.strip, row))) > used / 2),
        0,
    )
    if _looks_like_data(rows[found], rows[found + 1 :]):
        if found and len(rows[found - 1]) > used / 2:
            return found - 1  # a header of the wrong length, which the first row will expose
        raise InputError(
            f"{source}, line {sample[found][0]}: these look like values, not column names. Add a header, "
            f"or pass --header-line 0 if there is none, or --header-line {sample[found][0]} if this is it."
        )
    if found:
        log.info("%s: the header is line %d; the text above it is left out.", source, sample[found][0])
    return found


def _looks_like_data(row: list[str], below: list[list[str]]) -> bool:
    if not below or (row[:2] == ["0", "1"] and row[:-1] == [str(at) for at in range(len(row) - 1)]):
        return False  # pandas numbers columns that have no names
    others = [other for other in below if other != row]
    verdicts = {
        _belongs(cell.strip(), [other[at].strip() for other in others if at < len(other)])
        for at, cell in enumerate(row)
    }
    return True in verdicts and False not in verdicts


def _belongs(cell: str, column: list[str]) -> bool | None:
    """Whether a cell could be one of the column's values. None where that tells nothing, as among identifiers."""
    if is_missing(cell):
        return None
    if _is_number(cell) or cell in column:
        return True
    return None if len(set(column)) == len(column) > 2 and not any(map(_is_number, column)) else False


def _is_number(cell: str) -> bool:
    return not all(math.isnan(to_number(cell, mark)) for mark in ".,")
