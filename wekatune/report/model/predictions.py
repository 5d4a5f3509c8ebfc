"""What `predict` prints for people."""

from collections.abc import Sequence

from wekatune.report.render.blocks import Cell, ReportTable, number
from wekatune.report.render.formats import Row


def predictions_table(rows: Sequence[Row]) -> ReportTable:
    cells = [[_cell(value) for value in row.values()] for row in rows]
    return ReportTable("predictions", "Predictions", list(rows[0]), cells)


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return number(value)
    return "" if value is None else str(value)
