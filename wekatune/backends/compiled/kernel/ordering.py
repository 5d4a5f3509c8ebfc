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
from .table import ENTRY, MOST_IN_AN_ENTRY, FoldTable
from .tolerance import exceeds
from .tree import SPARE_ROWS, Node, Tree, branch_of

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
        entries=np.empty((2, len(table.numeric), capacity), ENTRY),
        branch_by_row=np.empty(row_count, np.uint32),
        cursors=np.empty((most_branches, 2), np.uint64),
        sort_rows=np.empty(row_count, np.uint32),
        sort_keys=np.empty(row_count),
        sort_stack=np.empty(STACK_SIZE, np.int64),
    )


@inlined
def order_root(orders: Orders, table: FoldTable, copies: Indices, weights: Floats) -> None:
    """Give the root the table's sorted entries, without the rows of which the sample has no copy."""
    for slot in range(len(table.numeric)):
        entries = orders.entries[0, slot]
        filled = np.uint64(0)
        for entry in table.sorted_entries[slot]:
            # Writing every entry and overwriting the unwanted ones is faster than a jump that is hard to predict.
            entries[filled] = entry
            entries[filled].count = min(weights[entry.row], MOST_IN_AN_ENTRY)
            filled += np.uint64(copies[entry.row] > 0)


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
        sort_as_weka(keys, rows, orders.sort_stack)
        for position, row in enumerate(rows):
            entry = orders.entries[node.side, slot, node.first_entry + position]
            entry.value = column[row]
            entry.row = row
            entry.label = table.classes[row]


@inlined
def distribute_entries(orders: Orders, tree: Tree, table: FoldTable, node: Node) -> None:
    """Deal a node's entries out to its children, which keeps them sorted."""
    column = table.values[node.attribute]
    children = tree.nodes[node.first_child : node.first_child + node.branch_count]
    cursors = orders.cursors
    entries_end = node.first_entry + node.end - node.start
    for row in tree.rows[node.start : node.end]:
        orders.branch_by_row[row] = _EVERY_BRANCH if math.isnan(column[row]) else branch_of(node, column[row])

    for slot in range(len(table.numeric)):
        target = orders.entries[1 - node.side, slot]
        for branch, child in enumerate(children):
            # A child that will not be split needs no entries, so they overwrite each other in the stack's last place.
            cursors[branch, _NEXT] = child.first_entry if child.waits else len(target) - 1
            cursors[branch, _STEP] = 1 if child.waits else 0
        for entry in orders.entries[node.side, slot, node.first_entry : entries_end]:
            taken = orders.branch_by_row[entry.row]
            if taken != _EVERY_BRANCH:
                target[cursors[taken, _NEXT]] = entry
                cursors[taken, _NEXT] += cursors[taken, _STEP]
                continue
            for branch, child in enumerate(children):
                if exceeds(child.share, 0.0):
                    target[cursors[branch, _NEXT]] = entry
                    cursors[branch, _NEXT] += cursors[branch, _STEP]
