"""Names the columns that most moved each row's prediction."""

import numpy as np

from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.model.importance import with_column
from wekatune.model.saved import Model

_REASONS = 3
_MOST_COLUMNS = 30


def reasons(model: Model, rows: Dataset, probabilities: Floats, labels: Ints) -> list[str]:
    """Such as `calls=5; plan=pro`: the cells that raise the odds of a row's label most above what typical ones give.

    A model that knows no typical values is asked about a missing one instead.
    """
    fields, note = model.schema.fields, model.note
    columns = rows.features
    if note.importance:
        columns = sorted(columns, key=lambda at: -note.importance.get(fields[at].name, 0))[:_MOST_COLUMNS]
    as_it_is = _log_odds(probabilities, labels)
    pushes = np.zeros((len(rows), len(columns)))
    for position, at in enumerate(columns):
        spread = note.reference.get(fields[at].name)
        stand_ins, counts = np.unique(spread.typical if spread else [np.nan], return_counts=True)
        for value, share in zip(stand_ins, counts / counts.sum(), strict=True):
            instead = _log_odds(model.probabilities(with_column(rows, at, value)), labels)
            pushes[:, position] += share * (as_it_is - instead)
    cells = [rows.column(at) for at in columns]

    def named(row: int, position: int) -> str:
        field = fields[columns[position]]
        return field.name if field.kind == "text" else f"{field.name}={field.shown(cells[position][row])}"

    strongest = np.argsort(-pushes, axis=1, kind="stable")[:, :_REASONS]
    return ["; ".join(named(row, at) for at in top if pushes[row, at] > 1e-6) for row, top in enumerate(strongest)]


def _log_odds(probabilities: Floats, labels: Ints) -> Floats:
    """Odds still differ where probabilities have been rounded to 1."""
    is_label = np.arange(probabilities.shape[1]) == labels[:, None]
    sides = [np.maximum((probabilities * side).sum(axis=1), 1e-300) for side in (is_label, ~is_label)]
    return np.asarray(np.log(sides[0]) - np.log(sides[1]))
