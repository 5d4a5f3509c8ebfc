"""J48, from its parts."""

from typing import NamedTuple

from wekatune.backends.compiled.kernel.growing import Grower, grow, new_grower
from wekatune.backends.compiled.kernel.jit import compiled
from wekatune.backends.compiled.kernel.predicting import Walker, new_walker
from wekatune.backends.compiled.kernel.pruning import Confidence, Pruner, collapse, new_pruner, prune
from wekatune.backends.compiled.kernel.table import Sample, Table
from wekatune.backends.compiled.kernel.tree import Tree, new_tree


class J48(NamedTuple):
    """Its options, and all the memory that fitting one tree after another takes."""

    least: float
    tree: Tree
    grower: Grower
    pruner: Pruner
    walker: Walker


def new_j48(table: Table, least: int, confidence: Confidence, room: int = 1) -> J48:
    tree = new_tree(table, room)
    return J48(float(least), tree, new_grower(table, tree, room), new_pruner(tree, confidence), new_walker(table, tree))


@compiled
def fit(j48: J48, table: Table, sample: Sample, faithful: bool) -> None:
    grow(j48.tree, j48.grower, table, sample, j48.least, faithful)
    collapse(j48.tree)
    prune(j48.tree, j48.pruner, table)
