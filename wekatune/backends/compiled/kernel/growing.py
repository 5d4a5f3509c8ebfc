"""Grows an unpruned tree, in one of two ways that give the same tree but for the last bits of its weights.

The quick way takes a repeated row once, and hands each attribute's order down from the root. The faithful way
sorts at every node as J48 does, and so adds up fractional weights in J48's order.
"""

import math
from typing import NamedTuple

import numpy as np

from wekatune.backends.compiled.kernel import ordering, splitting
from wekatune.backends.compiled.kernel.jit import compiled, inner
from wekatune.backends.compiled.kernel.ordering import Orders
from wekatune.backends.compiled.kernel.splitting import NO_ATTRIBUTE, Place, Splitter
from wekatune.backends.compiled.kernel.table import MOST_IN_AN_ENTRY, Entries, RowNumbers, Sample, Table
from wekatune.backends.compiled.kernel.tolerance import exceeds, reaches
from wekatune.backends.compiled.kernel.tree import (
    ROOT,
    Node,
    NoRoomError,
    Tree,
    add_leaves,
    add_row,
    commonest_count,
    pass_down,
    reserve_rows,
    sprout,
)
from wekatune.core.dataset import Floats, Ints


class Grower(NamedTuple):
    splitter: Splitter
    orders: Orders
    copies: RowNumbers
    """By row, in the sample."""
    root_weights: Floats
    """By row, of all its copies."""
    waiting: Ints
    """A stack of nodes."""
    present: RowNumbers
    seen: np.typing.NDArray[np.bool_]


def new_grower(table: Table, tree: Tree, room: int) -> Grower:
    rows = len(table.classes)
    return Grower(
        splitting.new_splitter(table),
        ordering.new_orders(table, room),
        copies=np.empty(rows, np.uint32),
        root_weights=np.empty(rows),
        waiting=np.empty(len(tree.nodes), np.int64),
        present=np.empty(table.class_count + 1, np.uint32),
        seen=np.zeros(table.class_count, bool),
    )


@compiled
def grow(tree: Tree, grower: Grower, table: Table, sample: Sample, least: float, faithful: bool) -> None:
    """`least` is J48's M."""
    counted = _plant(tree, grower, table, sample, faithful)
    root = tree.nodes[ROOT]
    root.side, root.base, grower.waiting[0] = 0, 0, ROOT
    waiting = int(_may_split(tree, ROOT, least))
    while waiting:
        waiting -= 1
        at = grower.waiting[waiting]
        node = tree.nodes[at]
        rows = tree.rows[node.start : node.end]
        classes, intact = _enter(tree, grower, table, node)
        if faithful:
            ordering.order_as_weka(grower.orders, table, node, rows)
        present = grower.present[:classes]
        place = Place(rows, node.total, tree.counts[at], present, least, counted and intact, sample.resampled)
        splitting.weigh_nominals(grower.splitter, table, place)
        for slot, attribute in enumerate(table.numeric):
            entries = grower.orders.sides[node.side, slot, node.base : node.base + len(rows)]
            splitting.weigh_numeric(grower.splitter, table, attribute, place, entries)
        best = splitting.best_attribute(grower.splitter, table, len(sample.rows))
        if best != NO_ATTRIBUTE:
            _split(tree, grower, table, at, best, faithful)
            before, waiting = waiting, _queue_children(tree, grower, node, least, waiting)
            if waiting > before and len(table.numeric) and not faithful:
                ordering.hand_down(grower.orders, tree, table, node)


@inner
def _plant(tree: Tree, grower: Grower, table: Table, sample: Sample, faithful: bool) -> bool:
    """Make the root. Gives whether its entries' counts are its rows' weights."""
    copies, weights = grower.copies, grower.root_weights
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
        return False
    counted = True
    for row in range(len(copies)):
        weights[row] = weight = copies[row] * sample.weights[row]
        if copies[row]:
            add_row(tree, ROOT, row, table.classes[row], weight)
            counted &= weight == math.floor(weight) and weight <= MOST_IN_AN_ENTRY
    ordering.order_root(grower.orders, table, copies, weights)
    return counted and tree.nodes[ROOT].total < len(table.x_ln_x)


@inner
def _may_split(tree: Tree, at: int, least: float) -> bool:
    node = tree.nodes[at]
    node.empty = not exceeds(node.total, 0.0)
    return reaches(node.total, 2 * least) and exceeds(node.total, commonest_count(tree.counts[at]))


@inner
def _enter(tree: Tree, grower: Grower, table: Table, node: Node) -> tuple[int, bool]:
    """Note a node's weights and classes. Gives the number of classes, and whether no row has been shared."""
    intact, classes = True, 0
    for position in range(node.start, node.end):
        row, weight = tree.rows[position], tree.weights[position]
        grower.splitter.weight_of[row], grower.seen[table.classes[row]] = weight, True
        intact &= weight == grower.root_weights[row]
    for label in range(table.class_count):
        grower.present[classes] = label
        classes += grower.seen[label]
        grower.seen[label] = False
    return classes, intact


@inner
def _split(tree: Tree, grower: Grower, table: Table, at: int, attribute: int, faithful: bool) -> None:
    node, orders, weight_of = tree.nodes[at], grower.orders, grower.splitter.weight_of
    node.attribute, node.branches, node.threshold = attribute, table.arity[attribute] or 2, math.nan
    rows, weights = tree.rows[node.start : node.end], tree.weights[node.start : node.end]
    sorted_by = -1
    for slot, numeric in enumerate(table.numeric):
        sorted_by += numeric <= attribute
        if numeric == attribute:
            midpoint = grower.splitter.splits[attribute].midpoint
            node.threshold = _sampled_value_up_to(midpoint, table.order[slot], grower.copies)
    if faithful and sorted_by >= 0:  # J48 weighs an attribute before it sorts by the later ones
        _rearrange(rows, weights, orders.sides[node.side, sorted_by, node.base :], weight_of)
    sprout(tree, table, at)
    if not table.arity[attribute]:
        node.total = tree.nodes[node.child].inflow + tree.nodes[node.child + 1].inflow  # as J48 adds a cut up
    if faithful and len(table.numeric):
        _rearrange(rows, weights, orders.sides[node.side, -1, node.base :], weight_of)
    pass_down(tree, table, at)


@inner
def _rearrange(rows: RowNumbers, weights: Floats, entries: Entries, weight_of: Floats) -> None:
    for position in range(len(rows)):
        rows[position], weights[position] = entries[position].row, weight_of[entries[position].row]


@inner
def _sampled_value_up_to(limit: float, order: Entries, copies: RowNumbers) -> float:
    low, high = 0, len(order)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if order[middle].value <= limit else (low, middle)
    while not copies[order[low].row]:
        low -= 1
    return float(order[low].value)


@inner
def _queue_children(tree: Tree, grower: Grower, node: Node, least: float, waiting: int) -> int:
    """Gives the stack's new height."""
    top = node.base
    for at in range(node.child, node.child + node.branches):
        child = tree.nodes[at]
        child.side, child.base, child.waits = 1 - node.side, top, _may_split(tree, at, least)
        if child.waits:
            grower.waiting[waiting] = at
            waiting += 1
            top += child.end - child.start
    if top >= grower.orders.sides.shape[2]:
        raise NoRoomError
    return waiting
