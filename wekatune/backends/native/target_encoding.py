"""Lets trees use a column with many labels, by giving each label the shares of the classes among its rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from wekatune.core.dataset import Dataset, Floats, stacked
from wekatune.predictors.encoding import ClassShares, encode

MANY_LABELS = 25
"""With fewer, each label is an input of its own."""
_FOLDS = 5
_PRIOR_ROWS = 10
"""A label's shares are drawn towards those of all rows, as if it had this many more."""


def encode_for_training(train: Dataset) -> tuple[Any, ClassShares]:
    """The inputs to grow trees on, and the shares to predict with.

    A training row gets the shares of other rows only. Its own class would give itself away in a rare label.
    """
    prior = train.class_weights / train.class_weights.sum()
    shares = _class_shares(train, prior)
    if not shares:
        return encode(train), shares
    fold_of_row = np.random.default_rng(1).permutation(len(train)) % _FOLDS
    by_fold = []
    for fold in range(_FOLDS):
        others = replace(train, weights=train.weights * (fold_of_row != fold))
        by_fold.append(encode(train.take(np.flatnonzero(fold_of_row == fold)), _class_shares(others, prior)))
    original_order = np.argsort(np.argsort(fold_of_row, kind="stable"))
    return stacked(by_fold)[original_order], shares


def _class_shares(dataset: Dataset, prior: Floats) -> ClassShares:
    crowded = [column for column in dataset.features if len(dataset.attributes[column].labels or ()) >= MANY_LABELS]
    return {column: _shares_by_label(dataset, column, prior) for column in crowded}


def _shares_by_label(dataset: Dataset, column: int, prior: Floats) -> Floats:
    labels = dataset.column(column)
    known = ~np.isnan(labels)
    weights = np.tile(_PRIOR_ROWS * prior, (len(dataset.attributes[column].labels or ()), 1))
    np.add.at(weights, (labels[known].astype(int), dataset.classes[known].astype(int)), dataset.weights[known])
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
