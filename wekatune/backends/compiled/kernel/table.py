"""A task's rows, laid out for the kernel, and the sample of them that one tree is fitted to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wekatune.core.dataset import Floats, Ints, Rows

RowNumbers = NDArray[np.uint32]  # unsigned, so that indexing need not allow for negative numbers
ENTRY = np.dtype([("value", "f8"), ("row", "u4"), ("label", "u2"), ("count", "u2")], align=True)
"""A row in one attribute's order, with all that a scan needs. The count is its weight, where that is whole."""
Entries = NDArray[np.void]
MOST_IN_AN_ENTRY = 2**16 - 1


class Table(NamedTuple):
    """The training rows come first, and the test rows after them."""

    values: Floats
    """By attribute and row, without the class."""
    classes: RowNumbers
    """Of the training rows."""
    class_count: int
    arity: Ints
    """Each attribute's number of labels, or 0 if it is numeric."""
    numeric: Ints
    """The numeric attributes."""
    order: Entries
    """For each numeric attribute, the training rows by rising value. Missing values come last."""
    first_cell: Ints
    """The labels of all nominal attributes are numbered through, from 1. This is each attribute's first number."""
    cells: RowNumbers
    """By training row and nominal attribute: its label's number, or 0 if it is missing."""
    x_ln_x: Floats
    """For the whole numbers up to the number of training rows."""


class Sample(NamedTuple):
    rows: RowNumbers
    """In the order in which Weka would be given them. A resample repeats some."""
    weights: Floats
    """By training row: the weight of one copy."""
    resampled: bool


def table_of(train: Rows, test: Rows) -> Table:
    dataset, classes = train.dataset, train.classes.astype(np.uint32)
    features = dataset.features
    both = np.concatenate([dataset.values[train.index], test.dataset.values[test.index]])
    values = np.ascontiguousarray(both.T[features])
    arity = np.array([len(dataset.attributes[at].labels or ()) for at in features])
    numeric, nominal = np.flatnonzero(arity == 0), np.flatnonzero(arity)

    numbers = values[numeric, : len(train)]
    order, rising = np.empty(numbers.shape, ENTRY), np.argsort(numbers)
    order["value"], order["row"], order["label"] = np.take_along_axis(numbers, rising, 1), rising, classes[rising]

    first_cell = 1 + arity.cumsum() - arity
    cells = np.fmax(values[nominal, : len(train)].T + first_cell[nominal], 0).astype(np.uint32, order="C")

    whole = np.arange(len(train) + 1.0)
    x_ln_x = whole * np.log(np.maximum(whole, 1))
    return Table(values, classes, len(dataset.labels), arity, numeric, order, first_cell, cells, x_ln_x)
