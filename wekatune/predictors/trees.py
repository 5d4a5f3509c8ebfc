"""Gradient-boosted trees as plain arrays, which know nothing of how they were grown."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from wekatune.core.dataset import Dataset, Flags, Floats, Ints
from wekatune.predictors.encoding import ClassShares, encode, softmax

LEAF = -1
_CELLS_A_BLOCK = 2**22


@dataclass(frozen=True, eq=False)
class Trees:
    """Regression trees, with an entry for each node in every array but `roots`."""

    roots: Ints
    inputs: Ints
    """The input that a node tests, or LEAF."""
    values: Floats
    """A leaf's score, or the threshold from which a row goes right."""
    missing_goes_right: Flags
    left_children: Ints
    """The right child is the node after it."""

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        starts = np.cumsum([0, *(len(part.inputs) for part in parts[:-1])])
        moved = [
            replace(part, roots=part.roots + start, left_children=part.left_children + start)
            for part, start in zip(parts, starts, strict=True)
        ]
        return cls(*(np.concatenate([getattr(part, field.name) for part in moved]) for field in fields(cls)))

    @property
    def leaf_count(self) -> int:
        return int((self.inputs == LEAF).sum())

    def add_scores(self, rows: Any, scores: Floats) -> None:
        """The trees take turns at the columns of `scores`, and add the leaf that each row reaches."""
        from wekatune.predictors.tree_walk import add_leaves  # Numba is slow to import

        if isinstance(rows, np.ndarray):
            add_leaves(self.roots, self.inputs, self.values, self.missing_goes_right, self.left_children, rows, scores)
            return
        tested, narrow = self._on_tested_inputs
        rows = rows[:, tested]
        step = max(_CELLS_A_BLOCK // max(len(tested), 1), 1)
        for start in range(0, len(scores), step):  # only one block of a sparse matrix is ever dense
            narrow.add_scores(rows[start : start + step].toarray(), scores[start : start + step])

    @cached_property
    def _on_tested_inputs(self) -> tuple[Ints, "Trees"]:
        """The inputs that any node tests, and the same trees for rows that have only those."""
        tested = np.unique(self.inputs[self.inputs != LEAF])
        inputs = np.where(self.inputs == LEAF, LEAF, np.searchsorted(tested, self.inputs))
        return tested, replace(self, inputs=inputs)


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    trees: Trees
    """Round after round, a tree for each class. With two classes, only the first has one."""
    shares: ClassShares
    is_stateless: bool = True

    def probabilities(self, dataset: Dataset) -> Floats:
        scores = np.zeros((len(dataset), trees_a_round(len(dataset.labels))))
        self.trees.add_scores(encode(dataset, self.shares), scores)
        return probabilities_of(scores)


def trees_a_round(classes: int) -> int:
    return 1 if classes == 2 else classes


def probabilities_of(scores: Floats) -> Floats:
    if scores.shape[1] == 1:
        scores = np.pad(scores, ((0, 0), (0, 1)))
    return softmax(scores)
