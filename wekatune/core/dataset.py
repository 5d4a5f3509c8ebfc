"""A dataset as Weka sees it, held in NumPy so that it can be hashed, pickled and sliced without Java."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Attribute:
    name: str
    labels: tuple[str, ...] | None = None
    """None for a numeric attribute."""
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Dataset:
    """A nominal value is the index of its label, and a missing value is NaN."""

    attributes: tuple[Attribute, ...]
    values: Floats
    weights: Floats
    class_index: int
    sparse: bool = False
    groups: Ints | None = None
    """Rows with one number belong together, and are never cut apart. Weka sees neither this nor `times`."""
    times: Floats | None = None
    """When each row happened, if models must be tested on later rows than they were fitted on."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.attributes[self.class_index].labels or ()

    @property
    def classes(self) -> Floats:
        return self.values[:, self.class_index]

    @property
    def features(self) -> list[int]:
        """The position of every attribute but the class."""
        return [column for column in range(len(self.attributes)) if column != self.class_index]

    @property
    def inputs(self) -> int:
        """The features as numeric learners see them: a nominal one counts once a label."""
        return sum(len(self.attributes[column].labels or ()) or 1 for column in self.features)

    @property
    def weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @property
    def has_attribute_weights(self) -> bool:
        return any(self.attributes[column].weight != 1 for column in self.features)

    def without_attribute_weights(self) -> Self:
        return replace(self, attributes=tuple(replace(each, weight=1.0) for each in self.attributes))

    @cached_property
    def digest(self) -> str:
        """A checksum of all that Weka can see. The file's name and form play no part."""
        declared = [[a.name, a.labels] if a.weight == 1 else [a.name, a.labels, a.weight] for a in self.attributes]
        checksum = hashlib.sha256(json.dumps([declared, self.class_index, self.sparse]).encode())
        for numbers in (self.values, self.weights):
            # NaN has many bit patterns.
            checksum.update(np.ascontiguousarray(np.where(np.isnan(numbers), np.nan, numbers), "<f8").data)
        return checksum.hexdigest()

    @property
    def is_structured(self) -> bool:
        """Whether groups or times limit how the rows may be cut."""
        return self.groups is not None or self.times is not None

    def take(self, index: Ints) -> Self:
        return replace(self, **{name: column[index] for name, column in self._by_row().items()})

    def followed_by(self, other: "Dataset") -> Self:
        theirs = other._by_row()
        joined: dict[str, Any] = {name: np.concatenate([own, theirs[name]]) for name, own in self._by_row().items()}
        return replace(self, **joined)

    def _by_row(self) -> dict[str, Any]:
        columns = {"values": self.values, "weights": self.weights, "groups": self.groups, "times": self.times}
        return {name: column for name, column in columns.items() if column is not None}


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
    def classes(self) -> Floats:
        return self.dataset.classes[self.index]

    @property
    def weights(self) -> Floats:
        return self.dataset.weights[self.index]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.dataset.digest.encode() + self.index.astype("<i8").tobytes()).hexdigest()

    def take(self, positions: Ints) -> "Rows":
        return Rows(self.dataset, self.index[positions])

    def labelled(self) -> "Rows":
        return self.take(np.flatnonzero(~np.isnan(self.classes)))

    def copy_out(self) -> Dataset:
        return self.dataset.take(self.index)


Fold = tuple[Rows, Rows]
"""Rows to train on, and rows to test on."""
