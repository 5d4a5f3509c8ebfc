"""Finds columns that give the class away, as one does that is filled in only once the class is known."""

import numpy as np

from wekatune.core.dataset import Dataset, Rows
from wekatune.core.notices import log

_MOST_ROWS = 3000
_FEWEST_ROWS = 30
_FEWEST_CHANGES = 20
"""With fewer changes of class expected by chance, a class of a few rows could stand apart by luck."""
_SUSPICIOUS_SHARE = 0.08
_MOST_WARNINGS = 3


def leaking_columns(dataset: Dataset) -> list[str]:
    """The columns by which the rows can be sorted so that the class hardly ever changes from one row to the next."""
    rows = np.random.default_rng(1).permutation(Rows.of(dataset).labelled().index)[:_MOST_ROWS]
    if dataset.sparse or len(rows) < _FEWEST_ROWS:
        return []
    sample = dataset.take(rows)
    shares = np.bincount(sample.classes.astype(int)) / len(sample)
    changes_by_chance = (1 - shares @ shares) * len(sample)
    if changes_by_chance < _FEWEST_CHANGES:
        return []
    unavoidable = np.count_nonzero(shares) - 1
    leaking = []
    for column in sample.features:
        classes_in_order = sample.classes[np.argsort(sample.column(column), kind="stable")]
        changes = np.count_nonzero(np.diff(classes_in_order))
        if changes - unavoidable <= _SUSPICIOUS_SHARE * changes_by_chance:
            leaking.append(sample.attributes[column].name)
    return leaking


def warn_of_leakage(source: object, dataset: Dataset) -> None:
    for column in leaking_columns(dataset)[:_MOST_WARNINGS]:
        log.warning(
            "%s: %s alone all but gives the class away. If it is known only afterwards, leave it out with --ignore.",
            source,
            column,
        )
