"""C4.5's pruning: a subtree gives way to a leaf, or to its own largest branch, unless it promises fewer errors."""

import math
from typing import NamedTuple

import numpy as np

from wekatune.backends.compiled.kernel.jit import compiled, inner
from wekatune.backends.compiled.kernel.sampling import total_of
from wekatune.backends.compiled.kernel.table import Table
from wekatune.backends.compiled.kernel.tolerance import exceeds, exceeds_by, reaches
from wekatune.backends.compiled.kernel.tree import Tree, add_leaves, branch_of, commonest_count, pass_down, sprout
from wekatune.core.dataset import Floats, Ints

_WORTH_A_SPLIT = 1e-3
"""The training errors that a subtree must save."""
_WORTH_MORE_NODES = 0.1
"""The estimated errors that a larger tree must save."""


class Confidence(NamedTuple):
    level: float
    """J48's C, as the 32-bit number that Weka keeps."""
    z: float
    """The normal distribution's quantile for 1 - C."""


@compiled
def collapse(tree: Tree) -> None:
    """Undo the splits that save no training error."""
    for at in range(tree.used[0] - 1, -1, -1):
        node = tree.nodes[at]
        as_leaf = node.total - commonest_count(tree.counts[at])
        node.errors = _errors_of_children(tree, at) if node.branches else as_leaf
        if node.branches and not exceeds_by(as_leaf, node.errors, _WORTH_A_SPLIT):
            node.branches = 0


class Pruner(NamedTuple):
    confidence: Confidence
    stack: Ints
    hosts: Ints
    """The leaves that a sibling's rows would reach."""
    host_counts: Floats


def new_pruner(tree: Tree, confidence: Confidence) -> Pruner:
    stack, hosts = np.empty((2, len(tree.nodes)), np.int64)
    return Pruner(confidence, stack, hosts, np.empty(tree.counts.shape))


@compiled
def prune(tree: Tree, pruner: Pruner, table: Table) -> None:
    """Children go before their parents. A branch that takes its parent's place is pruned anew."""
    waiting = tree.used[0]
    for at in range(waiting):
        pruner.stack[at] = at
    while waiting:
        waiting -= 1
        at = pruner.stack[waiting]
        node = tree.nodes[at]
        node.errors = as_leaf = _estimate(node.total, tree.counts[at], pruner.confidence)
        if not node.branches:
            continue
        as_it_is, largest = _errors_of_children(tree, at), _largest_branch(tree, at)
        copy, rows_used = tree.used[0], tree.used[1]
        as_branch = (
            _errors_with_siblings_rows(tree, pruner, table, largest) if tree.nodes[largest].branches else as_leaf
        )
        if math.isnan(as_branch):
            as_branch = _copy_with_parents_rows(tree, table, largest, pruner.confidence)
        if reaches(min(as_it_is, as_branch) + _WORTH_MORE_NODES, as_leaf):
            node.branches = 0
        elif reaches(as_it_is + _WORTH_MORE_NODES, as_branch):
            if tree.used[0] == copy:
                _copy_with_parents_rows(tree, table, largest, pruner.confidence)
            _replace(tree, at, copy)
            waiting += 1
            for descendant in range(copy + 1, tree.used[0]):
                pruner.stack[waiting] = descendant
                waiting += 1
            continue
        else:
            node.errors = as_it_is
        tree.used[0], tree.used[1] = copy, rows_used


@inner
def _errors_of_children(tree: Tree, at: int) -> float:
    node, errors = tree.nodes[at], 0.0
    for child in tree.nodes[node.child : node.child + node.branches]:
        errors += child.errors
    return errors


@inner
def _largest_branch(tree: Tree, at: int) -> int:
    """The last of equals."""
    node, most = tree.nodes[at], 0.0
    largest: int = node.child
    for child in range(node.child, node.child + node.branches):
        if reaches(tree.nodes[child].inflow, most):
            largest, most = child, tree.nodes[child].inflow
    return largest


@inner
def _errors_with_siblings_rows(tree: Tree, pruner: Pruner, table: Table, branch: int) -> float:
    """What `_copy_with_parents_rows` gives, from the few rows that move. NaN if they would change any shares."""
    parent, hosts = tree.nodes[tree.nodes[branch].parent], 0
    if parent.shares_rows:
        return math.nan
    for sibling in range(parent.child, parent.child + parent.branches):
        for position in range(tree.nodes[sibling].start, tree.nodes[sibling].end if sibling != branch else 0):
            row, at = tree.rows[position], branch
            while tree.nodes[at].branches:
                node = tree.nodes[at]
                value = table.values[node.attribute, row]
                if node.shares_rows or math.isnan(value):
                    return math.nan
                at = node.child + branch_of(node, value)
            leaf = tree.nodes[at]
            if not (0 <= leaf.host < hosts and pruner.hosts[leaf.host] == at):
                leaf.host, pruner.hosts[hosts] = hosts, at
                for label in range(table.class_count):
                    pruner.host_counts[hosts, label] = tree.counts[at, label]
                hosts += 1
            pruner.host_counts[leaf.host, table.classes[row]] += tree.weights[position]
    errors: float = tree.nodes[branch].errors
    for host in range(hosts):
        counts = pruner.host_counts[host]
        errors += _estimate(total_of(counts), counts, pruner.confidence) - tree.nodes[pruner.hosts[host]].errors
    return errors


@inner
def _copy_with_parents_rows(tree: Tree, table: Table, branch: int, confidence: Confidence) -> float:
    """Append a copy of a branch that has all its parent's rows. Gives its estimated errors."""
    source = tree.nodes[branch].parent
    at, errors = add_leaves(tree, source, 1), 0.0
    root = tree.nodes[at]
    root.original, root.start, root.end = branch, tree.nodes[source].start, tree.nodes[source].end
    while at < tree.used[0]:
        node = tree.nodes[at]
        original = tree.nodes[node.original]
        if original.branches:
            node.attribute, node.threshold, node.branches = original.attribute, original.threshold, original.branches
            sprout(tree, table, at)
            pass_down(tree, table, at)
            for offset in range(node.branches):
                tree.nodes[node.child + offset].original = original.child + offset
        else:
            node.empty = original.empty and not exceeds(node.total, 0.0)
            errors += _estimate(node.total, tree.counts[at], confidence)
        at += 1
    return errors


@inner
def _replace(tree: Tree, at: int, copy: int) -> None:
    node, new = tree.nodes[at], tree.nodes[copy]
    node.attribute, node.threshold, node.total = new.attribute, new.threshold, new.total
    node.child, node.branches, node.shares_rows = new.child, new.branches, new.shares_rows
    for label in range(tree.counts.shape[1]):
        tree.counts[at, label] = tree.counts[copy, label]
    for child in tree.nodes[node.child : node.child + node.branches]:
        child.parent = at


@inner
def _estimate(total: float, counts: Floats, confidence: Confidence) -> float:
    return estimated_errors(total, total - commonest_count(counts), confidence) if exceeds(total, 0.0) else 0.0


@compiled
def estimated_errors(total: float, wrong: float, confidence: Confidence) -> float:
    """The upper confidence limit of a leaf's errors."""
    if wrong >= 1:
        return _normal_limit(total, wrong, confidence.z)
    # The normal approximation fails below one error, so go from the binomial's exact limit at none.
    at_none: float = total * (1 - confidence.level ** (1 / total))
    return at_none + wrong * (_normal_limit(total, 1.0, confidence.z) - at_none)


@inner
def _normal_limit(total: float, wrong: float, z: float) -> float:
    """Wilson's interval, with a correction for continuity."""
    if wrong + 0.5 >= total:
        return max(total, wrong)
    rate, z_term = (wrong + 0.5) / total, z * z / total
    return total * (rate + z_term / 2 + z * math.sqrt((rate * (1 - rate) + z_term / 4) / total)) / (1 + z_term)
