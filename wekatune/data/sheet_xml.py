"""Looks through an xlsx file before Calamine loads it, for what Calamine would not survive or not tell."""

import zipfile
from functools import cache
from pathlib import Path
from string import digits
from xml.parsers import expat

from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log
from wekatune.core.text import check_size

MAX_CELLS = 50_000_000
_FEWEST_BYTES_A_CELL = 15


def inspect_workbook(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()), "its unpacked size")
        for member in archive.infolist():
            if member.filename.startswith("xl/worksheets/") and member.filename.endswith(".xml"):
                sheet = _Sheet(path, member.file_size)
                with archive.open(member) as xml:
                    sheet.parser.ParseFile(xml)
                sheet.report()


class _Sheet:
    """In a sheet's XML, <c r="B3"> is a cell, its attribute t is its type, <f> is its formula and <v> its value.

    The limit is on the rectangle around the filled cells, because Calamine holds all of that in memory.
    """

    def __init__(self, path: Path, size: int) -> None:
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._on_element
        self._path = path
        self._size = size
        self._cell: dict[str, str] = {}
        self._width = 0
        self._height = 0
        self._errors: list[str] = []
        self._uncomputed: dict[str, None] = {}

    def _on_element(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag[tag.find(":") + 1 :]
        if name == "c":
            self._cell = attributes
            self.parser.CharacterDataHandler = None
        elif name in ("v", "is"):
            self._reach(self._cell.get("r", "A1"))
            if self._cell.get("t") == "e":
                self._errors.append(self._cell.get("r", ""))
            if self._cell.get("r") in self._uncomputed:
                self.parser.CharacterDataHandler = self._on_value_of_formula
        elif name == "f" and self._cell.get("t") != "str":  # a formula may well give an empty text
            self._uncomputed[self._cell.get("r", "")] = None
        elif name == "dimension" and self._size > _FEWEST_BYTES_A_CELL * MAX_CELLS:
            # Programs state it wrongly, but counting the cells of a sheet this large would take minutes.
            self._reach(attributes.get("ref", "A1").rpartition(":")[2])

    def _on_value_of_formula(self, _: str) -> None:
        self._uncomputed.pop(self._cell.get("r", ""), None)

    def _reach(self, address: str) -> None:
        letters = address.rstrip(digits)
        self._width = max(self._width, _column_number(letters))
        self._height = max(self._height, int(address[len(letters) :] or 1))
        if self._width * self._height > MAX_CELLS:
            raise InputError(
                f"{self._path}: a sheet spans over {MAX_CELLS:,} cells. Clear far cells, or save it as CSV."
            )

    def report(self) -> None:
        """Calamine reads both kinds of cell as empty."""
        if self._uncomputed:
            log.warning(
                "%s: formulas such as that in %s have no values, and are read as empty. Open the file "
                "in a spreadsheet program, recalculate and save it.",
                self._path,
                next(iter(self._uncomputed)),
            )
        if self._errors:
            cells = counted(len(self._errors), "cell")
            log.info("%s: %s taken as missing for an error, such as %s.", self._path, cells, self._errors[0])


@cache
def _column_number(letters: str) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
