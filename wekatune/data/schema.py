"""How a table's columns become a dataset. Decided on the training data, then applied to any other rows."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from wekatune.core.dataset import Attribute, Dataset, Floats
from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log
from wekatune.data import dates, labels, numbers
from wekatune.data.gaps import Gaps
from wekatune.data.sparse import Filled, SparseColumn, dense, matrix_of
from wekatune.data.table import Column, Dialect, Table, number_text

_SHOWN = 6
_BAND = 4096


@dataclass(frozen=True)
class Field:
    """What a column was at training."""

    name: str
    kind: Literal["numeric", "nominal", "date", "text"]
    labels: tuple[str, ...] = ()
    date_pattern: str = dates.ISO
    decimal: str | None = None
    """None if no cell showed it."""
    unit: str = ""
    weight: float = 1.0
    holds: Literal["str", "int", "float", "bool"] = "str"
    """For the class: what its labels are in Python."""

    @property
    def attribute(self) -> Attribute:
        return Attribute(self.name, self.labels if self.kind == "nominal" else None, self.weight, self.kind == "text")

    def typed(self, label: str) -> Any:
        if self.holds == "bool":
            return label.lower() == "true"
        return int(label) if self.holds == "int" else float(label) if self.holds == "float" else label

    def read(self, column: Column, gaps: Gaps, decimal: str) -> Floats:
        """Weka's number for each cell, and NaN for one that is missing or cannot be read."""
        if self.kind == "date":
            return dates.read(column, self.date_pattern, gaps)
        if self.kind == "nominal":
            return labels.read(column, self.labels, decimal)
        if self.kind == "text":
            return np.where(np.array([*map(gaps.among_words, column.distinct[1]), True])[column.distinct[0]], np.nan, 0)
        values = numbers.read(column, decimal, self.unit)
        return (
            np.where(np.isin(values, [*map(numbers.to_number, gaps.given)]), np.nan, values) if gaps.given else values
        )

    def shown(self, value: float) -> str:
        """One of Weka's numbers, as the user knows it."""
        if np.isnan(value):
            return "missing"
        if self.kind == "nominal":
            return self.labels[int(value)]
        if self.kind == "date":
            return dates.shown(value, self.date_pattern)
        number = 100 * value if self.unit == "%" else value
        return format(number, ".0f" if 1e5 <= abs(number) < 1e15 else ".6g") + "%" * (self.unit == "%")

    def is_gap(self, text: str, gaps: Gaps) -> bool:
        return gaps.among_numbers(text) if self.kind in ("numeric", "date") else gaps.among_codes(text)


def unread(column: Column, values: Floats) -> Counter[str]:
    """The texts of the cells that were not empty, and yet became missing values."""
    if not (missing := np.isnan(values)).any():
        return Counter()
    codes, texts = column.take(missing).distinct
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(codes[codes >= 0], minlength=len(texts)).tolist(), strict=True):
        counts[text] += count if text else 0
    return +counts


def _side_by_side(columns: list[Floats]) -> Floats:
    """As `np.column_stack`, but a band of rows at a time, which stays in the processor's cache."""
    values = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(values), _BAND):
        values[start : start + _BAND].T[:] = [column[start : start + _BAND] for column in columns]
    return values


@dataclass
class Losses:
    """Counts the cells that were taken as missing, over any number of chunks."""

    spelled: dict[Field, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    unreadable: dict[Field, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def report(self, source: str) -> None:
        if found := [(text, n, each.name) for each, counts in self.spelled.items() for text, n in counts.items()]:
            places = ", ".join(f"{text} in {name} ({n:,})" for text, n, name in found[:_SHOWN])
            log.info(
                "%s: %s taken as missing: %s%s. --missing sets the spellings.",
                *(source, counted(sum(n for _, n, _ in found), "cell"), places, ", ..." * (len(found) > _SHOWN)),
            )
        nouns = {"nominal": "unseen label", "numeric": "unreadable number", "date": "unreadable date"}
        for each, counts in self.unreadable.items():
            what = counted(counts.total(), nouns[each.kind])
            log.warning("%s: %s in %s (%s), taken as missing.", source, what, each.name, next(iter(counts)))


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    class_index: int
    sparse: bool = False
    dialect: Dialect = field(default_factory=Dialect)
    """The training file's form, with all that the user said of it."""
    columns: tuple[str, ...] = ()
    """All that the training table had, in its order."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason, by column."""

    @property
    def target(self) -> Field:
        return self.fields[self.class_index]

    def gaps(self, table: Table) -> Gaps:
        return Gaps(self.dialect.missing if table.dialect.missing is None else table.dialect.missing, table.typed)

    def encode(self, table: Table, losses: Losses | None = None) -> Dataset:
        """Match columns by name and labels by text. The class may be absent."""
        found = [table.find(each.name) for each in self.fields]
        if absent := [f.name for f, c in zip(self.fields, found, strict=True) if not c and f is not self.target]:
            raise InputError(
                f"{table.source}: no column named {', '.join(absent[:8])}{', ...' * (len(absent) > 8)}. "
                "Add what the training data had; the cells may be empty."
            )
        tally = losses or Losses()
        pairs = list(zip(self.fields, found, strict=True))
        columns = (self._read(each, column, table, tally) for each, column in pairs)
        values = matrix_of(columns, len(table)) if self.sparse else _side_by_side(list(map(dense, columns)))
        if losses is None:
            tally.report(table.source)
        texts = [
            column.texts.to_numpy(zero_copy_only=False) for each, column in pairs if each.kind == "text" and column
        ]
        weights = np.ones(len(table)) if table.weights is None else table.weights
        attributes = tuple(each.attribute for each in self.fields)
        return Dataset(attributes, values, weights, self.class_index, texts=np.column_stack(texts) if texts else None)

    def _read(self, each: Field, column: Column | None, table: Table, losses: Losses) -> Floats | Filled:
        if column is None:
            return np.full(len(table), np.nan)
        gaps = self.gaps(table)
        if isinstance(column, SparseColumn) and column.stands_for(each.attribute) and not gaps.given:
            return column.filled
        values = each.read(column, gaps, self._decimal(each, column, table))
        for text, count in unread(column, values).items():
            if each.is_gap(text, gaps) or numbers.to_number(text) in map(numbers.to_number, gaps.given or ()):
                losses.spelled[each][text] += count
            elif each is not self.target:
                losses.unreadable[each][text] += count
        if each.unit == "%" and (signless := numbers.without_percent_sign(column, values)):
            log.warning(
                "%s: %s holds percentages, so %s is read as %s. Write 5%% or 0.05 for five percent.",
                *(table.source, each.name, number_text(signless), each.shown(signless)),
            )
        return values

    def _decimal(self, each: Field, column: Column, table: Table) -> str:
        """The user's word, else the column's own cells, else what it was at training."""
        marks = numbers.marks_that_fit(column, each.unit)
        if table.dialect.decimal or len(marks) == 1:
            return table.dialect.decimal or marks.pop()
        if marks and table.dialect.separator == "," != self.dialect.separator and not numbers.has_commas(column):
            return "."  # another program wrote this file, in the usual way
        if marks and each.kind == "numeric" and not each.decimal:
            return numbers.settled_by_form(column, table)
        return each.decimal or "."

    def actual_classes(self, table: Table) -> tuple[Floats, tuple[str, ...]]:
        """Each row's class, and the labels: those of training, then any that training never saw."""
        if (column := table.find(self.target.name)) is None:
            return np.full(len(table), np.nan), self.target.labels
        decimal, gaps = self._decimal(self.target, column, table), self.gaps(table)
        unseen = unread(column, labels.read(column, self.target.labels, decimal))
        widened = self.target.labels + tuple(sorted(text for text in unseen if not gaps.among_codes(text)))
        return labels.read(column, widened, decimal), widened

    def passed_through(self, table: Table) -> dict[str, Any]:
        """The cells of the columns that a model does not use, untouched."""
        used = {table.find(each.name) for each in self.fields}
        unused = (column for column in table.columns if column not in used)
        return {c.name: np.array(c.texts.to_pylist(), dtype=object) if c.declared else c.cells.array for c in unused}
