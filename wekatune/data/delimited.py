"""Reads CSV and its relatives into frames of text."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wekatune.core.errors import InputError, counted
from wekatune.core.text import read_lines
from wekatune.data.header import Header, NumberedRow
from wekatune.data.records import RecordReader, Records
from wekatune.data.resemblance import SAMPLE_ROWS
from wekatune.data.table import check_width
from wekatune.options.groups import Dialect

_USUAL_SEPARATORS = ",;\t| "
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " "}
_FIRST_LINES = 5
_SAMPLE_CHARACTERS = 20_000
_CELLS_PER_CHUNK = 400_000
_MIN_LINES_PER_CHUNK = 100


class DelimitedFile:
    """A text file with one character between its cells, and another that may quote them."""

    def __init__(self, path: Path, encoding: str, dialect: Dialect, training_separator: str | None) -> None:
        self.path = path
        above_header = max((dialect.header_line or 0) - 1, 0)

        def lines() -> Iterator[str]:
            return islice(read_lines(path, encoding), above_header, None)

        first_lines = list(islice(lines(), SAMPLE_ROWS))
        given = dialect.separator or _inherited_separator(training_separator, first_lines)
        self.separator, quote = _detect(path, first_lines, _parse_separator(given) if given else None)
        if quote == "'" and _has_double_quoted_cell(lines(), self.separator):
            quote = '"'
        self._reader = RecordReader(path, self.separator, quote, lines(), next_line=above_header + 1)
        self._first_records = self._reader.read(SAMPLE_ROWS) or []

    @property
    def first_rows(self) -> list[NumberedRow]:
        rows = []
        for cells, lines in self._first_records:
            by_row = zip(*(column.to_pylist() for column in cells.columns), strict=True)
            rows += [NumberedRow(line, list(row)) for line, row in zip(lines.tolist(), by_row, strict=True)]
        return sorted(rows)

    def frames_below(self, header: Header) -> Iterator[pd.DataFrame]:
        """Yield the rows in chunks, indexed by line number."""
        width = len(header.names)
        lines_per_chunk = max(_CELLS_PER_CHUNK // width, _MIN_LINES_PER_CHUNK)
        below = [records.where(records.lines > header.last_line) for records in self._first_records]
        yield self._as_frame(below + (self._reader.read(lines_per_chunk, width) or []), header)
        while (chunk := self._reader.read(lines_per_chunk, width)) is not None:
            yield self._as_frame(chunk, header)

    def _as_frame(self, chunk: list[Records], header: Header) -> pd.DataFrame:
        chunk = [records for records in chunk if len(records.lines)]
        self._refuse_ragged(chunk, header)
        schema = pa.schema(dict.fromkeys(header.names, pa.string()))
        cells = pa.concat_tables([schema.empty_table(), *(_fitted(records, schema) for records in chunk)])
        lines = np.concatenate([np.empty(0, np.int64), *(records.lines for records in chunk)])
        frame = cells.to_pandas(types_mapper=pd.ArrowDtype).set_axis(pd.Index(lines, name="line"))
        return frame if frame.index.is_monotonic_increasing else frame.sort_index()

    def _refuse_ragged(self, chunk: list[Records], header: Header) -> None:
        """Only trailing separators, in the row or in the header, may make their lengths differ."""
        width = len(header.names)
        faults = []
        for records in chunk:
            if header.named_width <= records.width <= width:
                continue
            must_be_empty = records.cells.columns[width:] if records.width > width else records.cells.columns
            for column in must_be_empty:
                is_filled = np.asarray(pc.not_equal(pc.utf8_trim_whitespace(column), ""))
                faults += [(int(line), records.width) for line in records.lines[is_filled][:1]]
        if faults:
            line, count = min(faults)
            raise InputError(
                f"{self.path}: line {line} has {counted(count, 'cell')}, the header has {width}. "
                "Mend or remove the line; a cell that holds the separator needs double quotes."
            )


def _fitted(records: Records, schema: pa.Schema) -> pa.Table:
    """Cut or padded to the header's width."""
    padding = [pa.repeat("", len(records.lines)) for _ in range(len(schema) - records.width)]
    return pa.table(records.cells.columns[: len(schema)] + padding, schema=schema)


def _detect(path: Path, first_lines: list[str], separator: str | None) -> tuple[str, str]:
    """The separator, unless it is given, and the quote."""
    import clevercsv  # It is slow to load, and only these files need it.

    # Far too many columns are refused before any time is spent on them.
    counts = [line.count(candidate) for line in first_lines[:_FIRST_LINES] for candidate in ",;\t|"]
    check_width(max(counts, default=0) + 1, path)
    candidates = [separator] if separator else _candidates(first_lines)
    detected = clevercsv.Detector().detect(_sample_text(first_lines), delimiters=candidates)
    if not separator:
        if detected is None:
            raise InputError(f"{path}: more than one character could separate its cells. Pass --separator.")
        separator = detected.delimiter or ","  # A file of one column has none.
    return separator, "'" if detected is not None and detected.quotechar == "'" else '"'


def _candidates(lines: list[str]) -> list[str]:
    """Where spaces follow another separator in most lines, they only pad the cells."""
    filled = [line for line in lines if line.strip()]
    padded = [line for line in filled if re.search(r"[,;\t|] ", line)]
    return [each for each in _USUAL_SEPARATORS if each != " " or len(padded) <= len(filled) / 2]


def _has_double_quoted_cell(lines: Iterator[str], separator: str) -> bool:
    """One anywhere in the file shows that single quotes are part of their cells."""
    start_of_cell = re.compile(f'(?:^|{re.escape(separator)}) *"')
    return any(start_of_cell.search(line) for line in lines if '"' in line)


def _inherited_separator(training_separator: str | None, first_lines: list[str]) -> str | None:
    """Return the training file's separator if this file has it too, and it is one that detection would not try."""
    if not training_separator or training_separator in _USUAL_SEPARATORS:
        return None
    return training_separator if training_separator in "".join(first_lines[:_FIRST_LINES]) else None


def _parse_separator(given: str) -> str:
    separator = _SEPARATOR_WORDS.get(given, given)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--separator {separator}: give one character, or the word tab or space.")
    return separator


def _sample_text(lines: list[str]) -> str:
    """Return the start of the text, with line feeds as line ends, and cut after a whole line if there is one."""
    sample = "".join(lines)[:_SAMPLE_CHARACTERS]
    sample = sample.replace("\r\n", "\n").replace("\r", "\n")
    whole_lines, _, _ = sample.rpartition("\n")
    return whole_lines or sample
