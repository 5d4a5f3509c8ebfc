"""Reads CSV and its relatives into frames of text."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from wekatune.core.errors import InputError, counted
from wekatune.core.text import MAX_LINE_BYTES
from wekatune.data.header import Header, NumberedRow
from wekatune.data.table import check_width

USUAL_SEPARATORS = ",;\t| "
FIRST_LINES = 5
"""The number of lines that a quick look for separators takes in."""

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " "}
_SAMPLE_CHARACTERS = 20_000
_CELLS_PER_CHUNK = 400_000
_MIN_LINES_PER_CHUNK = 100
_END_OF_FILE = "\uffff"
"""A Unicode noncharacter that is parsed as one more line. If a cell swallows it, a quote was never closed."""


@dataclass(frozen=True)
class DelimitedFile:
    """A text file with one character between its cells, and another that may quote them."""

    path: Path
    separator: str
    quote: str

    @classmethod
    def detect(cls, path: Path, first_lines: list[str], separator: str | None) -> Self:
        """Work out the quote character from the first lines, and the separator too unless it is given."""
        import clevercsv  # It is slow to load, and only these files need it.

        if separator:
            separator = _parse_separator(separator)
        _check_apparent_width(path, first_lines)
        candidates = [separator] if separator else list(USUAL_SEPARATORS)
        detected = clevercsv.Detector().detect(_sample_text(first_lines), delimiters=candidates)
        if not separator:
            if detected is None:
                raise InputError(f"{path}: more than one character could separate its cells. Pass --separator.")
            separator = detected.delimiter or ","  # A file of one column has none.
        has_single_quotes = detected is not None and detected.quotechar == "'"
        quote = "'" if has_single_quotes else '"'

        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        return cls(path, separator, quote)

    def read_frames(self, lines: Iterator[str], header: Header) -> Iterator[pd.DataFrame]:
        """Yield the rows below the header in chunks, indexed by line number. `lines` is the whole file."""
        skipped = sum(1 for _ in islice(lines, header.last_line))
        next_line = skipped + 1
        lines_per_chunk = max(_CELLS_PER_CHUNK // len(header.names), _MIN_LINES_PER_CHUNK)
        while block := list(islice(lines, lines_per_chunk)):
            end_line = next_line + len(block)
            cells = self._parse_with_arrow(block, header)
            if cells is not None:
                yield _to_frame(cells, np.arange(next_line, end_line))
                next_line = end_line
            else:
                # The last row may have a line break in a cell, and so run on into the lines after the block.
                rows, next_line = self.parse_rows(chain(block, lines), next_line, end_line)
                yield self._rows_to_frame(rows, header)

    def parse_rows(self, lines: Iterable[str], first_line: int, end_line: int) -> tuple[list[NumberedRow], int]:
        """Parse the rows that start before `end_line`. Return them, and the number of the first line that is left.

        This is slower than Arrow, but it copes with padding and line breaks in cells, and can name a faulty line.
        """
        lines_of_row: list[str] = []

        def record_lines() -> Iterator[str]:
            for text in lines:
                lines_of_row.append(text)
                if self.separator == " ":  # Spaces around a line would count as empty cells.
                    text = text.strip(" \r\n") + "\n"
                yield text
            lines_of_row.append(_END_OF_FILE)
            yield _END_OF_FILE

        reader = self._csv_reader(record_lines(), strict=False)
        rows = []
        line = first_line
        try:
            while line < end_line:
                cells = next(reader)
                if cells == [_END_OF_FILE]:
                    break
                if len(lines_of_row) > 1:
                    # A cell has a line break, or a stray quote swallowed rows. A strict parse fails on the latter.
                    next(self._csv_reader(lines_of_row, strict=True))
                rows.append(NumberedRow(line, cells))
                line += len(lines_of_row)
                lines_of_row.clear()
        except csv.Error:
            raise InputError(
                f'{self.path}, line {line}: a quote is opened and never closed. Close it, or write it as "".'
            ) from None
        return rows, line

    def _csv_reader(self, lines: Iterable[str], *, strict: bool) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True, strict=strict)

    def _parse_with_arrow(self, block: list[str], header: Header) -> pa.Table | None:
        """Parse a block quickly if each of its lines is one whole row, and return None for any other block."""
        if self.separator == " ":
            return None
        text = "".join(block)
        has_open_quote = text.count(self.quote) % 2 == 1
        if has_open_quote or f" {self.quote}" in text:  # Arrow does not see a quote that follows padding.
            return None

        content = text.encode()
        try:
            cells = arrow_csv.read_csv(
                pa.BufferReader(content),
                arrow_csv.ReadOptions(column_names=header.names, block_size=len(content) + 1, use_threads=False),
                arrow_csv.ParseOptions(delimiter=self.separator, quote_char=self.quote, newlines_in_values=True),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(header.names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        return cells if len(cells) == len(block) else None

    def _rows_to_frame(self, rows: list[NumberedRow], header: Header) -> pd.DataFrame:
        """Make a frame of parsed rows. A blank line is skipped, whereas a line of separators is an empty row."""
        rows = [row for row in rows if len(row.cells) > 1 or _has_content(row.cells)]
        fitted = [self._fit_to_header(row, header) for row in rows]
        columns = zip(*fitted, strict=True) if fitted else [()] * len(header.names)
        cells = pa.table([pa.array(column, pa.string()) for column in columns], header.names)
        return _to_frame(cells, np.array([row.line for row in rows], dtype=np.int64))

    def _fit_to_header(self, row: NumberedRow, header: Header) -> list[str]:
        """Pad or cut a row to the header's width. Only trailing separators, on either line, may make the difference."""
        cells = row.cells
        width = len(header.names)
        if len(cells) == width:
            return cells
        named_width = max((number for number, name in enumerate(header.cells, start=1) if name), default=width)
        is_too_short = len(cells) < named_width and _has_content(cells)
        is_too_long = _has_content(cells[width:])
        if is_too_short or is_too_long:
            raise InputError(
                f"{self.path}: line {row.line} has {counted(len(cells), 'cell')}, the header has {width}. "
                "Mend or remove the line; a cell that holds the separator needs double quotes."
            )
        padding = [""] * (width - len(cells))
        return cells[:width] + padding


def _parse_separator(given: str) -> str:
    separator = _SEPARATOR_WORDS.get(given, given)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--separator {separator}: give one character, or the word tab or space.")
    return separator


def _check_apparent_width(path: Path, lines: list[str]) -> None:
    """Refuse a file with far too many columns before any time is spent on parsing it."""
    counts = [line.count(separator) for line in lines[:FIRST_LINES] for separator in ",;\t|"]
    check_width(max(counts, default=0) + 1, path)


def _sample_text(lines: list[str]) -> str:
    """Return the start of the text, with line feeds as line ends, and cut after a whole line if there is one."""
    sample = "".join(lines)[:_SAMPLE_CHARACTERS]
    sample = sample.replace("\r\n", "\n").replace("\r", "\n")
    whole_lines, _, _ = sample.rpartition("\n")
    return whole_lines or sample


def _has_content(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def _to_frame(cells: pa.Table, line_numbers: Any) -> pd.DataFrame:
    frame = cells.to_pandas(types_mapper=pd.ArrowDtype)
    return frame.set_axis(pd.Index(line_numbers, name="line"))
