"""A tree in flat arrays, and how a node's rows go down its branches."""

import math
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from wekatune.backends.compiled.kernel.jit import inner
from wekatune.backends.compiled.kernel.table import RowNumbers, Table
from wekatune.backends.compiled.kernel.tolerance import exceeds
from wekatune.core.dataset import Floats, Ints

ROOT = cast(int, np.int64(0))  # for a plain 0, Numba would compile each function that gets it once more
UNSET = -2
Node = Any
"""A record with the fields below."""
_NODE = np.dtype(
    [
        ("threshold", "f8"),  # NaN for a nominal attribute
        ("attribute", "i4"),
        ("branches", "i4"),  # 0 at a leaf
        ("child", "i4"),  # the first; the others follow it
        ("label", "i4"),  # at a leaf that a row has reached: see predicting.py
        ("likeliest", "i4"),
        ("parent", "i4"),
        ("start", "i8"),  # its span of the tree's rows and weights
        ("end", "i8"),
        ("total", "f8"),  # their weight
        ("inflow", "f8"),  # the same as its parent reckons it, with shares too small to be passed on
        ("share", "f8"),  # its part of a row that lacks the parent's attribute
        ("errors", "f8"),  # of its subtree, while pruning
        ("original", "i4"),  # the node that it is a copy of, while pruning
        ("host", "i4"),  # its place among the pruner's hosts
        ("base", "i8"),  # the place of its entries while it waits to be split: see ordering.py
        ("side", "i1"),
        ("waits", "?"),
        ("shares_rows", "?"),  # some of its rows lack its attribute
        ("empty", "?"),  # no row has ever reached it
        ("tied", "?"),
    ],
    align=True,
)


class NoRoomError(Exception):
    """The tree has outgrown its arrays."""


class Tree(NamedTuple):
    """Node 0 is the root, and children come after their parent."""

    nodes: NDArray[np.void]
    counts: Floats
    """By node and class."""
    inflows: Floats
    """By node and class. Predicting turns a leaf's into its probabilities."""
    rows: RowNumbers
    weights: Floats
    used: Ints
    """How many nodes, and how many rows, there are."""


def new_tree(table: Table, room: int) -> Tree:
    """Memory that is never written costs nothing, so there is plenty."""
    rows = room * (len(table.classes) + 100)
    nodes = 4 * rows + room * 50 * int(table.arity.max())
    counts, inflows = np.empty((2, nodes, table.class_count))
    listed = np.empty(128 * rows, np.uint32), np.empty(128 * rows)
    return Tree(np.empty(nodes, _NODE), counts, inflows, *listed, np.zeros(2, np.int64))


@inner
def add_leaves(tree: Tree, parent: int, count: int) -> int:
    """Gives the first one's number."""
    first: int = tree.used[0]
    if first + count > len(tree.nodes):
        raise NoRoomError
    tree.used[0] += count
    for at in range(first, first + count):
        node = tree.nodes[at]
        node.parent, node.branches, node.label, node.empty = parent, 0, UNSET, False
        node.start, node.end, node.total, node.inflow = 0, 0, 0.0, 0.0
        for label in range(tree.counts.shape[1]):
            tree.counts[at, label] = tree.inflows[at, label] = 0.0
    return first


@inner
def reserve_rows(tree: Tree, node: Node, count: int) -> None:
    if tree.used[1] + count > len(tree.rows):
        raise NoRoomError
    node.start = node.end = tree.used[1]
    tree.used[1] += count


@inner
def add_row(tree: Tree, at: int, row: int, label: int, weight: float) -> None:
    node = tree.nodes[at]
    tree.rows[node.end], tree.weights[node.end] = row, weight
    node.end += 1
    node.total += weight
    tree.counts[at, label] += weight


@inner
def branch_of(node: Node, value: float) -> int:
    """For a value that is not missing."""
    return int(value) if math.isnan(node.threshold) else int(value > node.threshold)


@inner
def commonest_count(counts: Floats) -> float:
    most, found = 0.0, counts[0]
    for count in counts:
        if exceeds(count, most):
            most = found = count
    return float(found)


@inner
def sprout(tree: Tree, table: Table, at: int) -> None:
    """Add the children of a node that has got its test, and weigh the rows whose value is known."""
    node = tree.nodes[at]
    node.child, node.total = add_leaves(tree, at, node.branches), 0.0
    for label in range(table.class_count):
        tree.counts[at, label] = 0.0
    column = table.values[node.attribute]
    for position in range(node.start, node.end):
        row, weight = tree.rows[position], tree.weights[position]
        if not math.isnan(column[row]):
            child, label = node.child + branch_of(node, column[row]), table.classes[row]
            tree.nodes[child].end += 1  # a count, until `pass_down` makes room
            tree.nodes[child].inflow += weight
            tree.inflows[child, label] += weight
            tree.counts[at, label] += weight
            node.total += weight


@inner
def pass_down(tree: Tree, table: Table, at: int) -> None:
    """Hand a sprouted node's rows to its children. A row that lacks the attribute is shared among them."""
    node = tree.nodes[at]
    children, column = range(node.child, node.child + node.branches), table.values[node.attribute]
    unknown = node.end - node.start
    for child in children:
        unknown -= tree.nodes[child].end
    node.shares_rows = unknown > 0
    if unknown:
        _weigh_unknown(tree, table, at)
    for child in children:
        each = tree.nodes[child]
        each.share = each.inflow / node.total
        reserve_rows(tree, each, each.end + (unknown if exceeds(each.share, 0.0) else 0))
    for position in range(node.start, node.end):
        row, weight = tree.rows[position], tree.weights[position]
        if math.isnan(column[row]):
            for child in children:
                if exceeds(tree.nodes[child].share, 0.0):
                    add_row(tree, child, row, table.classes[row], tree.nodes[child].share * weight)
        else:
            add_row(tree, node.child + branch_of(node, column[row]), row, table.classes[row], weight)


@inner
def _weigh_unknown(tree: Tree, table: Table, at: int) -> None:
    node = tree.nodes[at]
    children, column = range(node.child, node.child + node.branches), table.values[node.attribute]
    for child in children:
        each = tree.nodes[child]
        each.share = each.inflow / node.total if exceeds(node.total, 0.0) else 1 / node.branches
    for position in range(node.start, node.end):
        row, weight = tree.rows[position], tree.weights[position]
        if math.isnan(column[row]):
            tree.counts[at, table.classes[row]] += weight
            node.total += weight
            for child in children:
                part = tree.nodes[child].share * weight
                tree.nodes[child].inflow += part
                tree.inflows[child, table.classes[row]] += part
