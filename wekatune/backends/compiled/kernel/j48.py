"""J48 grows a tree, collapses the splits that save no training error, and prunes the rest."""

from typing import NamedTuple

from .growing import Grower, grow, new_grower
from .jit import compiled
from .predicting import Predictor, new_predictor
from .pruning import Confidence, Pruner, collapse, new_pruner, prune
from .table import FoldTable, Sample
from .tree import Tree, new_tree


class J48(NamedTuple):
    """J48's options, and all the memory that fitting one tree after another takes."""

    min_weight: float
    tree: Tree
    grower: Grower
    pruner: Pruner
    predictor: Predictor


def new_j48(table: FoldTable, min_weight: int, confidence: Confidence, room: int = 1) -> J48:
    """`room` multiplies the sizes of the arrays that a tree can outgrow."""
    tree = new_tree(table, room)
    return J48(
        min_weight=float(min_weight),
        tree=tree,
        grower=new_grower(table, tree, room),
        pruner=new_pruner(tree, confidence),
        predictor=new_predictor(table, tree),
    )


@compiled
def fit(j48: J48, table: FoldTable, sample: Sample, weka_order: bool) -> None:
    """Replace `j48.tree` with the sample's tree. growing.py explains `weka_order`."""
    grow(j48.tree, j48.grower, table, sample, j48.min_weight, weka_order)
    collapse(j48.tree)
    prune(j48.tree, j48.pruner, table)
