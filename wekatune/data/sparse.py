"""Sparse tables, which store only their non-zero cells all the way to Weka."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wekatune.core.dataset import Attribute, Declaration, Floats, Ints
from wekatune.data.table import Column, DistinctTexts, Table


@dataclass(frozen=True)
class SparseVector:
    """The non-zero values of one column, and the rows that they are in."""

    rows: Ints
    values: Floats
    length: int


def to_dense(column: Floats | SparseVector) -> Floats:
    if not isinstance(column, SparseVector):
        return column
    values = np.zeros(column.length)
    values[column.rows] = column.values
    return values


def _to_sparse(column: Floats | SparseVector) -> SparseVector:
    if isinstance(column, SparseVector):
        return column
    rows = np.flatnonzero(column)
    return SparseVector(rows, column[rows], len(column))


def stack_sparse_columns(columns: Iterable[Floats | SparseVector], row_count: int) -> Any:
    """Put columns side by side in a CSR matrix. Each dense one is made sparse before the next is asked for."""
    from scipy.sparse import csc_array

    vectors = [_to_sparse(column) for column in columns]
    values = np.concatenate([vector.values for vector in vectors])
    rows = np.concatenate([vector.rows for vector in vectors])
    sizes = [len(vector.rows) for vector in vectors]
    column_starts = np.cumsum([0, *sizes])
    return csc_array((values, rows, column_starts), shape=(row_count, len(vectors))).tocsr()


class SparseColumn(Column):
    """A column of a sparse matrix. Its dense views are not cached, as those of all columns would not fit in memory."""

    declared: Declaration

    def __init__(self, declared: Declaration, vector: SparseVector) -> None:
        self.name = declared.name
        self.declared = declared
        self.vector = vector

    @property
    def cells(self) -> pd.Series:
        return pd.Series(self.values)

    @property
    def values(self) -> Floats:
        return to_dense(self.vector)

    @property
    def distinct(self) -> DistinctTexts:
        return self._factorise()

    def is_encoded_as(self, attribute: Attribute) -> bool:
        """Tell whether the stored numbers already are the attribute's values, and so need no conversion."""
        labels = attribute.labels or ()
        return not attribute.is_text and self.declared.labels == labels


@dataclass(eq=False)
class SparseTable(Table):
    """A table whose cells are in a sparse matrix. The frame holds only what a matrix cannot, such as texts."""

    matrix: Any = None
    order: Sequence[Declaration] = ()
    """The declarations of the matrix's columns, in order."""

    @cached_property
    def columns(self) -> list[Column]:
        """The matrix's columns, then the frame's. A frame's column takes the place of a matrix's of the same name."""
        matrix = self.matrix.tocsc()
        frame_columns = {column.name: column for column in super().columns}
        spans = map(slice, matrix.indptr, matrix.indptr[1:])
        columns = []
        for declaration, span in zip(self.order, spans, strict=True):
            if declaration.name in frame_columns:
                columns.append(frame_columns.pop(declaration.name))
            else:
                vector = SparseVector(matrix.indices[span], matrix.data[span], len(self))
                columns.append(SparseColumn(declaration, vector))
        return [*columns, *frame_columns.values()]
