"""Applies a saved model to a file or a frame."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset
from wekatune.core.errors import InputError
from wekatune.core.notices import log
from wekatune.data.reading import read_chunks, read_table
from wekatune.data.schema import UnreadCells
from wekatune.metrics.predictions import Predictions
from wekatune.model.model import Model
from wekatune.model.reasons import reasons_by_row
from wekatune.options.groups import Dialect

POOR_PROBABILITIES = (
    "This model's probabilities scored no better than giving every row the classes' overall shares, so do not take "
    "them at face value. Tuning with --calibrate mends that."
)
_LABELS_SHOWN = 5


def predict_rows(
    model: Model, data: Any, dialect: Dialect, *, probabilities: bool, reasons: bool = False, typed: bool = False
) -> Iterator[pd.DataFrame]:
    """A chunk at a time: the columns that the model does not use, such as identifiers, and then its answers.

    `typed` gives the labels the type that the class had in Python, such as whole numbers.
    """
    target = model.schema.target
    names = [target.typed(label) for label in target.labels] if typed else list(target.labels)
    name_of_label = np.array([*names, ""], dtype=object)  # an unclassified row's label is -1
    if probabilities and model.metadata.poor_probabilities:
        log.warning(POOR_PROBABILITIES)
    unread = UnreadCells()
    for table in read_chunks(data, dialect, model.schema):
        rows = model.schema.encode(table, unread)
        by_class = model.probabilities(rows)
        labels = model.labels(by_class)
        answers: dict[str, Any] = {"predicted": name_of_label[labels].tolist()}
        if probabilities:
            for label, column in zip(target.labels, by_class.T, strict=True):
                answers[f"probability_{label}"] = column
        if reasons:
            answers["reasons"] = reasons_by_row(model, rows, by_class, labels)
        yield pd.DataFrame(renamed_apart(model.schema.passed_through(table), answers) | answers)
    unread.report(table.source)


def renamed_apart(inputs: Mapping[str, Any], answers: Mapping[str, Any]) -> dict[str, Any]:
    """The user's columns, under names that no column of the answers has."""
    return {f"{name} (input)" if name in answers else name: cells for name, cells in inputs.items()}


@dataclass(frozen=True)
class LabelledRows:
    """A file's rows, with the model's predictions beside their true classes."""

    rows: Dataset
    predictions: Predictions
    labels: tuple[str, ...]
    """The model's classes, then any that only this file has."""


def predict_labelled(model: Model, data: Any, dialect: Dialect) -> LabelledRows:
    table = read_table(data, dialect, model.schema)
    target = model.schema.target
    actual, labels = model.schema.actual_classes(table)
    unseen = ", ".join(labels[len(target.labels) :][:_LABELS_SHOWN])
    if not (actual < len(target.labels)).any():
        known = ", ".join(target.labels[:_LABELS_SHOWN])
        remedy = f"It has {unseen}; spell them alike" if unseen else "Add the true classes, or use `wekatune predict`"
        raise InputError(
            f"{table.source}: no row has one of the model's classes ({known}) in a column named {target.name}. "
            f"{remedy}."
        )
    if unseen:
        log.warning("%s: training never saw the class %s, so those rows are errors.", table.source, unseen)
    rows = model.schema.encode(table)
    return LabelledRows(rows, model.predictions(model.probabilities(rows), actual, rows.weights), labels)
