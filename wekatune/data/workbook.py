"""Reads a sheet of an xlsx workbook."""

import datetime
import re
import zipfile
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from wekatune.core.errors import InputError, counted, near_match
from wekatune.core.notices import log
from wekatune.data.text import check_size

MAX_CELLS = 50_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_FORMULA_WITHOUT_VALUE = re.compile(rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_ERROR_CELL = re.compile(rb'<c r="([A-Z]+\d+)"[^>]*t="e"[^>]*>(?:<f[^<]*(?:</f>)?)?<v>(#[^<]*)</v>')


def read_rows(path: Path, name: str | None, earlier: str | None) -> tuple[str, list[list[Any]]]:
    """A sheet's name, and its cells from A1 on. `earlier` is the sheet that training took."""
    try:
        _survey(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            name = _choose_sheet(path, book, name or (earlier if earlier in book.sheet_names else None))
            sheet = book.get_sheet_by_name(name)
            rows = [[_plain(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    except (CalamineError, zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"{path}: not a readable xlsx workbook ({error}). Save it again, or as CSV.") from error
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if bottom > top:  # a merged cell holds for all its rows. Across columns, it is a title or a heading
            for row in rows[top + 1 : bottom + 1]:
                row[left : right + 1] = rows[top][left : right + 1]
    return name, rows


def _survey(path: Path) -> None:
    """Enforces the limits, since a sheet is held as a rectangle, and finds formulas that have no value."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()), "its unpacked size")
        for member in (
            name for name in archive.namelist() if name.startswith("xl/worksheets/") and name.endswith(".xml")
        ):
            width, height, errors = 0, 0, []
            with archive.open(member) as sheet:
                while block := sheet.read(2**22):
                    if cells := _FILLED_CELL.findall(block):
                        widest = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
                        width = max(width, sum(26**at * (letter - 64) for at, letter in enumerate(widest[::-1])))
                        height = max(height, int(cells[-1][1]))
                    if width * height > MAX_CELLS:
                        raise InputError(
                            f"{path}: a sheet spans over {MAX_CELLS:,} cells. Clear far cells, or save it as CSV."
                        )
                    errors += _ERROR_CELL.findall(block)
                    if found := _FORMULA_WITHOUT_VALUE.search(block):
                        log.warning(
                            "%s: formulas such as that in %s have no values, and are read as empty. Open the file "
                            "in a spreadsheet program, recalculate and save it.",
                            *(path, found[1].decode()),
                        )
            if errors:
                place, error = (part.decode() for part in errors[0])
                count = counted(len(errors), "cell")
                log.info("%s: %s taken as missing for an error, such as %s in %s.", path, count, error, place)


def _choose_sheet(path: Path, book: Any, name: str | None) -> str:
    if name and name not in book.sheet_names:
        raise InputError(f"{path}: --sheet names no sheet: {name}. {near_match(name, book.sheet_names)}")
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    filled = (
        [name] if name else visible if len(visible) == 1 else [n for n in visible if book.get_sheet_by_name(n).height]
    )
    if len(filled) > 1:
        raise InputError(f"{path}: several sheets hold data ({', '.join(filled)}). Name one with --sheet.")
    return str([*filled, *book.sheet_names][0])


def _plain(cell: Any) -> Any:
    """As the spreadsheet shows it and exports it."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, datetime.timedelta):
        cell /= datetime.timedelta(milliseconds=1)
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
