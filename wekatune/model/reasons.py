"""Names the cells that most moved each row's prediction."""

import numpy as np

from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.data.schema import Field
from wekatune.model.model import Model

_MOST_REASONS = 3
_MOST_COLUMNS = 30
_NO_EFFECT = 1e-6
_CELLS_A_BLOCK = 200_000
"""The rows are copied for each column and value, which is far quicker while they fit into the processor's cache."""
_FEWEST_ROWS_A_BLOCK = 500


def reasons_by_row(model: Model, rows: Dataset, probabilities: Floats, labels: Ints) -> list[str]:
    """Texts such as `calls=5; plan=pro`: the cells that raise the odds of a row's label most above typical values."""
    step = max(_CELLS_A_BLOCK // len(rows.attributes), _FEWEST_ROWS_A_BLOCK)
    reasons = []
    for block in np.array_split(np.arange(len(rows)), len(rows) // step + 1):
        reasons += _reasons_of_block(model, rows.take(block), probabilities[block], labels[block])
    return reasons


def _reasons_of_block(model: Model, rows: Dataset, probabilities: Floats, labels: Ints) -> list[str]:
    fields = model.schema.fields
    importance = model.metadata.importance
    columns = rows.features
    if importance:
        columns = sorted(columns, key=lambda column: -importance.get(fields[column].name, 0))[:_MOST_COLUMNS]
    log_odds = _log_odds(probabilities, labels)
    effects = np.column_stack([_effect_of_cells(model, rows, column, labels, log_odds) for column in columns])
    cells = [rows.column(column) for column in columns]

    reasons = []
    for row, strongest in enumerate(np.argsort(-effects, axis=1, kind="stable")[:, :_MOST_REASONS]):
        raising = [index for index in strongest if effects[row, index] > _NO_EFFECT]
        reasons.append("; ".join(_name_cell(fields[columns[index]], cells[index][row]) for index in raising))
    return reasons


def _effect_of_cells(model: Model, rows: Dataset, column: int, labels: Ints, log_odds: Floats) -> Floats:
    """How far each row's log odds lie above their mean with typical values in this column.

    A model that knows no typical values is asked about a missing value instead.
    """
    histogram = model.metadata.histograms.get(model.schema.fields[column].name)
    values, counts = np.unique(histogram.typical if histogram else [np.nan], return_counts=True)
    effect = np.zeros(len(rows))
    for value, share in zip(values, counts / counts.sum(), strict=True):
        with_value = model.probabilities(rows.with_column(column, value))
        effect += share * (log_odds - _log_odds(with_value, labels))
    return effect


def _name_cell(field: Field, value: float) -> str:
    return field.name if field.kind == "text" else f"{field.name}={field.shown(value)}"


def _log_odds(probabilities: Floats, labels: Ints) -> Floats:
    """The other classes are summed, not taken from 1, so that odds still differ where a probability rounds to 1."""
    is_label = np.arange(probabilities.shape[1]) == labels[:, None]
    of_label = np.maximum((probabilities * is_label).sum(axis=1), 1e-300)
    of_others = np.maximum((probabilities * ~is_label).sum(axis=1), 1e-300)
    return np.asarray(np.log(of_label) - np.log(of_others))
