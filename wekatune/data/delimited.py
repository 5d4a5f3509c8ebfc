"""Reads CSV and its relatives into frames of text."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from wekatune.core.errors import InputError, counted
from wekatune.data.layout import Header, Line
from wekatune.data.table import check_width
from wekatune.data.text import MAX_LINE_BYTES

_SEPARATORS = ",;\t| "
_CELLS_A_CHUNK = 400_000
_SAMPLE_CHARACTERS = 20_000
_END = "\uffff"  # no character of any text: the end of the file


@dataclass(frozen=True)
class Delimited:
    path: Path
    separator: str
    quote: str

    @classmethod
    def of(cls, path: Path, first_lines: list[str], separator: str | None) -> "Delimited":
        import clevercsv  # slow to load, and only these files need it

        separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator or "", separator)
        if separator and (len(separator) != 1 or separator in '"\r\n'):
            raise InputError(f"--separator {separator}: give one character, or the word tab or space.")
        check_width(max((line.count(mark) for line in first_lines[:5] for mark in ",;\t|"), default=0) + 1, path)
        sample = "".join(first_lines)[:_SAMPLE_CHARACTERS].replace("\r\n", "\n").replace("\r", "\n")
        sample = sample.rpartition("\n")[0] or sample
        found = clevercsv.Detector().detect(sample, delimiters=[separator] if separator else list(_SEPARATORS))
        if found is None and not separator:
            raise InputError(f"{path}: more than one character could separate its cells. Pass --separator.")
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        return cls(path, separator or found.delimiter or ",", "'" if found and found.quotechar == "'" else '"')

    def frames(self, lines: Iterator[str], header: Header) -> Iterator[pd.DataFrame]:
        """A chunk at a time, from the file's first line on."""
        number = 1 + sum(1 for _ in islice(lines, header.line))
        while block := list(islice(lines, max(_CELLS_A_CHUNK // len(header.names), 100))):
            if (cells := self._regular(block, header)) is not None:
                numbers, number = np.arange(number, number + len(block)), number + len(block)
            else:
                rows = list(self.rows(chain(block, lines), number, until=number + len(block)))
                *rows, (number, _) = rows
                fitted = {
                    line: self._fitted(line, row, header)
                    for line, row in rows
                    if len(row) > 1 or any(map(str.strip, row))
                }
                columns = list(zip(*fitted.values(), strict=True)) or [()] * len(header.names)
                numbers = np.fromiter(fitted, np.int64)
                cells = pa.table([pa.array(each, pa.string()) for each in columns], header.names)
            yield cells.to_pandas(types_mapper=pd.ArrowDtype).set_axis(pd.Index(numbers, name="line"))

    def _regular(self, block: list[str], header: Header) -> pa.Table | None:
        """Arrow parses a block that is one whole row a line, and is quick. None for any other."""
        text = "".join(block)
        if self.separator != " " and text.count(self.quote) % 2 == 0 and f" {self.quote}" not in text:
            with suppress(pa.ArrowInvalid):
                cells = arrow_csv.read_csv(
                    pa.BufferReader(content := text.encode()),
                    arrow_csv.ReadOptions(column_names=header.names, block_size=len(content) + 1, use_threads=False),
                    arrow_csv.ParseOptions(delimiter=self.separator, quote_char=self.quote, newlines_in_values=True),
                    arrow_csv.ConvertOptions(column_types=dict.fromkeys(header.names, pa.string())),
                )
                return cells if len(cells) == len(block) else None
        return None

    def rows(self, lines: Iterable[str], number: int = 1, until: float = float("inf")) -> Iterator[Line]:
        """Row by row, which copes with padding and line breaks in cells, and can name the line of a fault.

        It ends with the number of the first line that it left unread, and no cells.
        """
        spanned: list[str] = []

        def remembered() -> Iterator[str]:
            for text in chain(lines, [_END]):
                spanned.append(text)
                yield text.strip(" \r\n") + "\n" if self.separator == " " and text != _END else text

        form = {"delimiter": self.separator, "quotechar": self.quote, "skipinitialspace": True}
        with suppress(csv.Error):
            reader = csv.reader(remembered(), **form)  # type: ignore[arg-type]
            while number < until and (row := next(reader)) != [_END]:
                if len(spanned) > 1:  # a line break in a cell, or rows swallowed between two stray quotes
                    next(csv.reader(spanned, **form, strict=True))  # type: ignore[arg-type]
                yield number, row
                number += len(spanned)
                spanned.clear()
            yield number, []
            return
        raise InputError(
            f'{self.path}, line {number}: a quote is opened and never closed. Close it, or write it as "".'
        )

    def _fitted(self, line: int, row: list[str], header: Header) -> list[str]:
        """Separators that only trail a line do no harm. Any other difference in length does."""
        width = len(header.names)
        needed = max((at for at, cell in enumerate(header.cells, start=1) if cell), default=width)
        if len(row) != width and any(map(str.strip, row)) and (len(row) < needed or any(map(str.strip, row[width:]))):
            raise InputError(
                f"{self.path}: line {line} has {counted(len(row), 'cell')}, the header has {width}. "
                "Mend or remove the line; a cell that holds the separator needs double quotes."
            )
        return (row + [""] * width)[:width]
