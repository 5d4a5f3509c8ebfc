"""C4.5's pruning: a subtree gives way to a leaf, or to its own largest branch, unless it promises fewer errors."""

import math
from typing import NamedTuple

from wekatune.backends.compiled.kernel.jit import compiled, inner
from wekatune.backends.compiled.kernel.table import Table
from wekatune.backends.compiled.kernel.tolerance import exceeds, exceeds_by, reaches
from wekatune.backends.compiled.kernel.tree import Tree, add_leaves, commonest_count, pass_down, sprout
from wekatune.core.dataset import Ints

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


@compiled
def prune(tree: Tree, table: Table, confidence: Confidence, stack: Ints) -> None:
    """Children go before their parents. A branch that takes its parent's place is pruned anew."""
    waiting = tree.used[0]
    for at in range(waiting):
        stack[at] = at
    while waiting:
        waiting -= 1
        at = stack[waiting]
        node = tree.nodes[at]
        node.errors = as_leaf = _estimate(tree, at, confidence)
        if not node.branches:
            continue
        as_it_is, largest = _errors_of_children(tree, at), _largest_branch(tree, at)
        copy, rows_used = tree.used[0], tree.used[1]
        as_branch = (
            _copy_with_rows_of(tree, table, largest, at, confidence) if tree.nodes[largest].branches else as_leaf
        )
        if reaches(min(as_it_is, as_branch) + _WORTH_MORE_NODES, as_leaf):
            node.branches = 0
        elif reaches(as_it_is + _WORTH_MORE_NODES, as_branch):
            _replace(tree, at, copy)
            waiting += 1
            for descendant in range(copy + 1, tree.used[0]):
                stack[waiting] = descendant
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
def _copy_with_rows_of(tree: Tree, table: Table, branch: int, source: int, confidence: Confidence) -> float:
    """Append a copy of a branch, with all the rows of another node in it. Gives its estimated errors."""
    at, errors = add_leaves(tree, source, 1), 0.0
    root = tree.nodes[at]
    root.original, root.start, root.end = branch, tree.nodes[source].start, tree.nodes[source].end
    while at < tree.used[0]:
        node = tree.nodes[at]
        original = tree.nodes[node.original]
        if original.branches:
            node.attribute, node.threshold, node.branches = original.attribute, original.threshold, original.branches
            sprout(tree, table, at, tree.rows[node.start : node.end], tree.weights[node.start : node.end])
            pass_down(tree, table, at)
            for offset in range(node.branches):
                tree.nodes[node.child + offset].original = original.child + offset
        else:
            node.empty = original.empty and not exceeds(node.total, 0.0)
            errors += _estimate(tree, at, confidence)
        at += 1
    return errors


@inner
def _replace(tree: Tree, at: int, copy: int) -> None:
    node, new = tree.nodes[at], tree.nodes[copy]
    node.attribute, node.threshold, node.total = new.attribute, new.threshold, new.total
    node.child, node.branches = new.child, new.branches
    for label in range(tree.counts.shape[1]):
        tree.counts[at, label] = tree.counts[copy, label]
    for child in tree.nodes[node.child : node.child + node.branches]:
        child.parent = at


@inner
def _estimate(tree: Tree, at: int, confidence: Confidence) -> float:
    total = tree.nodes[at].total
    return estimated_errors(total, total - commonest_count(tree.counts[at]), confidence) if exceeds(total, 0.0) else 0.0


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
