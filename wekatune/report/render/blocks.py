"""The pieces that reports are made of. They hold plain text; each format escapes it its own way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wekatune.report.render.charts import Chart


@dataclass(frozen=True)
class Number:
    """A figure as it is shown, with the value that it sorts by."""

    value: float | None
    text: str

    def __str__(self) -> str:
        return self.text


Cell = str | Number


def number(value: float | None, style: str = ".3f", absent: str = "-") -> Number:
    if value is None:
        return Number(None, absent)
    text = format(value, style)
    return Number(value, text if text.strip("-+0.%") else text.lstrip("-+"))  # no negative zero


def count(value: float | None) -> Number:
    return number(value, ".10g")


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


@dataclass(frozen=True)
class Table:
    name: str
    """The stem of its files."""
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    footer: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()
    folded: bool = False
    notes_folded: bool = False

    @property
    def caption(self) -> str:
        """The title without any number, for a document that numbers its tables itself."""
        return re.sub(r"^Table \d+\. ", "", self.title)

    @property
    def numeric(self) -> list[bool]:
        return [any(isinstance(row[at], Number) for row in self.rows) for at in range(len(self.columns))]


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    chart: Chart
    folded: bool = False


@dataclass(frozen=True)
class Card:
    title: str
    facts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Slider:
    """A threshold to move on the page, with the confusion matrix that results. Other formats leave it out."""

    positive: str
    others: str
    start: float
    steps: int
    counts: Sequence[tuple[float, float, float]]
    """For falling thresholds: each, and the positive and the other rows that reach it. The last has all rows."""
    costs: Sequence[float] = ()
    """Of a hit, a miss, a false alarm and a right refusal."""


Block = str | Table | Figure | Card | Code | Slider


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
