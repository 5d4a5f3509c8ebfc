"""Reads a sheet of a workbook: xlsx, the older xls, or any other that Calamine knows."""

import datetime
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from wekatune.core.errors import InputError, near_match
from wekatune.data.sheet_xml import inspect_workbook

_MAX_EXACT_INTEGER = 1e15
"""A spreadsheet keeps 15 digits of a number."""


def read_sheet(path: Path, name: str | None, training_sheet: str | None) -> tuple[str, list[list[Any]]]:
    """Return the name of the sheet that was chosen, and its rows from cell A1 on.

    `name` is the user's --sheet. `training_sheet` is the sheet that the training data came from, if these are new rows.
    """
    try:
        if zipfile.is_zipfile(path):
            inspect_workbook(path)
        with _without_rusts_messages(), path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            name = _choose_sheet(path, book, name, training_sheet)
            sheet = book.get_sheet_by_name(name)
            rows = [[_plain_cell(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    except (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, EOFError) as error:
        raise InputError(
            f"{path}: not a readable workbook ({error}). Save it again as xlsx without a password, or as CSV."
        ) from error
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which no module offers to import
            raise
        raise InputError(
            f"{path}: a cell cannot be read ({error}), such as a date far in the future. Correct it, or save as CSV."
        ) from None
    _fill_merged_cells(rows, sheet)
    return name, rows


@contextmanager
def _without_rusts_messages() -> Iterator[None]:
    """A panic in Calamine prints its own backtrace, past Python's streams."""
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


def _choose_sheet(path: Path, book: Any, name: str | None, training_sheet: str | None) -> str:
    """Take the sheet that the user named, else the one that training used, else the only visible one with data."""
    if name:
        if name not in book.sheet_names:
            raise InputError(f"{path}: --sheet names no sheet: {name}. {near_match(name, book.sheet_names)}")
        return name
    if training_sheet and training_sheet in book.sheet_names:
        return training_sheet

    candidates = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    if len(candidates) > 1:
        candidates = [candidate for candidate in candidates if book.get_sheet_by_name(candidate).height]
    if len(candidates) > 1:
        raise InputError(f"{path}: several sheets hold data ({', '.join(candidates)}). Name one with --sheet.")
    return str(candidates[0] if candidates else book.sheet_names[0])


def _plain_cell(cell: Any) -> Any:
    """Convert a cell to a text or a number, much as a spreadsheet exports it. A duration becomes milliseconds."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, datetime.timedelta):
        cell /= datetime.timedelta(milliseconds=1)
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _MAX_EXACT_INTEGER:
        return int(cell)
    return cell


def _fill_merged_cells(rows: list[list[Any]], sheet: Any) -> None:
    """Copy each merged cell down into all its rows. It is not copied across, since that is a title or a heading."""
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        columns = slice(left, right + 1)
        for row in rows[top + 1 : bottom + 1]:
            row[columns] = rows[top][columns]
