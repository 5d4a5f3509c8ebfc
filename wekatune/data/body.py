"""Drops the rows below the header that are no data: repeated headers, subtotals, and totals or notes at the end."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wekatune.core.errors import counted
from wekatune.core.notices import log
from wekatune.data.header import Header
from wekatune.data.resemblance import ENOUGH_ROWS, SAMPLE_ROWS, is_unlike_data
from wekatune.data.table import Column

_Positions = np.typing.NDArray[np.intp]

_TOTAL = re.compile(
    r"(?i)((grand|sub) ?)?(totals?( \(.*\))?|sum|summe|gesamt|totale|итого|合计|合計"
    r"|all|count|average|mean|median|sd|std):?"
)
_SUBTOTAL_COLUMNS = 3
"""The labels of subtotals are looked for in this many columns from the left."""
_REMEDY = "--keep-rows keeps such rows."
_MOST_ROWS_OF_A_TITLE = 5
_MIN_ROWS_KEPT = 3
_MIN_COLUMNS_FOR_NOTES = 3
"""In a narrower table, a row with only its first cell filled may well be data."""


def keep_data_rows(
    source: str, frames: Iterable[pd.DataFrame], header: Header, *, keep_empty: bool, keep_all: bool
) -> Iterator[pd.DataFrame]:
    """Yield a file's chunks without the rows that are no data. `keep_empty` keeps empty rows, except at the end.

    `keep_all` is the user's --keep-rows, and keeps every row that is not empty.
    Each chunk is held back until the next with any content arrives, because only the last can have a footer.
    """
    held_back = None
    for frame in frames:
        if not keep_all:
            frame = _drop_subtotals(source, _drop_repeated_headers(source, frame, header))
        empty_rows = _find_empty_rows(frame)
        has_content = len(empty_rows) < len(frame)
        if len(empty_rows) and not keep_empty:
            frame = frame.drop(frame.index[empty_rows])

        if held_back is None:
            held_back = frame
        elif has_content:
            yield held_back
            held_back = frame
        else:
            held_back = pd.concat([held_back, frame])
    if held_back is not None:
        held_back = _drop_empty_end(held_back)
        yield held_back if keep_all else _drop_footer(source, held_back)


def _drop_repeated_headers(source: str, frame: pd.DataFrame, header: Header) -> pd.DataFrame:
    """Where tables stand one below the other, each may have its own title, which goes too."""
    if not header.rows:
        return frame
    dropped: list[int] = []
    for repeat in _find_rows_equal_to(header.rows[0], frame).tolist():
        dropped += [*_title_above(repeat, frame), repeat]
        if _rows_as_texts(frame.iloc[repeat + 1 : repeat + 2]) == header.rows[1:]:
            dropped += range(repeat + 1, repeat + len(header.rows))
    if not dropped:
        return frame
    lines = frame.index[dropped]
    log.warning(
        "%s: line %d and any like it repeat the header or are a title above that. Left out: %s. %s",
        source,
        lines[0],
        counted(len(lines), "line"),
        _REMEDY,
    )
    return frame.drop(lines)


def _title_above(position: int, frame: pd.DataFrame) -> range:
    """The rows just above that have at most one filled cell."""
    above = _rows_as_texts(frame.iloc[max(position - _MOST_ROWS_OF_A_TITLE, 0) : position])
    title = list(takewhile(lambda row: len(row) > 1 and row.count("") >= len(row) - 1, reversed(above)))
    return range(position - len(title), position)


def _drop_subtotals(source: str, frame: pd.DataFrame) -> pd.DataFrame:
    subtotals: set[int] = set()
    for _, cells in frame.iloc[:, :_SUBTOTAL_COLUMNS].items():
        subtotals.update(_find_subtotals(_texts_of(cells)))
    if not subtotals:
        return frame
    lines = frame.index[sorted(subtotals)]
    log.warning("%s: left out %s, from line %d on. %s", source, counted(len(lines), "subtotal"), lines[0], _REMEDY)
    return frame.drop(lines)


def _find_subtotals(texts: Any) -> list[int]:
    """Find the rows of one column that close a run of `EU` with `EU Total`, `Total EU` or `Subtotal`.

    `EU Total` must occur only once, since a label that recurs is more likely the name of something.
    """
    has_the_word = [pc.ends_with(texts, "otal"), pc.ends_with(texts, "OTAL"), pc.starts_with(texts, "Total ")]
    candidates = np.flatnonzero(np.any([np.asarray(found) for found in has_the_word], axis=0)).tolist()
    counts = Counter(texts.take(pa.array(candidates, pa.int64())).to_pylist())
    subtotals = []
    for row in candidates:
        if row == 0:
            continue
        above, label, *below = texts[row - 1 : row + 2].to_pylist()
        names_the_run = label.lower() in (f"{above.lower()} total", f"total {above.lower()}") and counts[label] == 1
        says_subtotal = label.lower() == "subtotal" and above.lower() != "subtotal"
        run_goes_on = below == [above]
        if (names_the_run or says_subtotal) and not run_goes_on:
            subtotals.append(row)
    return subtotals


def _drop_empty_end(frame: pd.DataFrame) -> pd.DataFrame:
    filled_rows = np.setdiff1d(np.arange(len(frame)), _find_empty_rows(frame))
    return frame.iloc[: filled_rows.max(initial=-1) + 1]


def _drop_footer(source: str, frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the totals and notes at the end of a file's last chunk."""
    end = len(frame)
    rows = _rows_as_texts(frame.iloc[max(end - SAMPLE_ROWS, 0) : end])
    while len(rows) > _MIN_ROWS_KEPT:
        row = rows.pop()
        if any(row):
            if not _is_total(row, rows) and not _is_note(row, rows):
                break
            label = row[_first_filled_position(row)]
            line = frame.index[end - 1]
            log.warning("%s: line %d is left out, as a total or a note (%s). %s", source, line, label, _REMEDY)
        end -= 1
    return frame.iloc[:end]


def _is_total(row: list[str], rows_above: list[list[str]]) -> bool:
    """A total starts with a word such as `Total` or `Mean` that is not one of its column's values."""
    position = _first_filled_position(row)
    label = row[position]
    return bool(_TOTAL.fullmatch(label)) and all(other[position] != label for other in rows_above)


def _is_note(row: list[str], rows_above: list[list[str]]) -> bool:
    """A note, such as `Source: survey`, fills only one cell and is unlike that column's values."""
    if len(rows_above) <= ENOUGH_ROWS or len(row) < _MIN_COLUMNS_FOR_NOTES:
        return False
    return row.count("") == len(row) - 1 and not row[-1] and is_unlike_data(row, rows_above)


def _first_filled_position(row: list[str]) -> int:
    return next(position for position, cell in enumerate(row) if cell)


def _find_empty_rows(frame: pd.DataFrame) -> _Positions:
    return _find_rows_equal_to([""] * len(frame.columns), frame)


def _find_rows_equal_to(cells: list[str], frame: pd.DataFrame) -> _Positions:
    """Whatever their case. Usually the first column leaves no row, and the rest are not looked at."""
    rows = np.arange(len(frame))
    for position, cell in enumerate(cells[: len(frame.columns)]):
        if not len(rows):
            break
        texts = _texts_of(frame.iloc[:, position].take(rows))
        rows = rows[np.asarray(pc.equal(pc.utf8_lower(texts), cell.lower()))]
    return rows


def _rows_as_texts(frame: pd.DataFrame) -> list[list[str]]:
    columns = [_texts_of(cells).to_pylist() for _, cells in frame.items()]
    return [list(row) for row in zip(*columns, strict=True)]


def _texts_of(cells: pd.Series) -> Any:
    return Column("", cells).texts
