"""Parses the lines of a CSV file into records, with Arrow. Nothing else cuts such a file into cells."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from wekatune.core.dataset import Ints
from wekatune.core.errors import InputError
from wekatune.core.notices import log
from wekatune.core.text import MAX_LINE_BYTES
from wekatune.data.table import check_width

_END = "\uffff"
"""A Unicode noncharacter that is parsed as one more line. If a cell swallows it, a quote is still open."""
_STAND_IN = "\x1f"
"""Takes the place of a separator outside ASCII, which Arrow does not accept."""
_LINE_END = "\r\n|\r|\n"


class Records(NamedTuple):
    """Records with the same number of cells."""

    cells: pa.Table
    lines: Ints
    """The line on which each starts, counted from 1."""

    @property
    def width(self) -> int:
        return int(self.cells.num_columns)

    def where(self, wanted: Any) -> "Records":
        return self if wanted.all() else Records(self.cells.filter(wanted), self.lines[wanted])


@dataclass
class RecordReader:
    """Reads a file from the top, some lines at a time."""

    path: Path
    separator: str
    quote: str
    lines: Iterator[str]
    next_line: int = 1

    def read(self, line_count: int, usual_width: int = 1) -> list[Records] | None:
        """The records that start in the next lines, by their number of cells, or None at the end of the file.

        A blank line is no record, whereas a line of separators is an empty one. The usual width only saves time.
        """
        block = list(islice(self.lines, line_count))
        if not block:
            return None
        while True:
            text = self._without_padding("".join(block))
            found, spans = self._parse(text, len(block), usual_width)
            if spans.sum() == len(block) + 1 and spans[-1] == 1:
                break
            # The last record has a line break in a cell, and runs on.
            more = list(islice(self.lines, len(block)))
            if not more or (len(text) > MAX_LINE_BYTES and sum(map(len, block[spans[:-1].sum() :])) > MAX_LINE_BYTES):
                raise self._open_quote(spans[:-1].sum())
            block += more

        starts = np.cumsum(spans) - spans
        found = [Records(records.cells, starts[records.lines]) for records in found]
        found = [records.where(records.lines < len(block)) for records in found]
        if (spans > 1).any():
            self._refuse_stray_quotes(found, block, dict(zip(starts.tolist(), spans.tolist(), strict=True)))
        found = [records.where(~_are_blank(records, block)) for records in found]
        first_line = self.next_line
        self.next_line += len(block)
        return [Records(records.cells, records.lines + first_line) for records in found if len(records.lines)]

    def _without_padding(self, text: str) -> str:
        """Arrow sees no quote that follows a space, and takes each of several spaces for a separator."""
        quote = self.quote
        quoted = f"{quote}(?:[^{quote}]++|{quote}{quote})*+{quote}"
        if self.separator == " ":
            return re.sub(rf"(?<![^ \r\n])({quoted})|(?<![^\r\n]) +| +(?![^ \r\n])", r"\1", text)
        if quote in text and f" {quote}" in text:  # the first search is far quicker
            return re.sub(rf"(?<![^{re.escape(self.separator)}\r\n]) *({quoted})", r"\1", text)
        return text

    def _parse(self, text: str, line_count: int, usual_width: int) -> tuple[list[Records], Ints]:
        """The records, with their positions in place of lines, and the number of lines that each one spans."""
        line_end = "" if text.endswith(("\r", "\n")) else "\n"
        usual, others = self._by_arrow(f"{text}{line_end}{_END}\n", usual_width)
        count = len(usual) + len(others)
        found = [Records(usual, np.delete(np.arange(count), [row.number - 1 for row in others]))]
        by_width = defaultdict(list)
        for row in others:
            by_width[row.actual_columns].append(row)
        for width, rows in by_width.items():
            check_width(width, self.path)
            cells, _ = self._by_arrow("".join(f"{row.text}\n" for row in rows), width)
            found.append(Records(cells, np.array([row.number - 1 for row in rows])))

        spans = np.ones(count, dtype=np.int64)
        if count <= line_count:
            for cells, positions in found:
                for column in cells.columns:
                    spans[positions] += np.asarray(pc.count_substring_regex(column, _LINE_END))
        return found, spans

    def _by_arrow(self, text: str, width: int) -> tuple[pa.Table, list[Any]]:
        """The records that have so many cells, and what Arrow says of the others."""
        others = []

        def set_aside(row: Any) -> str:
            others.append(row)
            return "skip"

        separator = self.separator if self.separator.isascii() else _STAND_IN
        content = text.replace(self.separator, separator).encode()
        names = [str(position) for position in range(width)]
        cells = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(column_names=names, block_size=len(content) + 1, use_threads=False),
            csv.ParseOptions(
                delimiter=separator,
                quote_char=self.quote,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        if separator != self.separator:
            cells = pa.table([pc.replace_substring(column, separator, self.separator) for column in cells], names)
        return cells, others

    def _refuse_stray_quotes(self, found: list[Records], block: list[str], span_by_start: dict[int, int]) -> None:
        """A cell with a line break must stand in the file properly quoted. Otherwise a stray quote swallowed rows."""
        for records in found:
            for column in records.cells.columns:
                has_break = np.asarray(pc.match_substring_regex(column, _LINE_END))
                for cell, start in zip(column.filter(has_break).to_pylist(), records.lines[has_break], strict=True):
                    as_written = "".join(block[start : start + span_by_start[start]])
                    if cell.rstrip(" ").replace(self.quote, 2 * self.quote) not in as_written:
                        raise self._open_quote(start)
                    self._warn_if_like_rows(block[start : start + span_by_start[start]], start, records.width)

    def _warn_if_like_rows(self, lines: list[str], start: int, width: int) -> None:
        """Two stray quotes, such as ditto marks, make valid CSV of fewer rows."""
        if width > 1 and all(line.count(self.separator) == width - 1 for line in lines):
            log.warning(
                "%s, line %d: quotes join %d lines that look like rows into one. If they are rows, remove the quotes.",
                self.path,
                self.next_line + start,
                len(lines),
            )

    def _open_quote(self, position: int) -> InputError:
        return InputError(
            f"{self.path}, line {self.next_line + position}: a quote is opened and never closed. "
            f"Close it, or write it as {2 * self.quote}."
        )


def _are_blank(records: Records, block: list[str]) -> Any:
    """Arrow gives an empty line as a record of empty cells, so only the line itself can tell."""
    are_blank = np.array(pc.equal(pc.utf8_trim_whitespace(records.cells.column(0)), ""))
    are_blank[are_blank] = [not block[line].strip(" \r\n") for line in records.lines[are_blank]]
    return are_blank
