"""How a table's columns become a dataset. Decided on the training data, then applied to any other rows."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from wekatune.core.dataset import Attribute, Dataset, Floats
from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log
from wekatune.data import cells
from wekatune.data.table import Column, Table, tidy


@dataclass(frozen=True)
class Field:
    name: str
    kind: Literal["numeric", "nominal", "date"]
    labels: tuple[str, ...] = ()
    date_pattern: str = cells.ISO
    weight: float = 1.0


@dataclass
class Unreadable:
    """Counts the cells that had to be taken as missing, over any number of chunks."""

    counts: Counter[Field] = field(default_factory=Counter)
    examples: dict[Field, str] = field(default_factory=dict)

    def add(self, where: Field, column: Column, rows: cells.Flags) -> None:
        if rows.any():
            codes, texts = column.distinct
            self.counts[where] += int(rows.sum())
            self.examples.setdefault(where, texts[codes[rows.argmax()]])

    def report(self, source: str) -> None:
        nouns = {"nominal": "unseen label", "numeric": "unreadable number", "date": "unreadable date"}
        for where, count in self.counts.items():
            what = counted(count, nouns[where.kind])
            log.warning("%s: %s in %s (%s), taken as missing.", source, what, where.name, self.examples[where])


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    class_index: int
    sparse: bool = False
    decimal: str | None = None
    """The training table's decimal mark, if it was a comma."""

    @property
    def target(self) -> Field:
        return self.fields[self.class_index]

    def encode(self, table: Table, unreadable: Unreadable | None = None) -> Dataset:
        """Match columns by name and labels by text. The class may be absent."""
        found = [table.find(each.name) for each in self.fields]
        if absent := [f.name for f, c in zip(self.fields, found, strict=True) if not c and f is not self.target]:
            raise InputError(
                f"{table.source}: no column named {', '.join(absent[:8])}{', ...' if absent[8:] else ''}. "
                "Add what the training data had; the cells may be empty."
            )
        tally = unreadable or Unreadable()
        values = np.full((len(table), len(self.fields)), np.nan)
        for position, (where, column) in enumerate(zip(self.fields, found, strict=True)):
            if column:
                values[:, position], strays = _convert(where, column)
                if where is not self.target:
                    tally.add(where, column, strays)
        if unreadable is None:
            tally.report(table.source)
        attributes = tuple(Attribute(f.name, f.labels if f.kind == "nominal" else None, f.weight) for f in self.fields)
        return Dataset(attributes, values, table.weights, self.class_index, self.sparse)

    def actual_classes(self, table: Table) -> tuple[Floats, tuple[str, ...]]:
        """Each row's class, and the labels: those of training, then any that training never saw."""
        if (column := table.find(self.target.name)) is None:
            return np.full(len(table), np.nan), self.target.labels
        codes, texts = column.distinct
        unseen = {texts[code] for code in np.unique(codes[_convert(self.target, column)[1]])}
        widened = Field(self.target.name, "nominal", self.target.labels + tuple(sorted(unseen)))
        return _convert(widened, column)[0], widened.labels

    def unused(self, table: Table) -> list[Column]:
        used = {table.find(each.name) for each in self.fields}
        return [column for column in table.columns if column not in used]


def _convert(where: Field, column: Column) -> tuple[Floats, cells.Flags]:
    if where.kind == "numeric":
        return cells.numbers(column)
    if where.kind == "date":
        return cells.dates(column, where.date_pattern)
    codes, texts = column.distinct
    positions = _label_positions(where.labels, texts, column.decimal)
    unseen = [math.isnan(at) and not cells.is_gap_mark(text) for at, text in zip(positions, texts, strict=True)]
    return np.array([*positions, np.nan])[codes], np.array([*unseen, False])[codes]


def _label_positions(labels: tuple[str, ...], texts: list[str], decimal: str) -> list[float]:
    """Exact text first. Failing that, what other programs make of a label: 1.0 for 1, TRUE for true."""
    exact = {label: position for position, label in enumerate(labels)}
    loose = {_loosely(label, "."): position for label, position in exact.items()}
    return [exact[text] if text in exact else loose.get(_loosely(text, decimal), math.nan) for text in texts]


def _loosely(text: str, decimal: str) -> str | float:
    number = cells.to_number(text, decimal)
    if not math.isnan(number):
        return number
    return text.lower() if text.lower() in ("true", "false") else tidy(text)
