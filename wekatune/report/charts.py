"""What a chart shows, apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Dots:
    """A row a dataset, a mark a learner, on a log axis."""

    axis: str
    rows: Sequence[str]
    series: dict[str, list[float]]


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


Chart = Dots | HeatMaps | Lines | RankDiagram


def shades(values: Sequence[float | None]) -> list[float | None]:
    known = [value for value in values if value is not None]
    low, high = min(known, default=0), max(known, default=0)
    return [None if value is None else (value - low) / (high - low or 1) for value in values]
