"""What a chart shows, apart from how it is drawn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wekatune.core.tree import TreeNode
from wekatune.report.render.escaping import printable


@dataclass(frozen=True)
class Dots:
    """A dot plot on a log axis: a row for each dataset, and in it a mark for each learner."""

    axis: str
    rows: Sequence[str]
    series: dict[str, list[float]]


@dataclass(frozen=True)
class ErrorBars:
    """A row for each dataset, and in it each contender's mean and standard deviation."""

    axis: str
    rows: Sequence[str]
    series: dict[str, list[tuple[float, float] | None]]


@dataclass(frozen=True)
class HeatMap:
    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    texts: Sequence[Sequence[str]]
    shades: Sequence[Sequence[float | None]]
    """From 0 (light, best) to 1 (dark, worst)."""
    marked: tuple[int, int] | None = None
    """The row and the column of a cell to draw a box around."""
    corner: str = ""
    """The text above the rows' labels."""


@dataclass(frozen=True)
class HeatMaps:
    maps: Sequence[HeatMap]


@dataclass(frozen=True)
class Lines:
    x_axis: str
    y_axis: str
    x: Sequence[float] | Sequence[str]
    series: dict[str, list[float | None]]
    fits: dict[str, list[float]] | None = None
    """The fitted line at each x. With it, the measured points are left unjoined."""
    y_range: tuple[float, float] | None = None
    log_y: bool = False


@dataclass(frozen=True)
class Bars:
    """A bar for each name, from the top down: a mean and its standard deviation."""

    axis: str
    bars: dict[str, tuple[float, float]]


@dataclass(frozen=True)
class ShareCurve:
    """One share against another, beside a dashed line to compare it with."""

    x_axis: str
    y_axis: str
    points: Sequence[tuple[float, float]]
    reference: tuple[str, float, float]
    """Its name, and its height at the left and at the right."""
    marked: bool = False
    """Whether each point gets a dot."""


@dataclass(frozen=True)
class Panel:
    title: str
    x: Sequence[str]
    series: dict[str, list[float]]
    positions: Sequence[float]
    """Where the first points lie on the axis. Lines join those, and the others stand apart, evenly spaced."""


@dataclass(frozen=True)
class Panels:
    """Small charts of shares, on one scale."""

    y_axis: str
    panels: Sequence[Panel]


@dataclass(frozen=True)
class RankDiagram:
    """Demsar's critical difference diagram."""

    ranks: dict[str, float]
    critical_difference: float

    @property
    def groups(self) -> list[tuple[float, float]]:
        """The longest spans of mean ranks that lie within the critical difference."""
        ranks = sorted(self.ranks.values())
        spans: list[tuple[float, float]] = []
        for position, low in enumerate(ranks):
            near = [rank for rank in ranks[position:] if rank - low <= self.critical_difference]
            high = near[-1]
            within_the_last_span = bool(spans) and high <= spans[-1][1]
            if len(near) > 1 and not within_the_last_span:
                spans.append((low, high))
        return spans


@dataclass(frozen=True)
class Tree:
    root: TreeNode


Chart = Bars | Dots | ErrorBars | HeatMaps | Lines | Panels | RankDiagram | ShareCurve | Tree


def shades(values: Sequence[float | None]) -> list[float | None]:
    """The values scaled to run from 0 to 1, for a heat map."""
    known = [value for value in values if value is not None]
    low = min(known, default=0)
    high = max(known, default=0)
    span = (high - low) or 1
    return [None if value is None else (value - low) / span for value in values]


def shortened(labels: Iterable[str], width: int) -> list[str]:
    """Labels of about this width that stay distinct: cut at the end, or else in the middle, or else numbered."""
    whole = [printable(label) for label in labels]
    for tail in (0, width // 2):
        short = [_cut(label, width, tail) for label in whole]
        if len(set(short)) == len(set(whole)):
            return short
    return [
        label if len(label) <= width else f"{_cut(label, width, tail=0)} #{position}"
        for position, label in enumerate(whole, start=1)
    ]


def _cut(label: str, width: int, tail: int) -> str:
    """The label within the width, with an ellipsis before its last `tail` characters."""
    if len(label) <= width:
        return label
    head = width - 1 - tail
    return label[:head] + "…" + label[len(label) - tail :]
