"""A tree's predictions.

Weka takes two classes from the same probabilities. The `label` is the first class that no later one beats by J48's
margin: boosting votes and reweights with it. The `likeliest` class has no margin: a round's error is counted with it.
"""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, Ints
from .jit import compiled, inlined
from .table import FoldTable
from .tolerance import exceeds
from .tree import ROOT, UNSET, Tree, branch_of

UNCLASSIFIED = -1
"""The likeliest class of a row whose probabilities are all zero."""
_TIE = 1e-11
"""Two probabilities this close may be in another order in Weka, unless the tree was grown in Weka's order."""

# These are the columns of `Predictor.children`.
_NEXT = 0
_END = 1


class Predictor(NamedTuple):
    """The memory for predicting.

    The last three arrays form a stack, with a level for each node on one row's way at which its value is missing.
    """

    stops: Indices
    """By row: the leaf that it reaches, or the first node at which its value is missing."""
    moving: Indices
    """The rows that have not reached their stop."""
    sums: Floats
    """By level and class: the probabilities from the children visited so far."""
    weights: Floats
    """By level: the part of the row that has reached the node."""
    children: Ints
    """By level: the next child to visit, and the end of the children."""


def new_predictor(table: FoldTable, tree: Tree) -> Predictor:
    levels = len(tree.nodes)
    stops, moving = np.empty((2, table.values.shape[1]), np.uint32)
    return Predictor(
        stops=stops,
        moving=moving,
        sums=np.empty((levels, table.class_count)),
        weights=np.empty(levels),
        children=np.empty((levels, 2), np.int64),
    )


@compiled
def classify_rows(
    tree: Tree, predictor: Predictor, table: FoldTable, root_weights: Floats, labels: Ints, likeliest: Ints
) -> bool:
    """Fill in both classes of every row. Return whether the last bits could change which training rows are right.

    `root_weights` are the rows' weights before any was shared among branches.
    """
    in_doubt = False
    _descend_all(tree, predictor, table)
    for row in range(len(labels)):
        index = ROOT + predictor.stops[row]  # The sum has the same type as other node indices.
        node = tree.nodes[index]
        if node.branch_count:
            _sum_probabilities(tree, predictor, table, row, index)
            probabilities = predictor.sums[0]
            may_tie = True
            labels[row] = _label(probabilities)
            likeliest[row] = _likeliest(probabilities)
        else:
            _prepare_leaf(tree, index)
            probabilities = tree.inflows[index]
            may_tie = node.tied
            labels[row] = node.label
            likeliest[row] = node.likeliest

        is_training_row = row < len(table.classes)
        if may_tie and not in_doubt and is_training_row and _ties_for_first(probabilities, table.classes[row]):
            in_doubt = node.branch_count > 0 or not _tie_is_exact(tree, table, index, root_weights)
    return in_doubt


@compiled
def fill_probabilities(tree: Tree, predictor: Predictor, table: FoldTable, probabilities: Floats) -> None:
    """Fill in the probabilities of the test rows."""
    first_test_row = len(table.classes)
    for position in range(len(probabilities)):
        _sum_probabilities(tree, predictor, table, first_test_row + position, ROOT)
        for label in range(table.class_count):
            probabilities[position, label] = predictor.sums[0, label]


@inlined
def _descend_all(tree: Tree, predictor: Predictor, table: FoldTable) -> None:
    """Find every row's stop. All rows go down a level at a time, so that the processor can work on many at once."""
    stops = predictor.stops
    moving = predictor.moving
    for row in range(len(stops)):
        stops[row] = ROOT
        moving[row] = row
    if not tree.nodes[ROOT].branch_count:
        return

    moving_count = np.uint64(len(stops))
    while moving_count:
        rows = moving[:moving_count]
        moving_count = np.uint64(0)
        for row in rows:
            node = tree.nodes[stops[row]]
            value = table.values[np.uint32(node.attribute), row]
            if not math.isnan(value):
                stops[row] = node.first_child + branch_of(node, value)
                # A row that has reached a leaf is overwritten by the next one, which spares a jump.
                moving[moving_count] = row
                moving_count += np.uint64(tree.nodes[stops[row]].branch_count > 0)


@inlined
def _descend(tree: Tree, table: FoldTable, row: int, index: int) -> int:
    """Take a row from a node down to a leaf, or to a node at which its value is missing."""
    while tree.nodes[index].branch_count:
        node = tree.nodes[index]
        value = table.values[node.attribute, row]
        if math.isnan(value):
            break
        index = node.first_child + branch_of(node, value)
    return index


@inlined
def _sum_probabilities(tree: Tree, predictor: Predictor, table: FoldTable, row: int, index: int) -> None:
    """Leave in `predictor.sums[0]` the row's probabilities, from this node down.

    A missing value takes every branch, each by its share. The sums nest as they do in Weka's recursion.
    """
    sums = predictor.sums
    children = predictor.children
    classes = range(table.class_count)
    level = 0
    weight = 1.0
    for label in classes:
        sums[0, label] = 0.0
    while True:
        index = _descend(tree, table, row, index)
        node = tree.nodes[index]
        if node.branch_count:
            level += 1
            predictor.weights[level] = weight
            children[level, _NEXT] = node.first_child
            children[level, _END] = node.first_child + node.branch_count
            for label in classes:
                sums[level, label] = 0.0
        else:
            _prepare_leaf(tree, index)
            for label in classes:
                sums[level, label] += weight * tree.inflows[index, label]

        # Find the next child that is not empty. A level that has none left is added to the one below it.
        while level:
            index = children[level, _NEXT]
            children[level, _NEXT] += 1
            if index == children[level, _END]:
                level -= 1
                for label in classes:
                    sums[level, label] += sums[level + 1, label]
            elif not tree.nodes[index].empty:
                break
        if not level:
            return
        weight = tree.nodes[index].share * predictor.weights[level]


@inlined
def _prepare_leaf(tree: Tree, index: int) -> None:
    """Work out a leaf's predictions, unless that is done. An empty leaf predicts from what its parent has counted."""
    leaf = tree.nodes[index]
    if leaf.label != UNSET:
        return
    if not leaf.empty:
        counts = tree.counts[index]
        total = leaf.total
    elif exceeds(leaf.inflow, 0.0):
        counts = tree.inflows[index]
        total = leaf.inflow
    else:
        counts = tree.counts[leaf.parent]
        total = tree.nodes[leaf.parent].total

    probabilities = tree.inflows[index]
    for label in range(len(probabilities)):
        probabilities[label] = counts[label] / total if exceeds(total, 0.0) else 0.0
    leaf.label = _label(probabilities)
    leaf.likeliest = _likeliest(probabilities)
    leaf.tied = leaf.likeliest != UNCLASSIFIED and _ties_for_first(probabilities, leaf.likeliest)


@inlined
def _label(probabilities: Floats) -> int:
    best = 0
    highest = -1.0
    for label, probability in enumerate(probabilities):
        if exceeds(probability, highest):
            best = label
            highest = probability
    return best


@inlined
def _likeliest(probabilities: Floats) -> int:
    best = UNCLASSIFIED
    highest = 0.0
    for label, probability in enumerate(probabilities):
        if probability > highest:
            best = label
            highest = probability
    return best


@inlined
def _ties_for_first(probabilities: Floats, label: int) -> bool:
    best_rival = 0.0
    for other, probability in enumerate(probabilities):
        if other != label:
            best_rival = max(best_rival, probability)
    return bool(best_rival > 0 and abs(probabilities[label] - best_rival) < _TIE)


@inlined
def _tie_is_exact(tree: Tree, table: FoldTable, index: int, root_weights: Floats) -> bool:
    """Return whether a leaf's tied classes have only unshared rows of whole weight, which add up alike in any order."""
    leaf = tree.nodes[index]
    if leaf.empty and leaf.inflow:
        return False
    probabilities = tree.inflows[index]
    source = tree.nodes[leaf.parent] if leaf.empty else leaf
    for position in range(source.start, source.end):
        row = tree.rows[position]
        is_whole = tree.weights[position] == root_weights[row] and root_weights[row] % 1 == 0
        if not is_whole and probabilities[table.classes[row]] > probabilities[leaf.likeliest] - _TIE:
            return False
    return True
