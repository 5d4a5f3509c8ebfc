"""A decision tree as it is drawn: nothing but its texts."""

import msgspec


class TreeNode(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    """The column that it asks about, or for a leaf its answer."""
    branch: str = ""
    """The condition that leads here, such as `<= 0.6`."""
    children: "list[TreeNode]" = []

    @property
    def leaves(self) -> int:
        return sum(child.leaves for child in self.children) or 1

    @property
    def depth(self) -> int:
        return max((child.depth + 1 for child in self.children), default=0)
