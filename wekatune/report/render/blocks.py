"""The pieces that reports are made of. They hold plain text; each format escapes it its own way."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from wekatune.metrics.measure import Measure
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
    """`style` is a format specification, and `absent` the text for None."""
    if value is None:
        return Number(None, absent)
    text = format(value, style)
    rounds_to_zero = not text.strip("-+0.%")
    if rounds_to_zero:
        text = text.lstrip("-+")
    return Number(value, text)


def score_cell(measure: Measure, score: float | None) -> Number:
    """A score as it stands alone, such as 20.0% or 0.815."""
    return number(score, measure.format.in_text, "undefined")


def count(value: float | None) -> Number:
    return number(value, ".10g")


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


@dataclass(frozen=True)
class ReportTable:
    name: str
    """The stem of its files."""
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    footer: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()
    folded: bool = False
    """Whether the page shows only its title until that is clicked."""
    notes_folded: bool = False
    is_linked: bool = False
    """Whether the page links to its files."""
    further_files: Mapping[str, str] = field(default_factory=dict)
    """More links, each with the name of a file in `tables/`."""

    @property
    def caption(self) -> str:
        """The title without any number, for a document that numbers its tables itself."""
        return re.sub(r"^Table \d+\. ", "", self.title)

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds any number, and so is aligned to the right."""
        return [any(isinstance(row[column], Number) for row in self.rows) for column in range(len(self.columns))]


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
    saved: float | None
    """The model's own threshold, if it has one."""
    command: str
    """It applies the threshold that is written after it."""
    steps: int
    counts: Sequence[tuple[float, float, float]]
    """For falling thresholds: each, and the positive and the other rows that reach it. The last has all rows."""
    costs: Sequence[float] = ()
    """Of a true positive, a false negative, a false positive and a true negative."""


@dataclass(frozen=True)
class KeyFigure:
    figure: str
    name: str
    beside: str
    """What to measure it against."""


@dataclass(frozen=True)
class KeyFigures:
    figures: Sequence[KeyFigure]


@dataclass(frozen=True)
class Bullets:
    title: str
    points: Sequence[str]


Block = str | ReportTable | Figure | Card | Code | Slider | KeyFigures | Bullets


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
