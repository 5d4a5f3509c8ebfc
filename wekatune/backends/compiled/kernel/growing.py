"""Grows an unpruned tree, in one of two ways that give the same tree but for the last bits of its weights.

The quick way takes a repeated row once, and hands each attribute's sorted order down from the root. With `weka_order`,
the rows are sorted at every node as J48 sorts them, so that fractional weights are added up in J48's order.
"""

import math
from typing import NamedTuple

import numpy as np

from . import ordering, splitting
from .arrays import Flags, Floats, Indices, Ints
from .jit import compiled, inlined
from .ordering import MOST_IN_AN_ENTRY, Orders
from .splitting import NO_ATTRIBUTE, NodeRows, Splitter
from .table import FoldTable, Sample
from .tolerance import exceeds, reaches
from .tree import (
    NODES,
    ROOT,
    ROWS,
    Node,
    NoRoomError,
    Tree,
    add_children,
    add_leaves,
    add_row,
    children_of,
    distribute_rows,
    majority_count,
    reserve_rows,
)

_NO_SLOT = -1


class Grower(NamedTuple):
    """The memory for growing a tree."""

    splitter: Splitter
    orders: Orders
    copies: Indices
    """By row: how often the sample has it."""
    root_weights: Floats
    """By row: the weight of all its copies. Only the quick way sets these."""
    stack: Ints
    """The nodes that wait to be split."""
    present_classes: Indices
    class_seen: Flags


def new_grower(table: FoldTable, tree: Tree, room: int) -> Grower:
    row_count = len(table.classes)
    return Grower(
        splitter=splitting.new_splitter(table),
        orders=ordering.new_orders(table, room),
        copies=np.empty(row_count, np.uint32),
        root_weights=np.empty(row_count),
        stack=np.empty(len(tree.nodes), np.int64),
        present_classes=np.empty(table.class_count + 1, np.uint32),
        class_seen=np.zeros(table.class_count, bool),
    )


@compiled
def grow(tree: Tree, grower: Grower, table: FoldTable, sample: Sample, min_weight: float, weka_order: bool) -> None:
    """Replace the tree with the sample's unpruned tree. `min_weight` is J48's M."""
    root_is_whole = _make_root(tree, grower, table, sample, weka_order)
    if not _may_split(tree, ROOT, min_weight):
        return
    grower.stack[0] = ROOT
    height = 1
    while height:
        height -= 1
        index = grower.stack[height]
        node = tree.nodes[index]
        rows = tree.rows[node.start : node.end]
        present_count, has_root_weights = _load_node(tree, grower, table, node)
        if weka_order:
            ordering.order_as_weka(grower.orders, table, node, rows)

        present_classes = grower.present_classes[:present_count]
        is_whole = root_is_whole and has_root_weights
        node_rows = NodeRows(
            rows, node.total, tree.counts[index], present_classes, min_weight, is_whole, sample.resampled
        )
        splitting.score_nominals(grower.splitter, table, node_rows)
        splitting.score_numerics(grower.splitter, table, node_rows, grower.orders.entries[node.side], node.first_entry)
        best = splitting.choose_attribute(grower.splitter, table, len(sample.rows))
        if best == NO_ATTRIBUTE:
            continue

        _split(tree, grower, table, index, best, weka_order)
        queued = _queue_children(tree, grower, node, min_weight, height)
        height += queued
        if queued and len(table.numeric) and not weka_order:
            ordering.distribute_entries(grower.orders, tree, table, node)


@inlined
def _make_root(tree: Tree, grower: Grower, table: FoldTable, sample: Sample, weka_order: bool) -> bool:
    """Start a tree with one node. Return whether its weights are whole numbers that entries and lookups can hold."""
    copies = grower.copies
    for row in range(len(copies)):
        copies[row] = 0
    for row in sample.rows:
        copies[row] += 1

    tree.used[NODES] = 0
    tree.used[ROWS] = 0
    add_leaves(tree, ROOT, 1)
    root = tree.nodes[ROOT]
    root.side = 0
    root.first_entry = 0
    reserve_rows(tree, root, len(sample.rows))
    if weka_order:
        for row in sample.rows:
            add_row(tree, ROOT, row, table.classes[row], sample.weights[row])
        return False

    all_whole = True
    for row in range(len(copies)):
        weight = copies[row] * sample.weights[row]
        grower.root_weights[row] = weight
        if copies[row]:
            add_row(tree, ROOT, row, table.classes[row], weight)
            all_whole &= weight == math.floor(weight) and weight <= MOST_IN_AN_ENTRY
    ordering.order_root(grower.orders, table, root, copies, grower.root_weights)
    return all_whole and root.total < len(table.x_ln_x)


@inlined
def _may_split(tree: Tree, index: int, min_weight: float) -> bool:
    """Mark a new node if it is empty. Return whether it has weight for two branches, and more than one class."""
    node = tree.nodes[index]
    node.empty = not exceeds(node.total, 0.0)
    return reaches(node.total, 2 * min_weight) and exceeds(node.total, majority_count(tree.counts[index]))


@inlined
def _load_node(tree: Tree, grower: Grower, table: FoldTable, node: Node) -> tuple[int, bool]:
    """Give the splitter a node's weights, and list the classes present.

    Return the number of those classes, and whether every row still has the weight that it had at the root.
    """
    has_root_weights = True
    for position in range(node.start, node.end):
        row = tree.rows[position]
        weight = tree.weights[position]
        grower.splitter.weight_by_row[row] = weight
        grower.class_seen[table.classes[row]] = True
        has_root_weights &= weight == grower.root_weights[row]

    present_count = 0
    for label in range(table.class_count):
        # A class that was not seen is overwritten by the next one, which spares a jump.
        grower.present_classes[present_count] = label
        present_count += grower.class_seen[label]
        grower.class_seen[label] = False
    return present_count, has_root_weights


@inlined
def _split(tree: Tree, grower: Grower, table: FoldTable, index: int, attribute: int, weka_order: bool) -> None:
    """Make a node test the attribute, and give it children with their rows."""
    node = tree.nodes[index]
    is_numeric = table.arity[attribute] == 0
    slot = _last_slot_up_to(table, attribute)
    node.attribute = attribute
    if is_numeric:
        midpoint = grower.splitter.splits[attribute].midpoint
        node.branch_count = 2
        node.threshold = _sampled_value_up_to(midpoint, table.values[attribute], table.sorted_rows[slot], grower.copies)
    else:
        node.branch_count = table.arity[attribute]
        node.threshold = math.nan

    # J48 sorts its rows by each numeric attribute in turn. So it weighs the branches in the order left by the last
    # sort up to this attribute, and hands the rows down in the order left by the last sort of all.
    if weka_order and slot != _NO_SLOT:
        _reorder_rows(tree, grower, node, slot)
    add_children(tree, table, index)
    if is_numeric:
        # J48 adds up the total of a numeric split branch by branch, and not row by row.
        node.total = tree.nodes[node.first_child].inflow + tree.nodes[node.first_child + 1].inflow
    if weka_order and len(table.numeric):
        _reorder_rows(tree, grower, node, len(table.numeric) - 1)
    distribute_rows(tree, table, index)


@inlined
def _last_slot_up_to(table: FoldTable, attribute: int) -> int:
    """Return the attribute's slot if it is numeric, or else that of the last numeric one before it, or `_NO_SLOT`."""
    last_slot = _NO_SLOT
    for slot, numeric_attribute in enumerate(table.numeric):
        if numeric_attribute <= attribute:
            last_slot = slot
    return last_slot


@inlined
def _reorder_rows(tree: Tree, grower: Grower, node: Node, slot: int) -> None:
    """Put a node's rows and weights in the order of its entries for one numeric attribute."""
    entries = grower.orders.entries[node.side, slot, node.first_entry :]
    for offset in range(node.end - node.start):
        row = entries[offset].row
        tree.rows[node.start + offset] = row
        tree.weights[node.start + offset] = grower.splitter.weight_by_row[row]


@inlined
def _sampled_value_up_to(limit: float, column: Floats, sorted_rows: Indices, copies: Indices) -> float:
    """Return the sample's largest value that is not above the limit, which C4.5 takes for the threshold."""
    low, high = 0, len(sorted_rows)
    while high - low > 1:
        middle = (low + high) // 2
        if column[sorted_rows[middle]] <= limit:
            low = middle
        else:
            high = middle
    while not copies[sorted_rows[low]]:
        low -= 1
    return float(column[sorted_rows[low]])


@inlined
def _queue_children(tree: Tree, grower: Grower, node: Node, min_weight: float, height: int) -> int:
    """Push the children that may be split onto a stack of this height, and place their entries. Return their number."""
    queued = 0
    next_entry = node.first_entry
    for index in children_of(node):
        child = tree.nodes[index]
        child.side = 1 - node.side
        child.first_entry = next_entry
        child.waits = _may_split(tree, index, min_weight)
        if child.waits:
            grower.stack[height + queued] = index
            queued += 1
            next_entry += child.end - child.start
    if next_entry >= grower.orders.entries.shape[2]:
        raise NoRoomError
    return queued
