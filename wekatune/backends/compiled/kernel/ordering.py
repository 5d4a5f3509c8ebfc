"""Keeps, for each node that waits to be split, its rows in the order of each numeric attribute.

Each attribute has two stacks of entries, called sides. A node's entries are on its `side`, from its `first_entry` on.
Its children's entries go to the other side, from the same position on.
"""

import math
import sys
from typing import NamedTuple

import numpy as np

from .arrays import Counts, Floats, Indices, Ints, Records
from .jit import inlined
from .sorting import STACK_SIZE, sort_as_weka
from .table import FoldTable
from .tolerance import exceeds
from .tree import SPARE_ROWS, Node, Tree, branch_of

_ENTRY = np.dtype([("value", "f8"), ("row", "u4"), ("label", "u2"), ("count", "u2")], align=True)
"""An entry is a row in one attribute's sorted order, with all that the search for a cut point needs to know of it.

Its label is the row's class. Its count is the row's weight, if that is a whole number.
"""
MOST_IN_AN_ENTRY = 2**16 - 1
"""The largest label or count that an entry can hold."""
_EVERY_BRANCH = 2**32 - 1
"""The branch of a row whose value is missing."""
_MISSING_KEY = sys.float_info.max
_ENTRIES_PER_ROW = 4

# These are the columns of `Orders.cursors`.
_NEXT = 0
_STEP = 1


class Orders(NamedTuple):
    entries: Records
    """By side, numeric attribute's slot and position."""
    count_by_row: Indices
    branch_by_row: Indices
    cursors: Counts
    """By branch: where its next entry goes, and how far on the one after that goes."""
    sort_rows: Indices
    sort_keys: Floats
    sort_stack: Ints


def new_orders(table: FoldTable, room: int) -> Orders:
    row_count = len(table.classes)
    capacity = _ENTRIES_PER_ROW * room * (row_count + SPARE_ROWS)
    most_branches = max(table.arity.max(), 2)
    return Orders(
        entries=np.empty((2, len(table.numeric), capacity), _ENTRY),
        count_by_row=np.empty(row_count, np.uint32),
        branch_by_row=np.empty(row_count, np.uint32),
        cursors=np.empty((most_branches, 2), np.uint64),
        sort_rows=np.empty(row_count, np.uint32),
        sort_keys=np.empty(row_count),
        sort_stack=np.empty(STACK_SIZE, np.int64),
    )


@inlined
def order_root(orders: Orders, table: FoldTable, root: Node, copies: Indices, weights: Floats) -> None:
    """Give the root the table's sorted rows, without those of which the sample has no copy."""
    for row, weight in enumerate(weights):
        orders.count_by_row[row] = min(weight, MOST_IN_AN_ENTRY)
    rows = orders.sort_rows
    for slot in range(len(table.numeric)):
        filled = np.uint64(0)
        for row in table.sorted_rows[slot]:
            # Writing every row and overwriting the unwanted ones is faster than a jump that is hard to predict.
            rows[filled] = row
            filled += np.uint64(copies[row] > 0)
        _write_entries(orders, table, root, slot, rows[:filled])


@inlined
def order_as_weka(orders: Orders, table: FoldTable, node: Node, node_rows: Indices) -> None:
    """Sort a node's rows afresh. As in Weka, each attribute's sort starts from the order that the one before left."""
    rows = orders.sort_rows[: len(node_rows)]
    keys = orders.sort_keys[: len(node_rows)]
    for position, row in enumerate(node_rows):
        rows[position] = row
    for slot, attribute in enumerate(table.numeric):
        column = table.values[attribute]
        for position, row in enumerate(rows):
            keys[position] = _MISSING_KEY if math.isnan(column[row]) else column[row]
        sort_as_weka(keys, rows, orders.sort_stack, -math.inf)
        _write_entries(orders, table, node, slot, rows)


@inlined
def _write_entries(orders: Orders, table: FoldTable, node: Node, slot: int, rows: Indices) -> None:
    column = table.values[table.numeric[slot]]
    entries = orders.entries[node.side, slot, node.first_entry :]
    for position, row in enumerate(rows):
        entry = entries[np.uint64(position)]
        entry.value = column[row]
        entry.row = row
        entry.label = table.classes[row]
        entry.count = orders.count_by_row[row]


@inlined
def distribute_entries(orders: Orders, tree: Tree, table: FoldTable, node: Node) -> None:
    """Deal a node's entries out to its children, which keeps them sorted."""
    column = table.values[node.attribute]
    children = tree.nodes[node.first_child : node.first_child + node.branch_count]
    entries_end = node.first_entry + node.end - node.start
    for row in tree.rows[node.start : node.end]:
        orders.branch_by_row[row] = _EVERY_BRANCH if math.isnan(column[row]) else branch_of(node, column[row])

    for slot in range(len(table.numeric)):
        source = orders.entries[node.side, slot, node.first_entry : entries_end]
        target = orders.entries[1 - node.side, slot]
        if node.branch_count == 2 and not node.has_missing:
            _deal_in_two(orders, source, target, children)
        else:
            _deal(orders, source, target, children)


@inlined
def _cursor_of(child: Node, target: Records) -> tuple[np.uint64, np.uint64]:
    """A child that will not be split needs no entries, so they overwrite each other in the stack's last place."""
    return np.uint64(child.first_entry if child.waits else len(target) - 1), np.uint64(child.waits)


@inlined
def _deal(orders: Orders, source: Records, target: Records, children: Records) -> None:
    cursors = orders.cursors
    for branch, child in enumerate(children):
        cursors[branch, _NEXT], cursors[branch, _STEP] = _cursor_of(child, target)
    for entry in source:
        taken = orders.branch_by_row[entry.row]
        if taken != _EVERY_BRANCH:
            target[cursors[taken, _NEXT]] = entry
            cursors[taken, _NEXT] += cursors[taken, _STEP]
            continue
        for branch, child in enumerate(children):
            if exceeds(child.share, 0.0):
                target[cursors[branch, _NEXT]] = entry
                cursors[branch, _NEXT] += cursors[branch, _STEP]


@inlined
def _deal_in_two(orders: Orders, source: Records, target: Records, children: Records) -> None:
    """This is the usual case, and twice as fast, since both cursors stay in the processor's registers."""
    left, left_step = _cursor_of(children[0], target)
    right, right_step = _cursor_of(children[1], target)
    for entry in source:
        goes_right = np.uint64(orders.branch_by_row[entry.row])
        target[right if goes_right else left] = entry
        left += left_step & ~goes_right
        right += right_step & goes_right
