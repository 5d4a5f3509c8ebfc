"""A task's rows, laid out for the kernel, and the sample of them that one tree is fitted to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wekatune.core.dataset import Floats, Ints, Rows

RowNumbers = NDArray[np.uint32]  # unsigned, so that indexing need not allow for negative numbers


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
    order: RowNumbers
    """For each numeric attribute, the training rows by rising value. Missing values come last."""
    x_ln_x: Floats
    """For the whole numbers up to the number of training rows."""


class Sample(NamedTuple):
    rows: RowNumbers
    """In the order in which Weka would be given them. A resample repeats some."""
    weights: Floats
    """By training row: the weight of one copy."""
    resampled: bool


def table_of(train: Rows, test: Rows) -> Table:
    dataset = train.dataset
    features = dataset.features
    both = np.concatenate([dataset.values[train.index], test.dataset.values[test.index]])
    values = np.ascontiguousarray(both.T[features])
    arity = np.array([len(dataset.attributes[at].labels or ()) for at in features])
    numeric = np.flatnonzero(arity == 0)
    order = np.argsort(values[numeric, : len(train)]).astype(np.uint32, order="C")
    whole = np.arange(len(train) + 1.0)
    x_ln_x = whole * np.log(np.maximum(whole, 1))
    return Table(values, train.classes.astype(np.uint32), len(dataset.labels), arity, numeric, order, x_ln_x)
