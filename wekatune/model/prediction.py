"""Labels new rows with a saved model."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from wekatune.core.metrics import predicted_classes
from wekatune.data.reading import read_chunks
from wekatune.data.schema import Losses
from wekatune.data.table import Column, Dialect
from wekatune.model.saved import Model


def predict_rows(
    model: Model, data: Any, dialect: Dialect, *, probabilities: bool, typed: bool = False
) -> Iterator[pd.DataFrame]:
    """The columns that the model does not use, such as identifiers, and then ours. A chunk at a time.

    `typed` gives labels as what the class was in Python, such as whole numbers.
    """
    losses, target = Losses(), model.schema.target
    labels = np.array([*(map(target.typed, target.labels) if typed else target.labels), ""], dtype=object)
    for table in read_chunks(data, dialect, model.schema):
        distribution = model.probabilities(model.schema.encode(table, losses))
        ours = {"predicted": labels[predicted_classes(distribution)].tolist()}  # -1 is unclassified
        if probabilities:
            ours |= {f"probability_{label}": each for label, each in zip(target.labels, distribution.T, strict=True)}
        unused = model.schema.unused(table)
        theirs = {f"{each.name} (input)" if each.name in ours else each.name: _as_given(each) for each in unused}
        yield pd.DataFrame(theirs | ours)
    losses.report(table.source)


def _as_given(column: Column) -> Any:
    return column.texts.to_pylist() if column.declared else column.cells.array
