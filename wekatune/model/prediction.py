"""Labels new rows with a saved model."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from wekatune.core.metrics import predicted_classes
from wekatune.data.reading import read_chunks
from wekatune.data.schema import Unreadable
from wekatune.data.table import Dialect, Table
from wekatune.model.saved import Model

Columns = dict[str, list[object]]


def predict_table(model: Model, table: Table, unreadable: Unreadable | None = None, *, probabilities: bool) -> Columns:
    """The columns that the model does not use, such as identifiers, and then ours."""
    labels = np.array([*model.schema.target.labels, ""], dtype=object)  # -1 is unclassified
    distribution = model.probabilities(model.schema.encode(table, unreadable))
    ours = {"predicted": labels[predicted_classes(distribution)].tolist()}
    if probabilities:
        ours |= {f"probability_{label}": each.tolist() for label, each in zip(labels, distribution.T, strict=False)}
    theirs: Columns = {
        f"{column.name} (input)" if column.name in ours else column.name: list(column.texts())
        for column in model.schema.unused(table)
    }
    return theirs | ours


def predict_file(model: Model, path: Path, dialect: Dialect, *, probabilities: bool) -> Iterator[Columns]:
    """A chunk at a time, so that memory stays flat."""
    unreadable = Unreadable()
    for table in read_chunks(path, replace(dialect, usual_decimal=model.schema.decimal)):
        yield predict_table(model, table, unreadable, probabilities=probabilities)
    unreadable.report(str(path))
