"""A tree's answers for a row.

Weka takes two labels from the same probabilities. The `label` is the first class that no later one beats by J48's
margin: boosting votes and reweights with it. The `likeliest` class has no margin: a round's error is counted with it.
"""

import math
from typing import NamedTuple

import numpy as np

from wekatune.backends.compiled.kernel.jit import compiled, inner
from wekatune.backends.compiled.kernel.table import RowNumbers, Table
from wekatune.backends.compiled.kernel.tolerance import exceeds
from wekatune.backends.compiled.kernel.tree import ROOT, UNSET, Tree, branch_of
from wekatune.core.dataset import Floats, Ints
from wekatune.core.metrics import UNCLASSIFIED

_TIE = 1e-11
"""Two probabilities this close may be in another order in Weka, unless the tree was grown faithfully."""


class Walker(NamedTuple):
    stops: RowNumbers
    """By row: the leaf that it reaches, or the first node whose attribute it lacks."""
    moving: RowNumbers
    # A stack, with a level for each node at which one row's value is missing:
    sums: Floats
    weights: Floats
    branches: Ints
    """Pairs of the next child to visit, and the end of the children."""


def new_walker(table: Table, tree: Tree) -> Walker:
    levels = len(tree.nodes)
    stops, moving = np.empty((2, table.values.shape[1]), np.uint32)
    return Walker(stops, moving, np.empty(tree.counts.shape), np.empty(levels), np.empty((levels, 2), np.int64))


@compiled
def label_rows(tree: Tree, walker: Walker, table: Table, root_weights: Floats, labels: Ints, likeliest: Ints) -> bool:
    """Fill in both labels of every row. Gives whether the last bits could change which training rows are right.

    `root_weights` are the rows' weights before any was shared among branches.
    """
    in_doubt = False
    _descend_all(tree, walker, table)
    for row in range(len(labels)):
        at = ROOT + walker.stops[row]
        node = tree.nodes[at]
        if node.branches:
            _walk(tree, walker, table, row, at)
            found, tied = walker.sums[0], True
            labels[row], likeliest[row] = _label(found), _likeliest(found)
        else:
            _settle(tree, at)
            found, tied = tree.inflows[at], node.tied
            labels[row], likeliest[row] = node.label, node.likeliest
        if tied and not in_doubt and row < len(table.classes) and _ties_for_first(found, table.classes[row]):
            in_doubt = node.branches or not _tie_is_exact(tree, table, at, root_weights)
    return in_doubt


@compiled
def fill_probabilities(tree: Tree, walker: Walker, table: Table, probabilities: Floats) -> None:
    """Of the test rows."""
    for position in range(len(probabilities)):
        _walk(tree, walker, table, len(table.classes) + position, ROOT)
        for label in range(table.class_count):
            probabilities[position, label] = walker.sums[0, label]


@inner
def _descend_all(tree: Tree, walker: Walker, table: Table) -> None:
    """A level at a time, so that the processor can work on many rows at once."""
    stops, moving = walker.stops, walker.moving
    for row in range(len(stops)):
        stops[row], moving[row] = ROOT, row
    count = np.uint64(len(stops) if tree.nodes[ROOT].branches else 0)
    while count:
        rows, count = moving[:count], np.uint64(0)
        for row in rows:
            node = tree.nodes[stops[row]]
            value = table.values[np.uint32(node.attribute), row]
            if not math.isnan(value):
                stops[row], moving[count] = node.child + branch_of(node, value), row
                count += np.uint64(tree.nodes[stops[row]].branches > 0)


@inner
def _descend(tree: Tree, table: Table, row: int, at: int) -> int:
    """To a leaf, or to a node whose attribute the row lacks."""
    while tree.nodes[at].branches:
        node = tree.nodes[at]
        value = table.values[node.attribute, row]
        if math.isnan(value):
            break
        at = node.child + branch_of(node, value)
    return at


@inner
def _walk(tree: Tree, walker: Walker, table: Table, row: int, at: int) -> None:
    """Leave the row's probabilities at the walker's lowest level.

    A missing value takes every branch, by its share. The sums nest as they do in Weka's recursion.
    """
    sums, branches, classes = walker.sums, walker.branches, range(table.class_count)
    level, weight = 0, 1.0
    for label in classes:
        sums[0, label] = 0.0
    while True:
        at = _descend(tree, table, row, at)
        node = tree.nodes[at]
        if node.branches:
            level += 1
            walker.weights[level] = weight
            branches[level, 0], branches[level, 1] = node.child, node.child + node.branches
            for label in classes:
                sums[level, label] = 0.0
        else:
            _settle(tree, at)
            for label in classes:
                sums[level, label] += weight * tree.inflows[at, label]
        while level:
            at = branches[level, 0]
            branches[level, 0] += 1
            if at == branches[level, 1]:
                level -= 1
                for label in classes:
                    sums[level, label] += sums[level + 1, label]
            elif not tree.nodes[at].empty:
                weight = tree.nodes[at].share * walker.weights[level]
                break
        else:
            return


@inner
def _settle(tree: Tree, at: int) -> None:
    """Work out a leaf's answers, when the first row arrives. An empty leaf answers with what its parent knows."""
    node, found = tree.nodes[at], tree.inflows[at]
    if node.label == UNSET:
        counts, total = tree.counts[at], node.total
        if node.empty and exceeds(node.inflow, 0.0):
            counts, total = found, node.inflow
        elif node.empty:
            counts, total = tree.counts[node.parent], tree.nodes[node.parent].total
        for label in range(len(found)):
            found[label] = counts[label] / total if exceeds(total, 0.0) else 0.0
        node.label, node.likeliest = _label(found), _likeliest(found)
        node.tied = node.likeliest != UNCLASSIFIED and _ties_for_first(found, node.likeliest)


@inner
def _label(probabilities: Floats) -> int:
    best, most = 0, -1.0
    for label, probability in enumerate(probabilities):
        if exceeds(probability, most):
            best, most = label, probability
    return best


@inner
def _likeliest(probabilities: Floats) -> int:
    best, most = UNCLASSIFIED, 0.0
    for label, probability in enumerate(probabilities):
        if probability > most:
            best, most = label, probability
    return best


@inner
def _ties_for_first(probabilities: Floats, label: int) -> bool:
    own, rival = probabilities[label], 0.0
    for other, probability in enumerate(probabilities):
        if other != label:
            rival = max(rival, probability)
    return bool(rival > 0 and abs(own - rival) < _TIE)


@inner
def _tie_is_exact(tree: Tree, table: Table, at: int, root_weights: Floats) -> bool:
    """Whole rows of whole weight add up alike in any order."""
    leaf, found = tree.nodes[at], tree.inflows[at]
    if leaf.empty and leaf.inflow:
        return False
    source = tree.nodes[leaf.parent] if leaf.empty else leaf
    for position in range(source.start, source.end):
        row = tree.rows[position]
        whole = tree.weights[position] == root_weights[row] and root_weights[row] % 1 == 0
        if not whole and found[table.classes[row]] > found[leaf.likeliest] - _TIE:
            return False
    return True
