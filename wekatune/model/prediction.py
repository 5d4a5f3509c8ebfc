"""Applies a saved model to a file or a frame of labelled rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekatune.core.dataset import Dataset
from wekatune.core.errors import InputError
from wekatune.core.notices import log
from wekatune.data.reading import read_table
from wekatune.data.structure import group_codes, with_missing_apart
from wekatune.data.table import Table
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.uncertainty import effective_rows
from wekatune.model.model import Model
from wekatune.model.subgroups import Breakdown, ScoredRows, breakdown
from wekatune.options.groups import Dialect

POOR_PROBABILITIES = (
    "This model's probabilities scored no better than giving every row the classes' overall shares, so do not take "
    "them at face value. Tuning with --calibrate mends that."
)
_LABELS_SHOWN = 5


def with_groups(rows: Dataset, table: Table, model: Model) -> Dataset:
    """If the model's training rows had groups, and this table has their column too."""
    column = table.find(model.metadata.structure.group) if model.metadata.structure.group else None
    return replace(rows, groups=with_missing_apart(group_codes(column))) if column else rows


@dataclass(frozen=True)
class LabelledRows:
    """A file's rows, with the model's predictions beside their true classes."""

    rows: Dataset
    predictions: Predictions
    labels: tuple[str, ...]
    """The model's classes, then any that only this file has."""
    training_share: float
    """Of the rows that the model was fitted on."""
    independent_rows: float
    table: Table

    def breakdown(self, model: Model, by: str) -> Breakdown:
        column = self.table.require(by, "--by")
        actual, _ = model.schema.actual_classes(self.table)
        labelled = np.flatnonzero(~np.isnan(actual))
        unseen_groups = model.metadata.rows_a_group if self.rows.groups is None else 1
        scored = ScoredRows(self.rows.take(labelled), self.predictions, model.schema, unseen_groups)
        return breakdown(scored, column.name, column.texts.to_numpy(zero_copy_only=False)[labelled], model.metric)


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
    rows = with_groups(model.schema.encode(table), table, model)
    training_rows = model.metadata.training_rows
    training_share = training_rows.share_in(rows) if training_rows else 0.0
    predictions = model.predictions(model.probabilities(rows), actual, rows.weights)
    if rows.groups is None:  # they are taken to have groups as large as training's
        independent_rows = max(effective_rows(predictions) / model.metadata.rows_a_group, 1)
    else:
        independent_rows = effective_rows(predictions, rows.groups[~np.isnan(actual)])
    return LabelledRows(rows, predictions, labels, training_share, independent_rows, table)


def about_training_rows(model: Model, share: float) -> str:
    which = "These are" if share == 1 else f"{share:.0%} of these are"
    text = f"{which} the model's training rows, so any figure from them flatters it."
    estimate = model.metadata.estimate
    if estimate is None:
        return f"{text} Give it rows that it has not seen."
    return (
        f"{text} The honest estimate, from rows that were held out, is {estimate.error:.1%} wrong "
        f"(95% interval {estimate.low:.1%} to {estimate.high:.1%})."
    )
