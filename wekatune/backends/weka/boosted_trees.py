"""Writes `Trees` as a LogitBoost over REPTree, and reads them back.

Every split is on a number and has two branches, so Weka prints a tree in a line for each node.
"""

import jpype
import numpy as np

from wekatune.backends.weka import handles
from wekatune.backends.weka.handles import get_private, set_private
from wekatune.backends.weka.jvm import Java, java
from wekatune.core.dataset import Ints
from wekatune.predictors.trees import LEAF, Trees, trees_a_round

_LOGIT_BOOST = "weka.classifiers.meta.LogitBoost"
_TREE = "weka.classifiers.trees.REPTree"
_NODE = f"{_TREE}$Tree"
_MARK = "grown by LightGBM"
"""The name of the header inside the model, by which it is told from one that Weka trained."""


def write(trees: Trees, header: Java) -> Java:
    """`header` has the trees' inputs, and the class."""
    classes = header.numClasses()
    a_round = trees_a_round(classes)
    for_trees = _with_numeric_class(header)
    learners = handles.new_objects(_TREE, len(trees.roots))
    handles.set_each(learners, "m_Tree", handles.take(_write_nodes(trees, for_trees), trees.roots))
    rounds = handles.slices(learners, np.arange(0, len(learners), a_round), a_round)

    booster = java(_LOGIT_BOOST)()
    booster.setClassifier(java(_TREE)())
    booster.setNumIterations(len(rounds))
    # Weka multiplies each score by (K - 1) / K. With two classes it adds half to one and takes half from the other.
    booster.setShrinkage(1.0 if classes == 2 else classes / (classes - 1))
    set_private(booster, "m_Classifiers", java("java.util.ArrayList")(java("java.util.Arrays").asList(rounds)))
    set_private(booster, "m_NumGenerated", jpype.JInt(len(rounds)))
    set_private(booster, "m_NumClasses", jpype.JInt(classes))
    set_private(booster, "m_ClassAttribute", header.classAttribute())
    set_private(booster, "m_NumericClassData", for_trees)
    return booster


def _with_numeric_class(header: Java) -> Java:
    changed = java("weka.core.Instances")(header, 0)
    position = header.classIndex()
    changed.setClassIndex(-1)
    changed.replaceAttributeAt(java("weka.core.Attribute")(header.classAttribute().name()), position)
    changed.setClassIndex(position)
    changed.setRelationName(_MARK)
    return changed


def _write_nodes(trees: Trees, header: Java) -> Java:
    nodes = handles.new_objects(_NODE, len(trees.inputs), java(_TREE)())
    handles.set_all(nodes, "m_Info", header)

    is_leaf = trees.inputs == LEAF
    leaves = handles.take(nodes, np.flatnonzero(is_leaf))
    handles.set_each(leaves, "m_ClassProbs", handles.slices(jpype.JDouble[:](trees.values), np.flatnonzero(is_leaf), 1))
    no_counts = jpype.JDouble[:]([0, 0])
    handles.set_all(leaves, "m_Distribution", no_counts)  # only printing needs these two
    handles.set_all(leaves, "m_HoldOutDist", no_counts)

    splits = handles.take(nodes, np.flatnonzero(~is_leaf))
    inputs = trees.inputs[~is_leaf]
    attributes = inputs + (inputs >= header.classIndex())
    handles.set_each(splits, "m_Attribute", jpype.JInt[:](attributes.astype(np.int32)))
    handles.set_each(splits, "m_SplitPoint", jpype.JDouble[:](trees.values[~is_leaf]))
    handles.set_each(splits, "m_Successors", handles.slices(nodes, trees.left_children[~is_leaf], 2))
    all_left_or_all_right = jpype.JArray.of(np.eye(2))
    handles.set_each(splits, "m_Prop", handles.take(all_left_or_all_right, trees.missing_goes_right[~is_leaf]))
    return nodes


def is_written_here(classifier: Java) -> bool:
    if classifier.getClass() != java(_LOGIT_BOOST).class_:
        return False
    header = get_private(classifier, "m_NumericClassData")
    return header is not None and bool(header.relationName() == _MARK)


def read(booster: Java) -> Trees:
    learners = handles.flattened(get_private(booster, "m_Classifiers").toArray(), _TREE)
    roots = handles.get_each(learners, "m_Tree")

    # Level by level through all trees, since a call to Java for each node would be slow.
    levels = []
    level = roots
    while len(level):
        levels.append(level)
        has_children = np.asarray(handles.get_each(level, "m_Attribute")) != LEAF
        parents = handles.take(level, np.flatnonzero(has_children))
        level = handles.flattened(handles.get_each(parents, "m_Successors"), _NODE)
    nodes = handles.flattened(jpype.JObject[:](levels), _NODE)

    attributes = np.array(handles.get_each(nodes, "m_Attribute"), dtype=np.int64)
    is_split = attributes != LEAF
    splits = handles.take(nodes, np.flatnonzero(is_split))
    leaves = handles.take(nodes, np.flatnonzero(~is_split))
    values = np.array(handles.get_each(nodes, "m_SplitPoint"))
    values[~is_split] = handles.items(handles.get_each(leaves, "m_ClassProbs"), 0)
    missing_goes_right = np.zeros(len(nodes), dtype=bool)
    missing_goes_right[is_split] = handles.items(handles.get_each(splits, "m_Prop"), 1) > 0
    inputs = attributes - (attributes > get_private(booster, "m_NumericClassData").classIndex())
    return Trees(np.arange(len(roots)), inputs, values, missing_goes_right, _left_children(is_split, len(roots)))


def _left_children(is_split: Ints, tree_count: int) -> Ints:
    """In level order, the roots are followed by the two children of each split in turn."""
    return np.where(is_split, tree_count + 2 * (np.cumsum(is_split) - 1), 0)
