"""Describes datasets as wekatune reads them."""

from collections.abc import Sequence

import numpy as np

from wekatune.core.dataset import Floats
from wekatune.data.schema import Field
from wekatune.data.splits import Split
from wekatune.report.render.blocks import Block, Cell, ReportTable, count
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
    """A table of the datasets' sizes. One dataset alone also gets a table of its columns."""
    facts = [dataset_row(split) for split in splits]
    columns = [name.removesuffix("_rows") for name in facts[0]]
    rows = [[_cell(value) for value in row.values()] for row in facts]
    blocks: list[Block] = [ReportTable("table2", title, columns, rows, notes=notes)]
    if len(splits) == 1:
        blocks.append(_column_table(splits[0]))
    return blocks


def _cell(value: object) -> Cell:
    return count(value) if isinstance(value, int) else str(value)


def _column_table(split: Split) -> ReportTable:
    whole = split.joined()
    rows: list[list[Cell]] = []
    for position, field in enumerate(split.schema.fields[:_COLUMNS_SHOWN]):
        values = whole.column(position)
        known = values[~np.isnan(values)]
        kind = "class" if field is split.schema.target else field.kind
        rows.append([field.name, kind, count(len(values) - len(known)), _describe_values(field, known)])

    hidden = len(split.schema.fields) - _COLUMNS_SHOWN
    notes = [f"{hidden:,} more columns are not shown."] if hidden > 0 else []
    return ReportTable("columns", "Columns", ["column", "kind", "missing", "values"], rows, notes=notes)


def _describe_values(field: Field, known: Floats) -> str:
    """The first labels with their counts, or else the range."""
    if field.kind == "nominal":
        sizes = np.bincount(known.astype(int), minlength=len(field.labels))
        labels = [f"{label} ({size})" for label, size in zip(field.labels, sizes, strict=True)]
        if len(labels) > _LABELS_SHOWN:
            labels = [*labels[:_LABELS_SHOWN], "..."]
        return ", ".join(labels)
    if field.kind == "text" or len(known) == 0:
        return ""
    return f"{field.shown(known.min())} to {field.shown(known.max())}"
