"""Draws a decision tree from left to right, so that each leaf has a line of its own however long the texts are."""

from collections.abc import Iterator
from itertools import accumulate, count
from typing import Any

from matplotlib.figure import Figure

from wekatune.core.tree import TreeNode
from wekatune.report.render.charts import Tree, shortened

# In inches.
_LINE = 0.3
_LETTER = 0.068
_GAP = 0.2
_TEXT: dict[str, Any] = {"size": 8, "va": "center"}
_QUESTION = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": "#555555"}
_LEAF = {"boxstyle": "square,pad=0.3", "facecolor": "#dbeaf5", "edgecolor": "#0072B2"}


def draw_tree(chart: Tree) -> Figure:
    # A level starts where the widest question of the level before, and the widest branch after it, end.
    levels = list(_levels(chart.root))
    starts = list(accumulate((_level_width(level) for level in levels[:-1]), initial=_GAP))
    width = max(start + max(_width(node.text) for node in level) for start, level in zip(starts, levels, strict=True))
    height = _LINE * (chart.root.leaves + 0.5)
    figure = Figure((width + _GAP, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width + _GAP), ylim=(height, 0))
    axes.set_axis_off()
    lines = count(0.75)

    def place(node: TreeNode, level: int) -> float:
        """Draws the node with all below it, and gives its height."""
        left = starts[level]
        heights = [place(child, level + 1) for child in node.children]
        y = (heights[0] + heights[-1]) / 2 if heights else _LINE * next(lines)
        fork = left + _width(node.text) + _GAP / 2
        for child, child_y in zip(node.children, heights, strict=True):
            end = starts[level + 1]
            axes.plot([left, fork, fork, end], [y, y, child_y, child_y], color="#999999", linewidth=1)
            axes.text(end - _GAP / 2, child_y - _LINE / 4, _short(child.branch), ha="right", **_TEXT)
        axes.text(left, y, _short(node.text), bbox=_QUESTION if heights else _LEAF, **_TEXT)
        return y

    place(chart.root, 0)
    return figure


def _levels(root: TreeNode) -> Iterator[list[TreeNode]]:
    level = [root]
    while level:
        yield level
        level = [child for node in level for child in node.children]


def _level_width(level: list[TreeNode]) -> float:
    return max(_width(node.text) + _width(child.branch) for node in level for child in node.children) + 1.5 * _GAP


def _short(text: str) -> str:
    [short] = shortened([text], 44)
    return short


def _width(text: str) -> float:
    return _LETTER * len(_short(text))
