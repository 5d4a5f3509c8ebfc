"""Labels new rows with a saved model, or scores it on labelled ones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset
from wekatune.core.errors import InputError
from wekatune.core.metrics import Predictions
from wekatune.core.notices import log
from wekatune.data.reading import read_chunks, read_table
from wekatune.data.schema import Losses
from wekatune.data.table import Dialect
from wekatune.model import reasons as reasoning
from wekatune.model.saved import Model

POOR_PROBABILITIES = (
    "This model's probabilities scored no better than giving every row the classes' overall shares, so do not take "
    "them at face value. Tuning with --calibrate mends that."
)


def predict_rows(
    model: Model, data: Any, dialect: Dialect, *, probabilities: bool, reasons: bool = False, typed: bool = False
) -> Iterator[pd.DataFrame]:
    """The columns that the model does not use, such as identifiers, and then ours. A chunk at a time.

    `typed` gives labels as what the class was in Python, such as whole numbers.
    """
    losses, target = Losses(), model.schema.target
    names = np.array([*(map(target.typed, target.labels) if typed else target.labels), ""], dtype=object)
    if probabilities and model.note.poor_probabilities:
        log.warning(POOR_PROBABILITIES)
    for table in read_chunks(data, dialect, model.schema):
        rows = model.schema.encode(table, losses)
        distribution = model.probabilities(rows)
        labels = model.labels(distribution)
        ours = {"predicted": names[labels].tolist()}  # -1 is unclassified
        if probabilities:
            ours |= {f"probability_{label}": each for label, each in zip(target.labels, distribution.T, strict=True)}
        if reasons:
            ours["reasons"] = reasoning.reasons(model, rows, distribution, labels)
        yield pd.DataFrame(beside(ours, model.schema.passed_through(table)) | ours)
    losses.report(table.source)


def beside(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
    """The user's columns, under names that none of ours has."""
    return {f"{name} (input)" if name in ours else name: cells for name, cells in theirs.items()}


@dataclass(frozen=True)
class Labelled:
    """A file's rows, with their true classes."""

    rows: Dataset
    predictions: Predictions
    labels: tuple[str, ...]


def predict_labelled(model: Model, data: Any, dialect: Dialect) -> Labelled:
    table, target = read_table(data, dialect, model.schema), model.schema.target
    actual, labels = model.schema.actual_classes(table)
    if not (actual < len(target.labels)).any():
        others = ", ".join(labels[len(target.labels) :][:5])
        remedy = f"It has {others}; spell them alike" if others else "Add the true classes, or use `wekatune predict`"
        raise InputError(
            f"{table.source}: no row has one of the model's classes ({', '.join(target.labels[:5])}) in a column "
            f"named {target.name}. {remedy}."
        )
    if unseen := labels[len(target.labels) :]:
        log.warning(
            "%s: training never saw the class %s, so those rows are errors.", table.source, ", ".join(unseen[:5])
        )
    rows = model.schema.encode(table)
    return Labelled(rows, model.predictions(model.probabilities(rows), actual, rows.weights), labels)
