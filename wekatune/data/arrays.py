"""The arguments of scikit-learn's `fit` and `predict` as a table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from wekatune.core.dataset import Declaration, Floats, as_sparse
from wekatune.core.errors import InputError
from wekatune.data.sparse import SparseTable
from wekatune.data.table import Table
from wekatune.options.groups import Dialect

SOURCE = "X"
"""What messages call the rows."""


def table_of_array(X: Any, names: Sequence[str], dialect: Dialect) -> Table:
    """A column that holds only numbers is numeric, whatever it looks like. Any other is read as in a file."""
    if issparse(X):
        matrix = as_sparse(X).copy()
        matrix.sum_duplicates()
        no_columns = pd.DataFrame(index=range(X.shape[0]))
        order = [Declaration(name, "numeric") for name in names]
        return SparseTable(SOURCE, no_columns, dialect, matrix=matrix, order=order)
    frame = pd.DataFrame({name: _numbers_if_possible(column) for name, column in zip(names, X.T, strict=True)})
    declared = {name: Declaration(name, "numeric") for name in frame.select_dtypes(float)}
    return Table(SOURCE, frame, dialect, declared=declared)


def _numbers_if_possible(column: NDArray[Any]) -> NDArray[Any]:
    try:
        return column.astype(np.float64)
    except ValueError:
        return column


def with_target(table: Table, y: Any, sample_weight: ArrayLike | None) -> tuple[Table, NDArray[Any], str]:
    """The table with y as its last column, y's sorted classes, and that column's name."""
    name = _target_name(table, y)
    y = _checked_target(y)
    weights = np.ones(len(table)) if sample_weight is None else _checked_weights(sample_weight)
    check_consistent_length(table.frame, y, weights)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError("y has only one class, so there is nothing to learn. Add rows of another class.")
    target = pd.Categorical.from_codes(codes, [str(label) for label in classes])
    frame = table.frame.copy(deep=False)
    frame[name] = target
    return replace(table, frame=frame, weights=weights), classes, name


def _target_name(table: Table, y: Any) -> str:
    """A series keeps its name, so that the saved model finds its class in the file that the rows came from."""
    name = getattr(y, "name", None)
    if not isinstance(name, str) or not name.strip():
        name = "class"
    while table.find(name):
        name += "_"
    return name


def _checked_target(y: Any) -> NDArray[Any]:
    if y is None:
        raise InputError("WekaTuneClassifier requires y to be passed, but the target y is None.")
    target = np.asarray(column_or_1d(y, warn=True))
    has_infinity = target.dtype.kind == "f" and np.isinf(target).any()
    if pd.isna(target).any() or has_infinity:
        raise InputError("y contains NaN or infinity. Leave out the rows that have no class.")
    check_classification_targets(target)
    return target


def _checked_weights(sample_weight: ArrayLike) -> Floats:
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True)
    if weights.ndim != 1 or not weights.any():
        raise InputError("sample_weight needs one weight a row, and not all zero.")
    if weights.mean() < 1:  # Weka takes a weight for a count of rows, so that weights of 1/n would make one row
        weights = weights / weights.mean()
    return np.asarray(weights)


def group_numbers(groups: ArrayLike, rows: int) -> NDArray[np.int64]:
    check_consistent_length(range(rows), groups)
    numbers, _ = pd.factorize(column_or_1d(groups), use_na_sentinel=False)
    return np.asarray(numbers)
