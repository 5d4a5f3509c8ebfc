"""A dataset as Weka sees it, held in NumPy so that it can be hashed, pickled and sliced without Java."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Kind = Literal["numeric", "nominal", "string", "date", "relational"]
_MOST_CELLS_TO_EXPAND = 100_000_000
_CELLS_A_BLOCK = 2**20


def as_sparse(values: Any) -> Any:
    from scipy.sparse import csr_array

    return csr_array(values, dtype=np.float64)


def stacked(parts: Sequence[Any]) -> Any:
    """Arrays or sparse matrices, one below the other."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    from scipy.sparse import vstack

    return vstack([as_sparse(part) for part in parts], format="csr")


def column_of(values: Any, column: int) -> Floats:
    """One column of an array or of a sparse matrix."""
    if isinstance(values, np.ndarray):
        return values[:, column]
    return np.asarray(values[:, [column]].toarray().ravel())


@dataclass(frozen=True)
class Attribute:
    name: str
    labels: tuple[str, ...] | None = None
    """None for a numeric or a text attribute."""
    weight: float = 1.0
    is_text: bool = False


@dataclass(frozen=True)
class Declaration:
    """An attribute as an ARFF header declares it."""

    name: str
    kind: Kind
    labels: tuple[str, ...] = ()
    """A nominal attribute's labels, or the texts that a string attribute's values point to."""
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Dataset:
    """A nominal value is the index of its label, and a missing value is NaN.

    `positive`, `groups`, `times` and `by` steer scoring and resampling. They are never handed to a learner.
    """

    attributes: tuple[Attribute, ...]
    values: Any
    """An array of floats, or a SciPy CSR matrix. A text attribute's cell is 0, or NaN if the text is missing."""
    weights: Floats
    class_index: int
    texts: NDArray[np.object_] | None = None
    """A column for each text attribute."""
    positive: int | None = None
    """The class of interest."""
    groups: Ints | None = None
    """Rows with the same number belong together, and folds never separate them."""
    times: Floats | None = None
    """When each row happened, if models must be tested on later rows than they were fitted on."""
    by: NDArray[np.object_] | None = None
    """Each row's cell in the column that scores are broken down by."""

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @property
    def dense(self) -> Floats:
        """The values as an array, which for sparse data may be far larger than they are."""
        return np.asarray(self.values.toarray() if self.sparse else self.values)

    def with_values(self, values: Floats) -> Self:
        """The dataset with other values. Sparse data stays sparse."""
        return replace(self, values=as_sparse(values) if self.sparse else values)

    def column(self, column: int) -> Floats:
        return column_of(self.values, column)

    def with_column(self, column: int, values: Floats | float) -> Self:
        cells = self.dense.copy()
        cells[:, column] = values
        return self.with_values(cells)

    def cells_by_row(self) -> Iterator[tuple[Ints, Floats]]:
        """Each row's columns and their values. In sparse data, the cells that are 0 are left out."""
        if not self.sparse:
            return zip(repeat(np.arange(len(self.attributes))), self.values)
        spans = map(slice, self.values.indptr, self.values.indptr[1:])
        return ((self.values.indices[span], self.values.data[span]) for span in spans)

    @property
    def text_columns(self) -> list[int]:
        return list(self.texts_by_column)

    @property
    def texts_by_column(self) -> dict[int, NDArray[np.object_]]:
        if self.texts is None:
            return {}
        columns = [column for column, attribute in enumerate(self.attributes) if attribute.is_text]
        return dict(zip(columns, self.texts.T, strict=True))

    @property
    def labels(self) -> tuple[str, ...]:
        return self.attributes[self.class_index].labels or ()

    @cached_property
    def classes(self) -> Floats:
        return self.column(self.class_index)

    @property
    def class_weights(self) -> Floats:
        return Rows.of(self).class_weights

    @property
    def features(self) -> list[int]:
        """The position of every attribute but the class."""
        return [column for column in range(len(self.attributes)) if column != self.class_index]

    @property
    def inputs(self) -> int:
        """How many features a numeric learner sees, which gives each label of a nominal one a column."""
        return sum(len(self.attributes[column].labels or ()) or 1 for column in self.features)

    @property
    def missing_cells(self) -> int:
        """How many of the features' cells are missing."""
        cells = self.values.data if self.sparse else self.values
        return int(np.isnan(cells).sum() - np.isnan(self.classes).sum())

    @property
    def weighted(self) -> bool:
        return bool((self.weights != 1).any())

    def without_weights(self) -> Self:
        return replace(self, weights=np.ones(len(self)))

    @property
    def has_attribute_weights(self) -> bool:
        return any(self.attributes[column].weight != 1 for column in self.features)

    def without_attribute_weights(self) -> Self:
        return replace(self, attributes=tuple(replace(each, weight=1.0) for each in self.attributes))

    @cached_property
    def digest(self) -> str:
        """A checksum of all that Weka can see. The file's name and form play no part."""
        declared = [_for_checksum(attribute) for attribute in self.attributes]
        checksum = hashlib.sha256(json.dumps([declared, self.class_index, self.sparse]).encode())
        for numbers in chain(self._blocks(), [self.weights]):
            with_one_nan = np.where(np.isnan(numbers), np.nan, numbers)  # NaN has many bit patterns
            checksum.update(np.ascontiguousarray(with_one_nan, "<f8").data)
        if self.texts is not None:
            checksum.update(json.dumps([self.text_columns, self.texts.tolist()]).encode())
        return checksum.hexdigest()

    def _blocks(self) -> Iterator[Floats]:
        """The values, a block at a time. Stored keys were made from sparse data expanded, unless it was huge."""
        if self.sparse and len(self) * len(self.attributes) > _MOST_CELLS_TO_EXPAND:
            yield from (self.values.indptr, self.values.indices, self.values.data)
            return
        step = max(_CELLS_A_BLOCK // len(self.attributes), 1)
        for start in range(0, len(self), step):
            block = self.values[start : start + step]
            yield block.toarray() if self.sparse else block

    @property
    def is_structured(self) -> bool:
        """Whether groups or times limit how the rows may be cut."""
        return self.groups is not None or self.times is not None

    def take(self, index: Ints) -> Self:
        return replace(self, **{name: array[index] for name, array in self._arrays_by_row().items()})

    def followed_by(self, other: "Dataset") -> Self:
        theirs = other._arrays_by_row()
        joined: dict[str, Any] = {name: stacked([own, theirs[name]]) for name, own in self._arrays_by_row().items()}
        return replace(self, **joined)

    def _arrays_by_row(self) -> dict[str, Any]:
        """The fields that have an entry for each row."""
        arrays = {name: getattr(self, name) for name in ("values", "weights", "texts", "groups", "times", "by")}
        return {name: array for name, array in arrays.items() if array is not None}


def _for_checksum(attribute: Attribute) -> list[object]:
    """The usual weight is left out, as it is in the checksums that users have stored."""
    if attribute.weight == 1:
        return [attribute.name, attribute.labels]
    return [attribute.name, attribute.labels, attribute.weight]


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a dataset, in a given order. Folds share one dataset this way."""

    dataset: Dataset
    index: Ints

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        return cls(dataset, np.arange(len(dataset)))

    def __len__(self) -> int:
        return len(self.index)

    @property
    def cells(self) -> int:
        return len(self) * len(self.dataset.attributes)

    @property
    def classes(self) -> Floats:
        return self.dataset.classes[self.index]

    @property
    def weights(self) -> Floats:
        return self.dataset.weights[self.index]

    @property
    def class_weights(self) -> Floats:
        rows = self.labelled()
        return np.bincount(rows.classes.astype(int), rows.weights, len(self.dataset.labels)).astype(np.float64)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.dataset.digest.encode() + self.index.astype("<i8").tobytes()).hexdigest()

    def take(self, positions: Ints) -> "Rows":
        return Rows(self.dataset, self.index[positions])

    def first(self, count: int) -> "Rows":
        return Rows(self.dataset, self.index[:count])

    def labelled(self) -> "Rows":
        return self.take(np.flatnonzero(~np.isnan(self.classes)))

    def copy_out(self) -> Dataset:
        return self.dataset.take(self.index)


Fold = tuple[Rows, Rows]
"""Rows to train on, and rows to test on."""
