"""Keeps, for each node that waits to be split, its rows in the order of each numeric attribute."""

import math
import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wekatune.backends.compiled.kernel.jit import inner
from wekatune.backends.compiled.kernel.sorting import STACK_SIZE, sort_as_weka
from wekatune.backends.compiled.kernel.table import ENTRY, MOST_IN_AN_ENTRY, Entries, RowNumbers, Table
from wekatune.backends.compiled.kernel.tolerance import exceeds
from wekatune.backends.compiled.kernel.tree import Node, Tree, branch_of
from wekatune.core.dataset import Floats, Ints

_SHARED, _LARGEST = 2**32 - 1, sys.float_info.max


class Orders(NamedTuple):
    sides: Entries
    """Two stacks for each numeric attribute. A node's children get the other one, from the node's own place on."""
    branch_by_row: RowNumbers
    cursors: NDArray[np.uint64]
    """By branch: where its next entry goes, and how far the one after that is."""
    rows: RowNumbers
    keys: Floats
    stack: Ints


def new_orders(table: Table, room: int) -> Orders:
    rows = len(table.classes)
    return Orders(
        np.empty((2, len(table.numeric), 4 * room * (rows + 100)), ENTRY),
        np.empty(rows, np.uint32),
        np.empty((max(table.arity.max(), 2), 2), np.uint64),
        np.empty(rows, np.uint32),
        np.empty(rows),
        np.empty(STACK_SIZE, np.int64),
    )


@inner
def order_root(orders: Orders, table: Table, copies: RowNumbers, weights: Floats) -> None:
    for slot in range(len(table.numeric)):
        entries, filled = orders.sides[0, slot], np.uint64(0)
        for entry in table.order[slot]:
            entries[filled] = entry
            entries[filled].count = min(weights[entry.row], MOST_IN_AN_ENTRY)
            filled += np.uint64(copies[entry.row] > 0)


@inner
def order_as_weka(orders: Orders, table: Table, node: Node, own_rows: RowNumbers) -> None:
    """Sort afresh. Each attribute's sort starts from the order that the one before has left."""
    rows, keys = orders.rows[: len(own_rows)], orders.keys[: len(own_rows)]
    for position, row in enumerate(own_rows):
        rows[position] = row
    for slot, attribute in enumerate(table.numeric):
        column = table.values[attribute]
        for position, row in enumerate(rows):
            keys[position] = _LARGEST if math.isnan(column[row]) else column[row]
        sort_as_weka(keys, rows, orders.stack)
        for position, row in enumerate(rows):
            entry = orders.sides[node.side, slot, node.base + position]
            entry.value, entry.row, entry.label = column[row], row, table.classes[row]


@inner
def hand_down(orders: Orders, tree: Tree, table: Table, node: Node) -> None:
    """Deal a node's entries out to its children. Those of a child that does not wait pile up in one unused place."""
    column, children, cursors = (
        table.values[node.attribute],
        tree.nodes[node.child : node.child + node.branches],
        orders.cursors,
    )
    for row in tree.rows[node.start : node.end]:
        orders.branch_by_row[row] = _SHARED if math.isnan(column[row]) else branch_of(node, column[row])
    for slot in range(len(table.numeric)):
        dealt = orders.sides[1 - node.side, slot]
        for branch, child in enumerate(children):
            cursors[branch, 0], cursors[branch, 1] = child.base if child.waits else len(dealt) - 1, child.waits
        for entry in orders.sides[node.side, slot, node.base : node.base + node.end - node.start]:
            taken = orders.branch_by_row[entry.row]
            if taken != _SHARED:
                dealt[cursors[taken, 0]] = entry
                cursors[taken, 0] += cursors[taken, 1]
                continue
            for branch, child in enumerate(children):
                if exceeds(child.share, 0.0):
                    dealt[cursors[branch, 0]] = entry
                    cursors[branch, 0] += cursors[branch, 1]
