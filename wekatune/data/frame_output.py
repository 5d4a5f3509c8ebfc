"""Writes rows as a workbook or as Parquet, a chunk at a time, so that memory stays flat."""

import datetime
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from wekatune.core.errors import InputError
from wekatune.core.files import replacing

_MOST_SHEET_ROWS = 1_048_576
_MOST_SHEET_COLUMNS = 16_384
_LONGEST_CELL = 32_767
_LARGEST_EXACT = 10**15  # a spreadsheet keeps 15 digits
_WIDEST_COLUMN = 50


def write_parquet(path: Path, frames: Iterable[pd.DataFrame]) -> None:
    from pyarrow.parquet import ParquetWriter

    tables = (pa.Table.from_pandas(_with_one_type_a_column(frame), preserve_index=False) for frame in frames)
    first = next(tables)
    with replacing(path) as file, ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))


def _with_one_type_a_column(frame: pd.DataFrame) -> pd.DataFrame:
    """A sheet's column may mix numbers and texts, and each chunk of a category has labels of its own."""
    loose = [name for name, kind in frame.dtypes.items() if str(kind) in ("object", "category")]
    return frame.astype(dict.fromkeys(loose, "string"))


def write_workbook(path: Path, frames: Iterable[pd.DataFrame], percentages: Iterable[str]) -> None:
    """`percentages` names the columns that are shown as such. A text is never taken for a formula or a link."""
    from xlsxwriter import Workbook

    with replacing(path) as file, Workbook(file, {"constant_memory": True, "remove_timezone": True}) as book:
        sheet = _Sheet(book, path)
        for frame in frames:
            if not sheet.rows:
                sheet.add_header(frame, set(percentages))
            for cells in frame.to_numpy(dtype=object, na_value=None).tolist():
                sheet.add_row(cells)
        sheet.finish()


class _Sheet:
    def __init__(self, book: Any, path: Path) -> None:
        self.rows = 0
        self._book = book
        self._path = path
        self._sheet = book.add_worksheet("predictions")
        self._number_formats: list[Any] = []
        self._day = book.add_format({"num_format": "yyyy-mm-dd"})
        self._moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

    def add_header(self, sample: pd.DataFrame, percentages: set[str]) -> None:
        if len(sample.columns) > _MOST_SHEET_COLUMNS:
            raise self._too_many(f"{_MOST_SHEET_COLUMNS:,} columns")
        bold = self._book.add_format({"bold": True, "bottom": 1})
        percent = self._book.add_format({"num_format": "0.0%"})
        for column, (name, cells) in enumerate(sample.head(100).items()):
            texts = [] if name in percentages else [str(cell) for cell in cells]
            width = max(len(text) for text in [f"{name}   ", *texts])  # with room for the filter's button
            self._sheet.set_column(column, column, min(width + 1, _WIDEST_COLUMN))
            self._sheet.write_string(0, column, name, bold)
            self._number_formats.append(percent if name in percentages else None)
        self._sheet.freeze_panes(1, 0)
        self.rows = 1

    def add_row(self, cells: list[Any]) -> None:
        if self.rows == _MOST_SHEET_ROWS:
            raise self._too_many(f"{_MOST_SHEET_ROWS - 1:,} rows")
        for column, cell in enumerate(cells):
            if cell is not None and cell != "":
                self._write(column, cell)
        self.rows += 1

    def _write(self, column: int, cell: Any) -> None:
        if isinstance(cell, bool):
            self._sheet.write_boolean(self.rows, column, cell)
        elif isinstance(cell, int | float) and abs(cell) < _LARGEST_EXACT:
            self._sheet.write_number(self.rows, column, cell, self._number_formats[column])
        elif isinstance(cell, datetime.date) and cell.year > 1900:
            has_time = isinstance(cell, datetime.datetime) and cell.time() != datetime.time()
            self._sheet.write_datetime(self.rows, column, cell, self._moment if has_time else self._day)
        elif len(str(cell)) > _LONGEST_CELL:
            raise self._too_many(f"{_LONGEST_CELL:,} characters in a cell")
        else:
            self._write_text(column, str(cell))

    def _write_text(self, column: int, text: str) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
            self._sheet.write_rich_string(self.rows, column, text[:1], text[1:2], text[2:])
        else:
            self._sheet.write_string(self.rows, column, text)

    def finish(self) -> None:
        self._sheet.autofilter(0, 0, self.rows - 1, len(self._number_formats) - 1)

    def _too_many(self, limit: str) -> InputError:
        return InputError(f"{self._path}: a sheet holds only {limit}. Write a .csv or a .parquet file.")
