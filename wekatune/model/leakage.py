"""Finds columns that give the class away, as one does that is filled in only once the class is known."""

import numpy as np

from wekatune.core.dataset import Dataset, Floats, Ints, Rows
from wekatune.core.notices import log, with_value

_MOST_ROWS = 3000
_FEWEST_ROWS = 30
_FEWEST_CHANGES = 20
"""With fewer changes of class expected by chance, a class of a few rows could stand apart by luck."""
_FEWEST_MARKED = 10
_SUSPICIOUS_SHARE = 0.08
_MOST_WARNINGS = 3


def warn_of_leakage(source: object, dataset: Dataset) -> None:
    for column, what in list(_leaks(dataset).items())[:_MOST_WARNINGS]:
        log.warning(
            "%s: %s alone all but gives %s away. If it is known only afterwards, leave it out with %s.",
            source,
            column,
            what,
            with_value("--ignore", column),
        )


def _leaks(dataset: Dataset) -> dict[str, str]:
    """By column: what it gives away."""
    rows = np.random.default_rng(1).permutation(Rows.of(dataset).labelled().index)[:_MOST_ROWS]
    if dataset.sparse or len(rows) < _FEWEST_ROWS:
        return {}
    sample = dataset.take(rows)
    classes = sample.classes.astype(int)
    leaks = {}
    for column in sample.features:
        name = sample.attributes[column].name
        cells = sample.column(column)
        if sample.times is not None and np.array_equal(cells, sample.times):
            continue  # the folds already keep a model from using it so
        if _sorts_the_classes(cells, classes):
            leaks[name] = "the class"
        elif (label := _class_that_is_marked(cells, classes)) is not None:
            leaks[name] = f'the class "{sample.labels[label]}"'
    return leaks


def _sorts_the_classes(cells: Floats, classes: Ints) -> bool:
    """Whether, with the rows sorted by these cells, the class hardly ever changes from one row to the next."""
    shares = np.bincount(classes) / len(classes)
    changes_by_chance = (1 - shares @ shares) * len(classes)
    changes = np.count_nonzero(np.diff(classes[np.argsort(cells, kind="stable")]))
    unavoidable = np.count_nonzero(shares) - 1
    return bool(changes_by_chance >= _FEWEST_CHANGES and changes - unavoidable <= _SUSPICIOUS_SHARE * changes_by_chance)


def _class_that_is_marked(cells: Floats, classes: Ints) -> int | None:
    """A class whose rows are just those that are blank, or just those that are not.

    A value that most rows share counts as blank too, like a refund of 0. Any other cut of a column is not tried,
    since a measurement often sets one class of several apart, with nothing amiss.
    """
    blanks = [np.isnan(cells)]
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    if len(values) > 2:
        blanks.append(cells == values[counts.argmax()])
    sizes = np.bincount(classes)
    for is_marked in [*blanks, *np.logical_not(blanks)]:
        hits = np.bincount(classes[is_marked], minlength=len(sizes))
        exceptions = (sizes - hits) + (is_marked.sum() - hits)
        evidence = np.minimum(sizes, len(classes) - sizes)
        [marked] = np.nonzero((evidence >= _FEWEST_MARKED) & (exceptions <= _SUSPICIOUS_SHARE * evidence))
        if len(marked):
            return int(marked[0])
    return None
