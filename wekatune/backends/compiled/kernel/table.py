"""The rows that the kernel is given, and how it lays them out for growing trees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, Ints


class FoldArrays(NamedTuple):
    """The rows to train on and the rows to predict. The kernel changes none of these arrays."""

    label_counts: Sequence[int | None]
    """Each column's number of labels, or None if it is numeric."""
    class_column: int
    train_values: Floats
    """By row and column. A nominal value is the index of its label, and a missing value is NaN."""
    train_rows: Ints
    """The rows of `train_values` to train on, in order."""
    weights: Floats
    """The weight of each of `train_rows`."""
    test_values: Floats
    test_rows: Ints

    @property
    def class_count(self) -> int:
        return self.label_counts[self.class_column] or 0

    @property
    def train_classes(self) -> Floats:
        return np.asarray(self.train_values[self.train_rows, self.class_column])


class FoldTable(NamedTuple):
    """A fold as compiled code reads it. The training rows come first, and the test rows after them."""

    values: Floats
    """By attribute and row. The class is not among the attributes."""
    classes: Indices
    """The class of each training row."""
    class_count: int
    arity: Ints
    """Each attribute's number of labels, or 0 if it is numeric."""
    numeric: Ints
    """The numeric attributes. An attribute's position in this list is called its slot."""
    sorted_rows: Indices
    """By slot: the training rows by rising value. Missing values come last."""
    first_bin: Ints
    """Each label of each nominal attribute has a bin in one shared histogram. This is each attribute's first bin."""
    bins: Indices
    """By training row and nominal attribute: the bin of its label. Bin 0 is for missing values."""
    x_ln_x: Floats
    """A lookup table of x ln x, for the whole numbers up to the number of training rows."""


class Sample(NamedTuple):
    """The training rows that one tree is fitted to."""

    rows: Indices
    """They are in the order in which Weka would be given them. A resample repeats some."""
    weights: Floats
    """By training row: the weight of one copy."""
    resampled: bool


def lay_out(fold: FoldArrays) -> FoldTable:
    features = [column for column in range(len(fold.label_counts)) if column != fold.class_column]
    all_rows = np.concatenate([fold.train_values[fold.train_rows], fold.test_values[fold.test_rows]])
    values = np.ascontiguousarray(all_rows.T[features])
    classes = fold.train_classes.astype(np.uint32)
    train_values = values[:, : len(classes)]

    arity = np.array([fold.label_counts[column] or 0 for column in features])
    numeric = np.flatnonzero(arity == 0)
    nominal = np.flatnonzero(arity)
    first_bin = 1 + arity.cumsum() - arity
    bins = np.fmax(train_values[nominal].T + first_bin[nominal], 0)  # `fmax` turns NaN into 0.

    whole_numbers = np.arange(len(classes) + 1.0)
    return FoldTable(
        values=values,
        classes=classes,
        class_count=fold.class_count,
        arity=arity,
        numeric=numeric,
        sorted_rows=np.argsort(train_values[numeric]).astype(np.uint32),
        first_bin=first_bin,
        bins=bins.astype(np.uint32, order="C"),
        x_ln_x=whole_numbers * np.log(np.maximum(whole_numbers, 1)),
    )
