"""Says how a table's columns become a dataset. This is decided on the training data, then applied to any other rows.

`Field` and `Schema` are stored in users' model files, so the names of their fields must not change.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from wekatune.core.dataset import Attribute, Dataset, Floats
from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log
from wekatune.data import dates, labels, numbers
from wekatune.data.labels import PythonType
from wekatune.data.missing import MissingValues, count_texts_read_as_missing
from wekatune.data.sparse import SparseColumn, SparseVector, stack_sparse_columns, to_dense
from wekatune.data.table import Column, Table, list_some, spell_number
from wekatune.options.groups import Dialect

_UNREADABLE_NOUNS = {"nominal": "unseen label", "numeric": "unreadable number", "date": "unreadable date"}
_LONGEST_SPELLING = 20
_STACK_BLOCK_ROWS = 4096

# Numbers of this size are shown with all their digits and no decimals, where others get six significant digits.
_MIN_SHOWN_WHOLE = 1e5
_MAX_SHOWN_WHOLE = 1e15


@dataclass(frozen=True)
class Field:
    """What a column was taken for at training, and so how to read it in any later table."""

    name: str
    kind: Literal["numeric", "nominal", "date", "text"]
    labels: tuple[str, ...] = ()
    date_pattern: str = dates.ISO
    decimal: str | None = None
    """The decimal mark, or None if no training cell showed it."""
    unit: str = ""
    """The currency or percent sign that the cells carry, or `numbers.ABBREVIATED`."""
    weight: float = 1.0
    scale: float = 1.0
    """What the numbers are multiplied by, where they lie too close together for Weka's trees."""
    holds: PythonType = "str"
    """The Python type of the labels. It is recorded only for the class, to give predictions that type."""

    @property
    def attribute(self) -> Attribute:
        nominal_labels = self.labels if self.kind == "nominal" else None
        return Attribute(self.name, nominal_labels, self.weight, is_text=self.kind == "text")

    @property
    def is_time_of_day(self) -> bool:
        return self.kind == "date" and dates.is_time_of_day(self.date_pattern)

    def typed(self, label: str) -> Any:
        """Convert a label to the Python type that it had in the training data."""
        if self.holds == "bool":
            return label.lower() == "true"
        if self.holds == "int":
            return int(label)
        if self.holds == "float":
            return float(label)
        return label

    def read(self, column: Column, missing: MissingValues, decimal: str) -> Floats:
        """Return Weka's number for each cell, and NaN for a cell that is missing or cannot be read."""
        if self.kind == "date":
            return dates.read(column, self.date_pattern)
        if self.kind == "nominal":
            return labels.read(column, self.labels, decimal)
        if self.kind == "text":
            return _text_placeholders(column, missing)
        values = numbers.read(column, decimal, self.unit)
        if missing.given:
            values = np.where(np.isin(values, _given_as_numbers(missing)), np.nan, values)
        return values if self.scale == 1 else values * self.scale

    def shown(self, value: float) -> str:
        """Write one of Weka's numbers as the user knows it: as a label, a date, a percentage or a number."""
        if np.isnan(value):
            return "missing"
        if self.kind == "nominal":
            return self.labels[int(value)]
        if self.kind == "date":
            return dates.format_value(value, self.date_pattern)
        if self.unit == "%":
            return _format_number(100 * value / self.scale) + "%"
        return _format_number(value / self.scale)

    def in_words(self, value: float) -> str:
        """Like `shown`, for a sentence: an amount has its currency."""
        is_amount = self.unit not in ("", "%", numbers.ABBREVIATED) and not np.isnan(value)
        if not is_amount:
            return self.shown(value)
        return f"{self.shown(value)} {self.unit}" if self.unit.isalpha() else f"{self.unit}{self.shown(value)}"

    def is_missing(self, text: str, missing: MissingValues) -> bool:
        """Tell whether a text that could not be read is a way to spell a missing value in this kind of column."""
        if self.kind in ("numeric", "date"):
            return missing.among_numbers(text)
        return missing.among_codes(text)


def _text_placeholders(column: Column, missing: MissingValues) -> Floats:
    """A dataset keeps its texts apart from its numbers. Among the numbers a text is 0, or NaN if it is missing."""
    codes, texts = column.distinct
    is_missing = [missing.among_words(text) for text in texts]
    row_is_missing = np.array([*is_missing, True])[codes]
    return np.where(row_is_missing, np.nan, 0)


def _given_as_numbers(missing: MissingValues) -> list[float]:
    """Read the spellings from --missing as numbers, so that -999 also matches -999.0."""
    given = map(numbers.to_number, missing.given or ())
    return [number for number in given if not np.isnan(number)]


def _format_number(number: float) -> str:
    if _MIN_SHOWN_WHOLE <= abs(number) < _MAX_SHOWN_WHOLE:
        return f"{number:.0f}"
    return f"{number:.6g}"


@dataclass
class UnreadCells:
    """Counts the cells that were not empty and yet were taken as missing, by field and text, over many chunks."""

    spelled_missing: dict[Field, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """The cells that spell a missing value, such as N/A."""
    unreadable: dict[Field, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """The other cells, such as a label that training never saw."""

    def report(self, source: str) -> None:
        """Log one notice for all the spelled missing values, and a warning for each column with unreadable cells."""
        self._report_spelled_missing(source)
        for column_field, counts in self.unreadable.items():
            cells = counted(counts.total(), _UNREADABLE_NOUNS[column_field.kind])
            example = next(iter(counts))
            log.warning("%s: %s in %s (%s), taken as missing.", source, cells, column_field.name, example)

    def _report_spelled_missing(self, source: str) -> None:
        total = 0
        spellings = []
        for column_field, counts in self.spelled_missing.items():
            total += counts.total()
            spellings += [
                f"{text[:_LONGEST_SPELLING]} in {column_field.name} ({count:,})" for text, count in counts.items()
            ]
        if spellings:
            cells = counted(total, "cell")
            listed = list_some(spellings)
            log.info("%s: %s taken as missing: %s. --missing sets the spellings.", source, cells, listed)


@dataclass(frozen=True)
class Schema:
    """The fields that a model learns from, and what else is known of its training table."""

    fields: tuple[Field, ...]
    class_index: int
    sparse: bool = False
    dialect: Dialect = field(default_factory=Dialect)
    """The form of the training file, including all that the user said of it."""
    columns: tuple[str, ...] = ()
    """The names of all the training table's columns, used or not, in its order."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason why each unused column was left out, by its name."""

    @property
    def target(self) -> Field:
        return self.fields[self.class_index]

    def encode(self, table: Table, unread_cells: UnreadCells | None = None) -> Dataset:
        """Turn a table into a dataset, matching columns by name and labels by text. The class may be absent.

        Cells that are taken as missing are reported at once. A caller with several chunks passes `unread_cells`
        instead, to collect them for one report.
        """
        matches = self._match_columns(table)
        tally = UnreadCells() if unread_cells is None else unread_cells
        # This is a generator, so that a sparse table never has all its columns in dense form at once.
        columns = (self._read_column(column_field, column, table, tally) for column_field, column in matches)
        if self.sparse:
            values = stack_sparse_columns(columns, len(table))
        else:
            values = _stack_dense_columns([to_dense(column) for column in columns])
        if unread_cells is None:
            tally.report(table.source)

        attributes = tuple(column_field.attribute for column_field in self.fields)
        weights = np.ones(len(table)) if table.weights is None else table.weights
        return Dataset(attributes, values, weights, self.class_index, texts=_stack_texts(matches))

    def actual_classes(self, table: Table) -> tuple[Floats, tuple[str, ...]]:
        """Return each row's class as a position, and the labels: those of training, then any that it never saw."""
        target = self.target
        column = table.find(target.name)
        if column is None:
            return np.full(len(table), np.nan), target.labels
        decimal = self._decimal_mark(target, column, table)
        missing = self._missing_values(table)
        unmatched = count_texts_read_as_missing(column, labels.read(column, target.labels, decimal))
        unseen = sorted(text for text in unmatched if not missing.among_codes(text))
        all_labels = (*target.labels, *unseen)
        return labels.read(column, all_labels, decimal), all_labels

    def passed_through(self, table: Table, *, used_too: bool = False) -> dict[str, Any]:
        """Return the cells of the columns that the model does not use, by name and as they were given."""
        used = {table.find(column_field.name) for column_field in self.fields}
        return {column.name: _original_cells(column) for column in table.columns if used_too or column not in used}

    @property
    def missing_numbers(self) -> list[float]:
        """The numbers that the user said stand for a missing value."""
        return _given_as_numbers(MissingValues(self.dialect.missing))

    def _match_columns(self, table: Table) -> list[tuple[Field, Column | None]]:
        """Pair each field with the table's column of that name. Only the class may be without one."""
        matches = []
        absent = []
        for column_field in self.fields:
            column = table.find(column_field.name)
            matches.append((column_field, column))
            if column is None and column_field is not self.target:
                absent.append(column_field.name)
        if absent:
            raise InputError(
                f"{table.source}: no column named {list_some(absent)}. "
                "Add what the training data had; the cells may be empty."
            )
        return matches

    def _read_column(
        self, column_field: Field, column: Column | None, table: Table, tally: UnreadCells
    ) -> Floats | SparseVector:
        if column is None:
            return np.full(len(table), np.nan)
        missing = self._missing_values(table)
        if isinstance(column, SparseColumn) and column.is_encoded_as(column_field.attribute) and not missing.given:
            return column.vector

        decimal = self._decimal_mark(column_field, column, table)
        values = column_field.read(column, missing, decimal)
        given_numbers = _given_as_numbers(missing)
        for text, count in count_texts_read_as_missing(column, values).items():
            if column_field.is_missing(text, missing) or numbers.to_number(text) in given_numbers:
                tally.spelled_missing[column_field][text] += count
            elif column_field is not self.target:  # An unseen class is an error in the score, not a missing value.
                tally.unreadable[column_field][text] += count
        if column_field.unit == "%":
            _warn_of_doubtful_percentage(table.source, column_field, column, values)
        return values

    def _missing_values(self, table: Table) -> MissingValues:
        """The spellings that the user gave for this table replace those given at training."""
        given = table.dialect.missing
        if given is None:
            given = self.dialect.missing
        return MissingValues(given, table.typed)

    def _decimal_mark(self, column_field: Field, column: Column, table: Table) -> str:
        """Take the mark that the user gave, else the one that the cells show, else the one from training."""
        if table.dialect.decimal:
            return table.dialect.decimal
        marks = numbers.marks_that_fit(column, column_field.unit)
        if len(marks) == 1:
            return marks.pop()

        if len(marks) > 1 and column_field.kind == "numeric":
            # Another separator suggests that another program wrote this file, perhaps with another decimal mark.
            has_other_separator = table.dialect.separator not in (None, self.dialect.separator)
            if has_other_separator or not column_field.decimal:
                return numbers.mark_shown_by(table) or self._mark_in_doubt(column_field, column, table)
        return column_field.decimal or "."

    def _mark_in_doubt(self, column_field: Field, column: Column, table: Table) -> str:
        has_commas = numbers.has_commas(column)
        if column_field.decimal == "." and has_commas and table.dialect.separator == ",":
            return "."
        if column_field.decimal == "," and has_commas and table.dialect.separator != ",":
            return ","
        if numbers.is_written_with_a_point(column_field.unit) and has_commas:
            return "."
        return numbers.assume_decimal_point(column, table)


def _warn_of_doubtful_percentage(source: str, column_field: Field, column: Column, values: Floats) -> None:
    doubtful = numbers.find_doubtful_percentage(column, values)
    if doubtful is not None:
        log.warning(
            "%s: %s holds percentages, so %s is read as %s. Write 5%% or 0.05 for five percent.",
            source,
            column_field.name,
            spell_number(doubtful),
            column_field.shown(doubtful),
        )


def _stack_dense_columns(columns: list[Floats]) -> Floats:
    """Do what `np.column_stack` does, but faster: a block of rows at a time stays in the processor's cache."""
    row_count = len(columns[0])
    values = np.empty((row_count, len(columns)))
    for start in range(0, row_count, _STACK_BLOCK_ROWS):
        rows = slice(start, start + _STACK_BLOCK_ROWS)
        values[rows].T[:] = [column[rows] for column in columns]
    return values


def _stack_texts(matches: list[tuple[Field, Column | None]]) -> np.typing.NDArray[np.object_] | None:
    """Put the cells of the text fields side by side, or return None if there is no such field."""
    texts = []
    for column_field, column in matches:
        if column_field.kind == "text" and column is not None:
            texts.append(column.texts.to_numpy(zero_copy_only=False))
    return np.column_stack(texts) if texts else None


def _original_cells(column: Column) -> Any:
    if column.declared:  # Its cells are Weka's numbers, whereas the user wrote the texts.
        return np.array(column.texts.to_pylist(), dtype=object)
    return column.cells.array
