"""C4.5's pruning: a subtree gives way to a leaf, or to its own largest branch, unless it promises fewer errors.

Putting the largest branch in its parent's place is called subtree raising.
"""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .jit import compiled, inlined
from .summing import sum_in_order
from .table import FoldTable
from .tolerance import exceeds, exceeds_by, reaches
from .tree import NODES, ROWS, Tree, add_children, add_leaves, branch_of, children_of, distribute_rows, majority_count

_WORTH_A_SPLIT = 1e-3
"""The training errors that a subtree must save."""
_WORTH_MORE_NODES = 0.1
"""The estimated errors that a larger tree must save."""
_CONTINUITY_CORRECTION = 0.5


class Confidence(NamedTuple):
    level: float
    """J48's C, as the 32-bit number that Weka keeps."""
    z_score: float
    """The normal distribution's quantile for 1 - C."""


class Pruner(NamedTuple):
    """J48's confidence, and the memory for pruning a tree."""

    confidence: Confidence
    stack: Ints
    """The nodes that wait to be pruned."""
    hosts: Ints
    """The leaves of a branch that would get rows of its siblings if it were raised."""
    host_counts: Floats
    """By host and class: the weight that it would then have."""


def new_pruner(tree: Tree, confidence: Confidence) -> Pruner:
    stack, hosts = np.empty((2, len(tree.nodes)), np.int64)
    return Pruner(confidence, stack, hosts, host_counts=np.empty(tree.counts.shape))


@compiled
def collapse(tree: Tree) -> None:
    """Undo the splits that save no training error."""
    for index in range(tree.used[NODES] - 1, -1, -1):
        node = tree.nodes[index]
        errors_as_leaf = node.total - majority_count(tree.counts[index])
        if not node.branch_count:
            node.errors = errors_as_leaf
            continue
        node.errors = _errors_of_children(tree, index)
        if not exceeds_by(errors_as_leaf, node.errors, _WORTH_A_SPLIT):
            node.branch_count = 0


@compiled
def prune(tree: Tree, pruner: Pruner, table: FoldTable) -> None:
    """Prune the children before their parents. A branch that is raised is pruned anew, with its additional rows."""
    height = tree.used[NODES]
    for index in range(height):
        pruner.stack[index] = index
    while height:
        height -= 1
        index = pruner.stack[height]
        node = tree.nodes[index]
        errors_as_leaf = _leaf_errors(node.total, tree.counts[index], pruner.confidence)
        node.errors = errors_as_leaf
        if not node.branch_count:
            continue

        errors_as_is = _errors_of_children(tree, index)
        largest = _largest_branch(tree, index)
        # A copy of the largest branch, if one is needed, is appended to the tree from here on.
        nodes_used = tree.used[NODES]
        rows_used = tree.used[ROWS]
        errors_if_raised = errors_as_leaf
        if tree.nodes[largest].branch_count:
            errors_if_raised = _errors_with_siblings_rows(tree, pruner, table, largest)
        if math.isnan(errors_if_raised):
            errors_if_raised = _copy_with_parents_rows(tree, table, largest, pruner.confidence)

        if reaches(min(errors_as_is, errors_if_raised) + _WORTH_MORE_NODES, errors_as_leaf):
            node.branch_count = 0
        elif reaches(errors_as_is + _WORTH_MORE_NODES, errors_if_raised):
            if tree.used[NODES] == nodes_used:
                _copy_with_parents_rows(tree, table, largest, pruner.confidence)
            _replace(tree, index, nodes_used)
            # The node is still on the stack, and goes again after its new descendants.
            height += 1
            for descendant in range(nodes_used + 1, tree.used[NODES]):
                pruner.stack[height] = descendant
                height += 1
            continue
        else:
            node.errors = errors_as_is

        # The branch was not raised, so any copy of it is dropped.
        tree.used[NODES] = nodes_used
        tree.used[ROWS] = rows_used


@inlined
def _errors_of_children(tree: Tree, index: int) -> float:
    errors = 0.0
    for child in children_of(tree.nodes[index]):
        errors += tree.nodes[child].errors
    return errors


@inlined
def _largest_branch(tree: Tree, index: int) -> int:
    """Return the child with the most weight. Among equals, J48 takes the last."""
    node = tree.nodes[index]
    largest: int = node.first_child
    largest_weight = 0.0
    for child in children_of(node):
        if reaches(tree.nodes[child].inflow, largest_weight):
            largest = child
            largest_weight = tree.nodes[child].inflow
    return largest


@inlined
def _errors_with_siblings_rows(tree: Tree, pruner: Pruner, table: FoldTable, branch: int) -> float:
    """Return the same errors as `_copy_with_parents_rows`, by moving only the rows of the branch's siblings.

    The result is NaN if they meet missing values, since they would then change how other rows are shared.
    """
    parent = tree.nodes[tree.nodes[branch].parent]
    if parent.has_missing:
        return math.nan

    host_count = 0
    for sibling in children_of(parent):
        if sibling == branch:
            continue
        for position in range(tree.nodes[sibling].start, tree.nodes[sibling].end):
            row = tree.rows[position]
            index = branch
            while tree.nodes[index].branch_count:
                node = tree.nodes[index]
                value = table.values[node.attribute, row]
                if node.has_missing or math.isnan(value):
                    return math.nan
                index = node.first_child + branch_of(node, value)

            leaf = tree.nodes[index]
            # `host` is never cleared, so it counts only if the list of hosts agrees with it.
            is_host = 0 <= leaf.host < host_count and pruner.hosts[leaf.host] == index
            if not is_host:
                leaf.host = host_count
                pruner.hosts[host_count] = index
                for label in range(table.class_count):
                    pruner.host_counts[host_count, label] = tree.counts[index, label]
                host_count += 1
            pruner.host_counts[leaf.host, table.classes[row]] += tree.weights[position]

    errors: float = tree.nodes[branch].errors
    for host in range(host_count):
        counts = pruner.host_counts[host]
        errors_before = tree.nodes[pruner.hosts[host]].errors
        errors += _leaf_errors(sum_in_order(counts), counts, pruner.confidence) - errors_before
    return errors


@inlined
def _copy_with_parents_rows(tree: Tree, table: FoldTable, branch: int, confidence: Confidence) -> float:
    """Append a copy of a branch, and send all its parent's rows down the copy. Return the copy's estimated errors."""
    parent = tree.nodes[branch].parent
    index = add_leaves(tree, parent, 1)
    top = tree.nodes[index]
    top.original = branch
    top.start, top.end = tree.nodes[parent].start, tree.nodes[parent].end

    errors = 0.0
    while index < tree.used[NODES]:
        node = tree.nodes[index]
        original = tree.nodes[node.original]
        if original.branch_count:
            node.attribute = original.attribute
            node.threshold = original.threshold
            node.branch_count = original.branch_count
            add_children(tree, table, index)
            distribute_rows(tree, table, index)
            for offset in range(node.branch_count):
                tree.nodes[node.first_child + offset].original = original.first_child + offset
        else:
            node.empty = original.empty and not exceeds(node.total, 0.0)
            errors += _leaf_errors(node.total, tree.counts[index], confidence)
        index += 1
    return errors


@inlined
def _replace(tree: Tree, index: int, replacement_index: int) -> None:
    """Give a node the test, the weights and the children of another."""
    node = tree.nodes[index]
    replacement = tree.nodes[replacement_index]
    node.attribute = replacement.attribute
    node.threshold = replacement.threshold
    node.total = replacement.total
    node.first_child = replacement.first_child
    node.branch_count = replacement.branch_count
    node.has_missing = replacement.has_missing
    for label in range(tree.counts.shape[1]):
        tree.counts[index, label] = tree.counts[replacement_index, label]
    for child in children_of(node):
        tree.nodes[child].parent = index


@inlined
def _leaf_errors(total: float, counts: Floats, confidence: Confidence) -> float:
    """Return the estimated errors of a leaf with these weights by class."""
    if not exceeds(total, 0.0):
        return 0.0
    return estimated_errors(total, total - majority_count(counts), confidence)


@compiled
def estimated_errors(total: float, wrong: float, confidence: Confidence) -> float:
    """Return the upper confidence limit of a leaf's errors."""
    if wrong >= 1:
        return _wilson_limit(total, wrong, confidence.z_score)
    # The normal approximation fails below one error, so interpolate from the binomial's exact limit for no error.
    limit_for_none: float = total * (1 - confidence.level ** (1 / total))
    limit_for_one = _wilson_limit(total, 1.0, confidence.z_score)
    return limit_for_none + wrong * (limit_for_one - limit_for_none)


@inlined
def _wilson_limit(total: float, wrong: float, z_score: float) -> float:
    """Return the upper end of Wilson's interval, as a number of errors."""
    corrected = wrong + _CONTINUITY_CORRECTION
    if corrected >= total:
        return max(total, wrong)
    rate = corrected / total
    z_term = z_score * z_score / total
    half_width = z_score * math.sqrt((rate * (1 - rate) + z_term / 4) / total)
    return total * (rate + z_term / 2 + half_width) / (1 + z_term)
