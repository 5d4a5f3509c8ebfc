"""Grows an unpruned tree, in one of two ways that give the same tree but for the last bits of its weights.

The quick way takes a repeated row once, and hands each attribute's order down from the root. The faithful way
sorts at every node as J48 does, and so adds up fractional weights in J48's order.
"""

import math
import sys
from typing import NamedTuple

import numpy as np

from wekatune.backends.compiled.kernel import splitting
from wekatune.backends.compiled.kernel.jit import compiled, inner
from wekatune.backends.compiled.kernel.sorting import STACK_SIZE, sort_as_weka
from wekatune.backends.compiled.kernel.splitting import NO_ATTRIBUTE, Place, Splitter
from wekatune.backends.compiled.kernel.table import RowNumbers, Sample, Table
from wekatune.backends.compiled.kernel.tolerance import exceeds, reaches
from wekatune.backends.compiled.kernel.tree import (
    ROOT,
    NoRoomError,
    Tree,
    add_leaves,
    add_row,
    branch_of,
    commonest_count,
    pass_down,
    reserve_rows,
    sprout,
)
from wekatune.core.dataset import Floats, Ints

_SHARED, _LARGEST = -1, sys.float_info.max


class Grower(NamedTuple):
    splitter: Splitter
    copies: RowNumbers
    """By row, in the sample."""
    root_weights: Floats
    """By row, of all its copies."""
    orders: RowNumbers
    """For each numeric attribute, a stack with the sorted rows of each node that waits."""
    waiting: Ints
    """Pairs of a node and its place in the orders."""
    branch_by_row: np.typing.NDArray[np.int32]
    cursors: Ints
    present: RowNumbers
    spare_rows: RowNumbers
    spare_keys: Floats
    stack: Ints


def new_grower(table: Table, tree: Tree, room: int) -> Grower:
    rows = len(table.classes)
    return Grower(
        splitting.new_splitter(table),
        copies=np.empty(rows, np.uint32),
        root_weights=np.empty(rows),
        orders=np.empty((len(table.numeric), 4 * room * (rows + 100)), np.uint32),
        waiting=np.empty((len(tree.nodes), 2), np.int64),
        branch_by_row=np.empty(rows, np.int32),
        cursors=np.empty(max(table.arity.max(), 2), np.int64),
        present=np.empty(table.class_count, np.uint32),
        spare_rows=np.empty(rows, np.uint32),
        spare_keys=np.empty(rows),
        stack=np.empty(STACK_SIZE, np.int64),
    )


@compiled
def grow(tree: Tree, grower: Grower, table: Table, sample: Sample, least: float, faithful: bool) -> None:
    """`least` is J48's M."""
    _plant(tree, grower, table, sample, faithful)
    grower.waiting[0, 0] = grower.waiting[0, 1] = 0
    waiting = int(_may_split(tree, ROOT, least))
    while waiting:
        waiting -= 1
        at, base = grower.waiting[waiting, 0], grower.waiting[waiting, 1]
        node = tree.nodes[at]
        for position in range(node.start, node.end):
            grower.splitter.weight_of[tree.rows[position]] = tree.weights[position]
        rows = tree.rows[node.start : node.end]
        if faithful:
            _sort_afresh(grower, table, rows, base)
        present = grower.present[: _list_present(tree.counts[at], grower.present)]
        place = Place(node.total, tree.counts[at], present, least, sample.resampled)
        _weigh_attributes(grower, table, place, rows, base)
        attribute = splitting.best_attribute(grower.splitter, table, len(sample.rows))
        if attribute == NO_ATTRIBUTE:
            continue
        _split(tree, grower, table, at, attribute, base, faithful)

        first, top = waiting, base
        for child in range(node.child, node.child + node.branches):
            grower.cursors[child - node.child] = -1
            if _may_split(tree, child, least):
                grower.waiting[waiting, 0], grower.waiting[waiting, 1] = child, top
                grower.cursors[child - node.child] = top
                top += tree.nodes[child].end - tree.nodes[child].start
                waiting += 1
        if top > grower.orders.shape[1] and len(table.numeric):
            raise NoRoomError
        if waiting > first and not faithful:
            _hand_orders_down(tree, grower, table, at, base)


@inner
def _plant(tree: Tree, grower: Grower, table: Table, sample: Sample, faithful: bool) -> None:
    copies = grower.copies
    for row in range(len(copies)):
        copies[row] = 0
    for row in sample.rows:
        copies[row] += 1
    tree.used[0] = tree.used[1] = 0
    add_leaves(tree, ROOT, 1)
    reserve_rows(tree, tree.nodes[ROOT], len(sample.rows))
    if faithful:
        for row in sample.rows:
            add_row(tree, ROOT, row, table.classes[row], sample.weights[row])
        return
    for row in range(len(copies)):
        if copies[row]:
            grower.root_weights[row] = copies[row] * sample.weights[row]
            add_row(tree, ROOT, row, table.classes[row], grower.root_weights[row])
    for slot in range(len(table.numeric)):
        order, filled = grower.orders[slot], np.uint64(0)
        for row in table.order[slot]:
            order[filled] = row
            filled += np.uint64(copies[row] > 0)


@inner
def _may_split(tree: Tree, at: int, least: float) -> bool:
    node = tree.nodes[at]
    node.empty = not exceeds(node.total, 0.0)
    return reaches(node.total, 2 * least) and exceeds(node.total, commonest_count(tree.counts[at]))


@inner
def _list_present(counts: Floats, labels: RowNumbers) -> int:
    found = 0
    for label, count in enumerate(counts):
        labels[found] = label
        found += count > 0
    return found


@inner
def _sort_afresh(grower: Grower, table: Table, rows: RowNumbers, base: int) -> None:
    """Each attribute's sort starts from the order that the one before has left."""
    keys = grower.spare_keys[: len(rows)]
    for slot, attribute in enumerate(table.numeric):
        column, order = table.values[attribute], grower.orders[slot, base : base + len(rows)]
        for position, row in enumerate(rows):
            order[position], keys[position] = row, _LARGEST if math.isnan(column[row]) else column[row]
        sort_as_weka(keys, order, grower.stack)
        rows = order


@inner
def _weigh_attributes(grower: Grower, table: Table, place: Place, rows: RowNumbers, base: int) -> None:
    for attribute, arity in enumerate(table.arity):
        if arity:
            splitting.weigh_nominal(grower.splitter, table, attribute, place, rows)
    for slot, attribute in enumerate(table.numeric):
        rising = grower.orders[slot, base : base + len(rows)]
        splitting.weigh_numeric(grower.splitter, table, attribute, place, rising)


@inner
def _split(tree: Tree, grower: Grower, table: Table, at: int, attribute: int, base: int, faithful: bool) -> None:
    node, weight_of = tree.nodes[at], grower.splitter.weight_of
    node.attribute, node.branches, node.threshold = attribute, table.arity[attribute] or 2, math.nan
    own = rows = tree.rows[node.start : node.end]
    for slot, numeric in enumerate(table.numeric):
        if numeric == attribute:
            midpoint = grower.splitter.splits[attribute].midpoint
            node.threshold = _sampled_value_up_to(midpoint, table.values[attribute], table.order[slot], grower.copies)
        if faithful and numeric <= attribute:  # J48 weighs an attribute before it sorts by the later ones
            rows = grower.orders[slot, base : base + len(own)]
    for position, row in enumerate(rows):
        grower.spare_keys[position] = weight_of[row]
    sprout(tree, table, at, rows, grower.spare_keys)
    if not table.arity[attribute]:
        node.total = tree.nodes[node.child].inflow + tree.nodes[node.child + 1].inflow  # as J48 adds a cut up
    if faithful and len(table.numeric):
        for position, row in enumerate(grower.orders[-1, base : base + len(own)]):
            own[position], tree.weights[node.start + position] = row, weight_of[row]
    pass_down(tree, table, at)


@inner
def _sampled_value_up_to(limit: float, column: Floats, order: RowNumbers, copies: RowNumbers) -> float:
    low, high = 0, len(order)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if column[order[middle]] <= limit else (low, middle)
    while not copies[order[low]]:
        low -= 1
    return float(column[order[low]])


@inner
def _hand_orders_down(tree: Tree, grower: Grower, table: Table, at: int, base: int) -> None:
    """Put the orders of the children that wait where the node's were. A cursor of -1 marks any other child."""
    node, cursors = tree.nodes[at], grower.cursors
    column, spare = table.values[node.attribute], grower.spare_rows[: node.end - node.start]
    for row in tree.rows[node.start : node.end]:
        grower.branch_by_row[row] = _SHARED if math.isnan(column[row]) else branch_of(node, column[row])
    for order in grower.orders:
        for position in range(len(spare)):
            spare[position] = order[base + position]
        for row in spare:
            taken = grower.branch_by_row[row]
            if taken != _SHARED:
                _append(order, cursors, taken, row)
                continue
            for branch in range(node.branches):
                if exceeds(tree.nodes[node.child + branch].share, 0.0):
                    _append(order, cursors, branch, row)
        for branch, child in enumerate(tree.nodes[node.child : node.child + node.branches]):
            if cursors[branch] >= 0:
                cursors[branch] -= child.end - child.start


@inner
def _append(order: RowNumbers, cursors: Ints, branch: int, row: int) -> None:
    cursor = cursors[np.uint32(branch)]
    if cursor >= 0:
        order[cursor] = row
        cursors[np.uint32(branch)] = cursor + 1
