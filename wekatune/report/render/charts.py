"""What a chart shows, apart from how it is drawn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Dots:
    """A row a dataset, a mark a learner, on a log axis."""

    axis: str
    rows: Sequence[str]
    series: dict[str, list[float]]


@dataclass(frozen=True)
class Spreads:
    """A row a dataset, and in it a mean with its spread for each contender."""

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
    corner: str = ""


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
    """A bar with its spread for each name, from the top down."""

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


@dataclass(frozen=True)
class Panel:
    title: str
    x: Sequence[str]
    series: dict[str, list[float]]
    joined: bool


@dataclass(frozen=True)
class Panels:
    """Small charts of shares, on one scale."""

    y_axis: str
    panels: Sequence[Panel]


@dataclass(frozen=True)
class RankDiagram:
    ranks: dict[str, float]
    critical_difference: float

    @property
    def groups(self) -> list[tuple[float, float]]:
        """The longest spans of mean ranks that lie within the critical difference."""
        ranks = sorted(self.ranks.values())
        spans: list[tuple[float, float]] = []
        for position, low in enumerate(ranks):
            near = [rank for rank in ranks[position:] if rank - low <= self.critical_difference]
            if near[1:] and not (spans and spans[-1][1] >= near[-1]):
                spans.append((low, near[-1]))
        return spans


Chart = Bars | Dots | HeatMaps | Lines | Panels | RankDiagram | ShareCurve | Spreads


def shades(values: Sequence[float | None]) -> list[float | None]:
    known = [value for value in values if value is not None]
    low, high = min(known, default=0), max(known, default=0)
    return [None if value is None else (value - low) / (high - low or 1) for value in values]


def shortened(labels: Iterable[str], width: int) -> list[str]:
    """Labels of about this width that stay distinct: cut at the end, or else in the middle, or else numbered."""

    def cut(label: str, tail: int) -> str:
        return label if len(label) <= width else label[: width - 1 - tail] + "…" + label[len(label) - tail :]

    whole = ["".join(character if character.isprintable() else " " for character in label) for label in labels]
    for tail in (0, width // 2):
        if len({cut(label, tail) for label in whole}) == len(set(whole)):
            return [cut(label, tail) for label in whole]
    return [label if len(label) <= width else f"{cut(label, 0)} #{at}" for at, label in enumerate(whole, start=1)]
