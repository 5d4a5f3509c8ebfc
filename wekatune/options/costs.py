"""Reads a cost matrix: from a file, as typed, or as rows of numbers."""

import math
import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from wekatune.core.errors import InputError
from wekatune.core.text import read_text

Costs = Sequence[Sequence[float]]
"""Rows are actual classes and columns predicted ones, both in the order of the labels."""
_REMEDY = 'Give a row for each actual class and a column for each predicted one, as in "0 1; 5 0".'


def cost_matrix(flag: str, given: Any) -> list[list[float]]:
    """Takes Weka's .cost files, CSV without names, text such as `[0 1; 5 0]`, and nested lists."""
    if not isinstance(given, str | PathLike):
        return _square(_numbers(given, "The cost matrix"), "The cost matrix")
    source = f"{flag} {given}"
    if ";" in str(given):
        return _square(_numbers(_cells(str(given)), source), source)
    if not Path(given).is_file():
        raise InputError(f"{flag} '{given}' is neither a file nor a matrix. {_REMEDY}")
    return _square(_rows_in_file(Path(given), source), source)


def _rows_in_file(path: Path, source: str) -> list[list[float]]:
    content = re.sub(r"%.*", "", read_text(path))
    rows = _numbers(_cells(content), source)
    size = len(rows) - 1
    if size >= 2 and rows[0] == [size, size]:  # Weka's files open with the size
        return rows[1:]
    if rows and "," not in content and all(map(_is_entry_of_old_format, rows)):
        raise InputError(
            f"{source}: this is Weka's old cost format, with two classes and a cost on each line. "
            f"{_REMEDY} If it is a matrix, put its size on a first line: 3 3."
        )
    return rows


def _cells(content: str) -> list[list[str]]:
    """Rows stand on lines of their own, or on one line with semicolons between them."""
    lines = [line for line in content.splitlines() if line.strip()]
    if len(lines) == 1:
        lines = lines[0].split(";")
    rows = (re.findall(r'[^\s,;"\[\]]+', line) for line in lines)
    return [row for row in rows if row]


def _numbers(rows: Iterable[Iterable[Any]], source: str) -> list[list[float]]:
    try:
        return [[float(cell) for cell in row] for row in rows]
    except (ValueError, TypeError) as error:
        raise InputError(f"{source}: it holds something other than numbers. {_REMEDY}") from error


def _is_entry_of_old_format(row: list[float]) -> bool:
    """Such a line has the positions of two different classes, and a cost above 0."""
    if len(row) != 3:
        return False
    actual, predicted, cost = row
    are_positions = all(number >= 0 and number.is_integer() for number in (actual, predicted))
    return are_positions and actual != predicted and cost > 0


def _square(rows: list[list[float]], source: str) -> list[list[float]]:
    is_square = len(rows) >= 2 and all(len(row) == len(rows) for row in rows)
    if not is_square or not all(math.isfinite(cost) for row in rows for cost in row):
        raise InputError(f"{source}: not a square of finite numbers. {_REMEDY}")
    return rows


def check_costs_fit(costs: Costs | None, labels: Sequence[str]) -> None:
    if costs and len(costs) != len(labels):
        raise InputError(
            f"The cost matrix has {len(costs)} rows, and there are {len(labels)} classes. "
            f"Give a row and a column for each of: {', '.join(labels)}."
        )


def costs_phrase(costs: Costs) -> str:
    rows = (" ".join(f"{cost:g}" for cost in row) for row in costs)
    return "costs " + "; ".join(rows)
