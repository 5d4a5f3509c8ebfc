"""Reads a cost matrix, from a file or as typed."""

import math
import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from wekatune.core.errors import InputError
from wekatune.data.text import read_text

_REMEDY = 'Give a row for each actual class and a column for each predicted one, as in "0 1; 5 0".'


def costs_from(given: str | PathLike[str] | Iterable[Iterable[float]]) -> list[list[float]]:
    return read_costs(str(given)) if isinstance(given, str | PathLike) else _checked(given)


def read_costs(given: str) -> list[list[float]]:
    """Takes Weka's .cost files, CSV without names, and `[0 1; 5 0]`."""
    typed = ";" in given
    if not (typed or Path(given).is_file()):
        raise InputError(f"--cost-matrix '{given}' is neither a file nor a matrix. {_REMEDY}")
    content = given if typed else read_text(Path(given))
    lines = [line for line in re.sub(r"%.*", "", content).splitlines() if line.strip()]
    cells = [re.findall(r'[^\s,;"\[\]]+', line) for line in (lines[0].split(";") if len(lines) == 1 else lines)]
    try:
        rows = [[float(cell) for cell in row] for row in cells if row]
    except ValueError as error:
        raise InputError(f"--cost-matrix {given}: it holds something other than numbers. {_REMEDY}") from error
    if not typed and len(rows) > 2 and rows[0] == [len(rows) - 1] * 2:  # Weka's files open with the size
        rows = rows[1:]
    elif not typed and "," not in "".join(lines) and rows and all(map(_is_old_entry, rows)):
        raise InputError(
            f"--cost-matrix {given}: this is Weka's old cost format, with two classes and a cost on each line. "
            f"{_REMEDY} If it is a matrix, put its size on a first line: 3 3."
        )
    return _checked(rows, f"--cost-matrix {given}")


def _is_old_entry(row: list[float]) -> bool:
    """The positions of two different classes, and a cost above 0."""
    return len(row) == 3 and row[0] != row[1] and row[2] > 0 and all(at >= 0 and at.is_integer() for at in row[:2])


def _checked(given: Iterable[Iterable[float]], source: str = "The cost matrix") -> list[list[float]]:
    rows = [[float(cell) for cell in row] for row in given]
    if len(rows) < 2 or any(len(row) != len(rows) or not all(map(math.isfinite, row)) for row in rows):
        raise InputError(f"{source}: not a square of finite numbers. {_REMEDY}")
    return rows


def check_costs(costs: Sequence[object] | None, labels: Sequence[str]) -> None:
    if costs and len(costs) != len(labels):
        raise InputError(
            f"The cost matrix has {len(costs)} rows, and there are {len(labels)} classes. "
            f"Give a row and a column for each of: {', '.join(labels)}."
        )
