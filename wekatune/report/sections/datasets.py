"""Describes datasets as wekatune reads them."""

from collections.abc import Sequence

import numpy as np

from wekatune.data.splits import Split
from wekatune.report.render.blocks import Block, Cell, Table, count
from wekatune.report.render.formats import Row

_LABELS_SHOWN = 6
_COLUMNS_SHOWN = 500


def dataset_row(split: Split) -> Row:
    whole = split.joined()
    nominal = sum(whole.attributes[column].labels is not None for column in whole.features)
    return {
        "dataset": split.name,
        "train_rows": len(split.train),
        "test_rows": len(split.actual),
        "features": len(whole.features),
        "numeric": len(whole.features) - nominal,
        "nominal": nominal,
        "classes": len(whole.labels),
        "missing": whole.missing_cells,
    }


def describe(splits: Sequence[Split], title: str, notes: Sequence[str]) -> list[Block]:
    records = [dataset_row(split) for split in splits]
    rows = [[count(cell) if isinstance(cell, int) else str(cell) for cell in record.values()] for record in records]
    columns = [column.removesuffix("_rows") for column in records[0]]
    table = Table("table2", title, columns, rows, notes=notes)
    return [table] if len(splits) > 1 else [table, _columns(splits[0])]


def _columns(split: Split) -> Table:
    rows: list[list[Cell]] = []
    whole = split.joined()
    for at, field in enumerate(split.schema.fields[:_COLUMNS_SHOWN]):
        values = whole.column(at)
        known = values[~np.isnan(values)]
        if field.kind == "nominal":
            sizes = np.bincount(known.astype(int), minlength=len(field.labels))
            found = [f"{label} ({size})" for label, size in zip(field.labels, sizes, strict=True)]
            text = ", ".join(found[:_LABELS_SHOWN]) + (", ..." if found[_LABELS_SHOWN:] else "")
        elif field.kind == "text" or not len(known):
            text = ""
        else:
            text = f"{field.shown(known.min())} to {field.shown(known.max())}"
        kind = "class" if field is split.schema.target else field.kind
        rows.append([field.name, kind, count(len(values) - len(known)), text])
    more = len(split.schema.fields) - _COLUMNS_SHOWN
    return Table(
        "columns",
        "Columns",
        ["column", "kind", "missing", "values"],
        rows,
        notes=[f"{more:,} more columns are not shown."] * (more > 0),
    )
