"""Reads a sheet of an xlsx workbook."""

import datetime
import re
import zipfile
from pathlib import Path
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from wekatune.core.errors import InputError, counted, near_match
from wekatune.core.notices import log
from wekatune.core.text import check_size

MAX_CELLS = 50_000_000
_XML_BLOCK_SIZE = 2**22
_MAX_EXACT_INTEGER = 1e15
"""A spreadsheet keeps 15 digits of a number."""

# In a sheet's XML, <c r="B3"> is a cell, its attribute t is its type, <f> is its formula and <v> is its value.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_FORMULA_WITHOUT_VALUE = re.compile(rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_ERROR_CELL = re.compile(rb'<c r="([A-Z]+\d+)"[^>]*t="e"[^>]*>(?:<f[^<]*(?:</f>)?)?<v>(#[^<]*)</v>')


def read_sheet(path: Path, name: str | None, training_sheet: str | None) -> tuple[str, list[list[Any]]]:
    """Return the name of the sheet that was chosen, and its rows from cell A1 on.

    `name` is the user's --sheet. `training_sheet` is the sheet that the training data came from, if these are new rows.
    """
    try:
        _inspect_workbook(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            name = _choose_sheet(path, book, name, training_sheet)
            sheet = book.get_sheet_by_name(name)
            rows = [[_plain_cell(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    except (CalamineError, zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"{path}: not a readable xlsx workbook ({error}). Save it again, or as CSV.") from error
    _fill_merged_cells(rows, sheet)
    return name, rows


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


def _inspect_workbook(path: Path) -> None:
    """Look through the XML of every sheet before Calamine loads any."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()), "its unpacked size")
        for member in archive.namelist():
            if member.startswith("xl/worksheets/") and member.endswith(".xml"):
                with archive.open(member) as xml:
                    _inspect_sheet(path, xml)


def _inspect_sheet(path: Path, xml: IO[bytes]) -> None:
    """Enforce the limit on cells, and report what Calamine silently reads as empty: errors and uncomputed formulas.

    The limit is on the rectangle around the filled cells, because Calamine holds all of that in memory.
    """
    width = 0
    height = 0
    error_cells = []
    while block := xml.read(_XML_BLOCK_SIZE):
        block_width, block_height = _measure_extent(block)
        width = max(width, block_width)
        height = max(height, block_height)
        if width * height > MAX_CELLS:
            raise InputError(f"{path}: a sheet spans over {MAX_CELLS:,} cells. Clear far cells, or save it as CSV.")

        error_cells += _ERROR_CELL.findall(block)
        if formula := _FORMULA_WITHOUT_VALUE.search(block):
            log.warning(
                "%s: formulas such as that in %s have no values, and are read as empty. Open the file "
                "in a spreadsheet program, recalculate and save it.",
                path,
                formula[1].decode(),
            )

    if error_cells:
        cells = counted(len(error_cells), "cell")
        address, error = error_cells[0]
        log.info(
            "%s: %s taken as missing for an error, such as %s in %s.", path, cells, error.decode(), address.decode()
        )


def _measure_extent(xml: bytes) -> tuple[int, int]:
    """Return the numbers of the last column and the last row that have a filled cell in this piece of XML."""
    addresses = _FILLED_CELL.findall(xml)
    if not addresses:
        return 0, 0
    columns = {letters for letters, _ in addresses}
    _, last_row = addresses[-1]
    return max(map(_column_number, columns)), int(last_row)


def _column_number(letters: bytes) -> int:
    """Convert a column's letters to its number: A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
