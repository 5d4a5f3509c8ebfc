"""Sparse tables, whose memory follows their filled cells all the way to Weka."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wekatune.backends.weka.arff import Declared
from wekatune.core.dataset import Attribute, Floats, Ints
from wekatune.data.table import Column, Table


@dataclass(frozen=True)
class Filled:
    """The cells of a column that are not 0."""

    rows: Ints
    values: Floats
    length: int


def dense(column: Floats | Filled) -> Floats:
    if not isinstance(column, Filled):
        return column
    values = np.zeros(column.length)
    values[column.rows] = column.values
    return values


def matrix_of(columns: Iterable[Floats | Filled], rows: int) -> Any:
    from scipy.sparse import csc_array

    filled = [c if isinstance(c, Filled) else Filled(np.flatnonzero(c), c[c != 0], rows) for c in columns]
    starts = np.cumsum([0, *(len(each.rows) for each in filled)])
    cells = np.concatenate([each.values for each in filled]), np.concatenate([each.rows for each in filled]), starts
    return csc_array(cells, shape=(rows, len(filled))).tocsr()


class SparseColumn(Column):
    def __init__(self, declared: Declared, filled: Filled) -> None:
        self.name, self.declared, self.filled = declared.name, declared, filled

    # Made for each use, since all columns together would not fit in memory.
    cells = property(lambda self: pd.Series(self.values))
    values = property(lambda self: dense(self.filled))
    distinct = property(vars(Column)["distinct"].func)

    def stands_for(self, attribute: Attribute) -> bool:
        """Whether its numbers are the attribute's as they are."""
        assert self.declared is not None
        return not attribute.is_text and self.declared.labels == (attribute.labels or ())


@dataclass(eq=False)
class SparseTable(Table):
    """Its frame has only the columns that are not in the matrix, such as texts."""

    matrix: Any = None
    order: Sequence[Declared] = ()
    """The matrix's columns."""

    @cached_property
    def columns(self) -> list[Column]:
        cells, others = self.matrix.tocsc(), {column.name: column for column in super().columns}
        spans = map(slice, cells.indptr, cells.indptr[1:])
        found = [
            others.pop(each.name)
            if each.name in others
            else SparseColumn(each, Filled(cells.indices[span], cells.data[span], len(self)))
            for each, span in zip(self.order, spans, strict=True)
        ]
        return [*found, *others.values()]
