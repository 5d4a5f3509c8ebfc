"""A dataset's features as a matrix of numbers, in the order that Weka's filters give them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wekatune.core.dataset import Attribute, Dataset, Floats, as_sparse

ClassShares = Mapping[int, Floats]
"""For some nominal columns, by position: a row for each label, with the share of each class among its rows."""

_MOST_DENSE_INDICATORS = 300


def width(attribute: Attribute) -> int:
    """How many inputs stand for it. As in Weka's NominalToBinary, one is enough for two labels."""
    labels = len(attribute.labels or ())
    return labels if labels > 2 else 1


def encode(dataset: Dataset, shares: ClassShares | None = None) -> Any:
    """Numbers stay as they are. A label becomes its class shares if it has any, and otherwise a 1 among 0s.

    A missing label is missing in each of its inputs. The result is a SciPy matrix if most of it would be 0.
    """
    shares = shares or {}
    widths = {column: width(dataset.attributes[column]) for column in dataset.features}
    indicators = sum(count for column, count in widths.items() if count > 1 and column not in shares)
    as_matrix = dataset.sparse or indicators > _MOST_DENSE_INDICATORS

    blocks = []
    start = 0
    expanded = [column for column, count in widths.items() if count > 1 or column in shares]
    for column in sorted([*expanded, dataset.class_index]):
        blocks.append(dataset.values[:, start:column])  # those before it stay as they are
        start = column + 1
        if column in shares:
            blocks.append(look_up(dataset.column(column), shares[column]))
        elif column != dataset.class_index:
            blocks.append(_indicators(dataset.column(column), widths[column], as_matrix=as_matrix))
    blocks.append(dataset.values[:, start:])

    if not as_matrix:
        return np.ascontiguousarray(np.hstack(blocks))
    from scipy.sparse import hstack

    return hstack([as_sparse(block) for block in blocks], format="csr")


def look_up(labels: Floats, table: Floats) -> Floats:
    """Each label's row of the table, or a row of NaN for a missing one."""
    with_missing = np.vstack([table, np.full(table.shape[1], np.nan)])
    return np.asarray(with_missing[np.nan_to_num(labels, nan=len(table)).astype(int)])


def _indicators(labels: Floats, count: int, *, as_matrix: bool) -> Any:
    if not as_matrix:
        return look_up(labels, np.eye(count))
    from scipy.sparse import eye_array, vstack

    with_missing = vstack([eye_array(count), as_sparse(np.full((1, count), np.nan))], format="csr")
    return with_missing[np.nan_to_num(labels, nan=count).astype(int)]


def softmax(scores: Floats) -> Floats:
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=1, keepdims=True))
