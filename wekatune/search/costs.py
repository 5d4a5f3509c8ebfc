"""Reads a cost matrix, from a file or as typed."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

from wekatune.data.text import read_text
from wekatune.errors import InputError

_REMEDY = 'Give a row for each actual class and a column for each predicted one, as in "0 1; 5 0".'


def read_costs(given: str) -> list[list[float]]:
    """Takes Weka's .cost files, CSV without names, and `[0 1; 5 0]`."""
    content = given if ";" in given else read_text(Path(given))
    lines = [line for line in re.sub(r"%.*", "", content).splitlines() if line.strip()]
    cells = [re.findall(r'[^\s,;"\[\]]+', line) for line in (lines[0].split(";") if len(lines) == 1 else lines)]
    try:
        rows = [[float(cell) for cell in row] for row in cells if row]
    except ValueError as error:
        raise InputError(f"--cost-matrix {given}: it holds something other than numbers. {_REMEDY}") from error
    if rows and rows[0] == [len(rows) - 1] * 2:  # Weka's files open with the size
        rows = rows[1:]
    return checked_costs(rows, f"--cost-matrix {given}")


def checked_costs(given: Iterable[Iterable[float]], source: str = "The cost matrix") -> list[list[float]]:
    rows = [[float(cell) for cell in row] for row in given]
    if len(rows) < 2 or any(len(row) != len(rows) or not all(map(math.isfinite, row)) for row in rows):
        raise InputError(f"{source}: not a square of finite numbers. {_REMEDY}")
    return rows
