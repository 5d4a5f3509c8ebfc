"""A tree in flat arrays, and how a node's rows go down its branches."""

import math
from typing import Any, NamedTuple, cast

import numpy as np

from .arrays import Floats, Indices, Ints, Records
from .jit import inlined
from .table import FoldTable
from .tolerance import exceeds

ROOT = cast(int, np.int64(0))  # For a plain 0, Numba would compile a second version of each function that gets it.
UNSET = -2
"""The label of a leaf whose prediction has not been worked out yet."""

# These are the positions in `Tree.used`.
NODES = 0
ROWS = 1

SPARE_ROWS = 100
"""Arrays are sized as if the table had this many more rows, so that small tables have room to spare."""
_NODES_PER_ROW = 4
_NODES_PER_LABEL = 50
_LISTINGS_PER_ROW = 128
"""A row is listed once for every node that it reaches."""

Node = Any
"""A record with the fields below. It is a view, so setting a field changes the tree."""
_NODE = np.dtype(
    [
        # The node's test, and its place in the tree.
        ("threshold", "f8"),  # It is NaN for a nominal attribute.
        ("attribute", "i4"),
        ("branch_count", "i4"),  # It is 0 at a leaf.
        ("first_child", "i4"),  # The other children follow it.
        ("parent", "i4"),
        # A leaf's two predicted classes, which predicting.py explains.
        ("label", "i4"),
        ("likeliest", "i4"),
        # The node's span of the tree's `rows` and `weights`.
        ("start", "i8"),
        ("end", "i8"),
        ("total", "f8"),  # The weight of those rows.
        ("inflow", "f8"),  # The weight as its parent counts it, which includes shares too small to be passed on.
        ("share", "f8"),  # The part that it gets of a row whose value of the parent's attribute is missing.
        # These are used while pruning.
        ("errors", "f8"),  # The errors of its subtree.
        ("original", "i4"),  # The node that it is a copy of.
        ("host", "i4"),  # Its position among the pruner's hosts.
        # These are used while growing. ordering.py explains the first two.
        ("first_entry", "i8"),
        ("side", "i1"),
        ("waits", "?"),  # Whether it is queued to be split.
        # Facts about its rows.
        ("has_missing", "?"),  # Whether some of them have no value of its attribute.
        ("empty", "?"),  # Whether no weight has ever reached it.
        ("tied", "?"),  # Whether two classes tie for the highest probability at this leaf.
    ],
    align=True,
)


class NoRoomError(Exception):
    """The tree has outgrown its arrays."""


class Tree(NamedTuple):
    """Node 0 is the root, and children come after their parent."""

    nodes: Records
    counts: Floats
    """By node and class: the weight of its rows."""
    inflows: Floats
    """By node and class: the weight as its parent counts it. Predicting turns a leaf's into its probabilities."""
    rows: Indices
    """The training rows of all nodes, each node's in a span of its own."""
    weights: Floats
    """The weight of each of `rows` at that node."""
    used: Ints
    """How much of `nodes`, and of `rows`, is in use."""


def new_tree(table: FoldTable, room: int) -> Tree:
    """Allocate generously, since memory that is never written costs nothing. `room` multiplies all sizes."""
    row_capacity = room * (len(table.classes) + SPARE_ROWS)
    node_capacity = _NODES_PER_ROW * row_capacity + room * _NODES_PER_LABEL * int(table.arity.max())
    counts, inflows = np.empty((2, node_capacity, table.class_count))
    return Tree(
        nodes=np.empty(node_capacity, _NODE),
        counts=counts,
        inflows=inflows,
        rows=np.empty(_LISTINGS_PER_ROW * row_capacity, np.uint32),
        weights=np.empty(_LISTINGS_PER_ROW * row_capacity),
        used=np.zeros(2, np.int64),
    )


@inlined
def children_of(node: Node) -> range:
    return range(node.first_child, node.first_child + node.branch_count)


@inlined
def branch_of(node: Node, value: float) -> int:
    """Return the branch that a value takes. The value must not be missing."""
    if math.isnan(node.threshold):
        return int(value)
    return int(value > node.threshold)


@inlined
def majority_count(counts: Floats) -> float:
    """Return the weight of the majority class. Among near ties, and if all weights are tiny, J48 takes the first."""
    majority = counts[0]
    to_beat = 0.0
    for count in counts:
        if exceeds(count, to_beat):
            majority = count
            to_beat = count
    return float(majority)


@inlined
def add_leaves(tree: Tree, parent: int, count: int) -> int:
    """Append leaves without rows, and return the index of the first."""
    first: int = tree.used[NODES]
    if first + count > len(tree.nodes):
        raise NoRoomError
    tree.used[NODES] += count
    for index in range(first, first + count):
        node = tree.nodes[index]
        node.parent = parent
        node.branch_count = 0
        node.label = UNSET
        node.empty = False
        node.start = node.end = 0
        node.total = node.inflow = 0.0
        for label in range(tree.counts.shape[1]):
            tree.counts[index, label] = 0.0
            tree.inflows[index, label] = 0.0
    return first


@inlined
def reserve_rows(tree: Tree, node: Node, count: int) -> None:
    """Give a node an empty span that `add_row` can extend this many times."""
    if tree.used[ROWS] + count > len(tree.rows):
        raise NoRoomError
    node.start = node.end = tree.used[ROWS]
    tree.used[ROWS] += count


@inlined
def add_row(tree: Tree, index: int, row: int, label: int, weight: float) -> None:
    node = tree.nodes[index]
    tree.rows[node.end] = row
    tree.weights[node.end] = weight
    node.end += 1
    node.total += weight
    tree.counts[index, label] += weight


@inlined
def add_children(tree: Tree, table: FoldTable, index: int) -> None:
    """Add the children of a node whose test is set, and weigh the rows whose value is not missing.

    Until `distribute_rows` has run, each child's `end` is the number of those rows that go to it.
    """
    node = tree.nodes[index]
    node.first_child = add_leaves(tree, index, node.branch_count)
    node.total = 0.0
    for label in range(table.class_count):
        tree.counts[index, label] = 0.0
    column = table.values[node.attribute]
    for position in range(node.start, node.end):
        row = tree.rows[position]
        weight = tree.weights[position]
        if not math.isnan(column[row]):
            child = node.first_child + branch_of(node, column[row])
            label = table.classes[row]
            tree.nodes[child].end += 1
            tree.nodes[child].inflow += weight
            tree.inflows[child, label] += weight
            tree.counts[index, label] += weight
            node.total += weight


@inlined
def distribute_rows(tree: Tree, table: FoldTable, index: int) -> None:
    """Hand a node's rows to its new children. A row whose value is missing is shared among them."""
    node = tree.nodes[index]
    children = children_of(node)
    column = table.values[node.attribute]

    missing_count = node.end - node.start
    for child in children:
        missing_count -= tree.nodes[child].end
    node.has_missing = missing_count > 0
    if missing_count:
        _weigh_missing(tree, table, index)

    for child in children:
        child_node = tree.nodes[child]
        child_node.share = child_node.inflow / node.total
        shared_count = missing_count if exceeds(child_node.share, 0.0) else 0
        reserve_rows(tree, child_node, child_node.end + shared_count)

    for position in range(node.start, node.end):
        row = tree.rows[position]
        weight = tree.weights[position]
        if math.isnan(column[row]):
            for child in children:
                if exceeds(tree.nodes[child].share, 0.0):
                    add_row(tree, child, row, table.classes[row], tree.nodes[child].share * weight)
        else:
            add_row(tree, node.first_child + branch_of(node, column[row]), row, table.classes[row], weight)


@inlined
def _weigh_missing(tree: Tree, table: FoldTable, index: int) -> None:
    """Add the rows whose value is missing to the node's weights, and in proportion to its children's inflows."""
    node = tree.nodes[index]
    children = children_of(node)
    column = table.values[node.attribute]
    for child in children:
        child_node = tree.nodes[child]
        if exceeds(node.total, 0.0):
            child_node.share = child_node.inflow / node.total
        else:
            child_node.share = 1 / node.branch_count
    for position in range(node.start, node.end):
        row = tree.rows[position]
        weight = tree.weights[position]
        if math.isnan(column[row]):
            tree.counts[index, table.classes[row]] += weight
            node.total += weight
            for child in children:
                part = tree.nodes[child].share * weight
                tree.nodes[child].inflow += part
                tree.inflows[child, table.classes[row]] += part
