"""Reads a sheet of an xlsx workbook."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wekatune.core.errors import InputError, near_match
from wekatune.data.records import Record
from wekatune.data.table import Dialect, number_text
from wekatune.data.text import check_size


def read_records(path: Path, dialect: Dialect) -> Iterator[Record]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()), "its unpacked size")
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # they concern styles
                workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheet = _choose_sheet(path, workbook, dialect.sheet)
            sheet.reset_dimensions()  # some programs record the sheet's size wrongly
            width = 0
            for line, row in enumerate(sheet.iter_rows(values_only=True), start=1):
                width = max(width, len(row))
                yield line, [_text(cell, dialect.decimal or ".") for cell in row] + [""] * (width - len(row))
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise InputError(f"{path}: not a readable xlsx workbook ({error}). Save it again, or as CSV.") from error


def _choose_sheet(path: Path, workbook: Any, name: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in workbook.worksheets}
    if name:
        if name not in sheets:
            raise InputError(f"{path}: --sheet names no sheet: {name}. {near_match(name, sheets)}")
        return sheets[name]
    filled = [
        title
        for title, sheet in sheets.items()
        if sheet.sheet_state == "visible" and any(any(row) for row in sheet.iter_rows(values_only=True))
    ]
    if len(filled) > 1:
        raise InputError(f"{path}: several sheets hold data ({', '.join(filled)}). Name one with --sheet.")
    return sheets[filled[0]] if filled else workbook.worksheets[0]


def _text(cell: object, decimal: str) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()  # as the spreadsheet shows it and exports it
    if isinstance(cell, float):
        # A true number must not pass for thousands, so three decimals get a fourth.
        return re.sub(r"\.\d{3}$", r"\g<0>0", number_text(cell)).replace(".", decimal)
    if isinstance(cell, datetime.date):
        return cell.isoformat().removesuffix("T00:00:00")
    return "" if cell is None else str(cell)
