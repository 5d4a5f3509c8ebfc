"""Reads the tree of a fitted classifier from the graph that Weka's own visualiser gets."""

import re
from collections import defaultdict

from wekatune.backends.weka.jvm import Java, java, translating_errors
from wekatune.core.tree import TreeNode

_NODE_OR_EDGE = re.compile(r'^(\w+)(?:->(\w+))? \[label="((?:[^"\\]|\\.)*)"', re.MULTILINE)


def tree_of(classifier: Java) -> TreeNode | None:
    """None unless it is one tree."""
    drawable = java("weka.core.Drawable")
    with translating_errors():
        if not (isinstance(classifier, drawable) and classifier.graphType() == drawable.TREE):
            return None
        graph = str(classifier.graph())

    texts: dict[str, str] = {}
    branches: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for node, child, escaped in _NODE_OR_EDGE.findall(graph):
        text = re.sub(r"\\(.)", lambda found: " " if found[1] in "nrt" else found[1], escaped).strip()
        if child:
            branches[node].append((child, text))
        else:
            texts[node] = text
    if all(re.match(rf"{number} ?: ", text) for number, text in enumerate(texts.values(), start=1)):  # REPTree's way
        texts = {node: text.partition(": ")[2] for node, text in texts.items()}

    def subtree(node: str, branch: str) -> TreeNode:
        return TreeNode(texts[node], branch, [subtree(*edge) for edge in branches[node]])

    is_whole = bool(texts) and all(child in texts for edges in branches.values() for child, _ in edges)
    return subtree(next(iter(texts)), "") if is_whole else None
