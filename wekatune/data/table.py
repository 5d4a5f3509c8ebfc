"""What every reader produces: a frame, with what is known of its file. Nothing is yet decided about learning."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wekatune.backends.weka.arff import Declared, Kind
from wekatune.core.dataset import Floats, Ints
from wekatune.core.errors import InputError, near_match

MAX_COLUMNS = 50_000


@dataclass(frozen=True)
class Dialect:
    """Answers to what a reader otherwise works out from the file."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    """The line that names the columns, or 0 if none does."""
    sheet: str | None = None
    missing: tuple[str, ...] | None = None
    """The spellings of a missing value."""


@dataclass(eq=False)
class Column:
    name: str
    cells: pd.Series
    """As they were given."""
    declared: Declared | None = None
    """What an ARFF file or an array says of it, which stands as it is. Then `cells` are Weka's numbers."""
    comma: bool = False
    """Whether true numbers among text are to be spelled with a decimal comma."""

    @cached_property
    def kind(self) -> Kind | Literal["cells"]:
        """`cells` is text that may hold anything."""
        kind = self.cells.dtype
        if self.declared:
            return self.declared.kind
        if isinstance(kind, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(kind):
            return "nominal"
        return "date" if kind.kind == "M" else "numeric" if kind.kind in "iufm" else "cells"

    @cached_property
    def values(self) -> Floats:
        """For numbers, dates and durations."""
        if self.cells.dtype.kind == "m":
            return np.asarray(self.cells / pd.Timedelta(milliseconds=1), dtype=np.float64)
        if self.kind == "date" and not self.declared:
            return milliseconds(pd.to_datetime(self.cells, utc=True))
        return np.asarray(self.cells.to_numpy(dtype=np.float64, na_value=np.nan))

    @cached_property
    def texts(self) -> Any:
        """An Arrow array of each row's text, trimmed. A gap is empty."""
        if self.cells.dtype != object and pd.api.types.is_string_dtype(self.cells.dtype):
            return pc.utf8_trim_whitespace(pa.array(self.cells).fill_null(""))
        codes, texts = self.distinct
        return pa.array([*texts, ""], pa.large_string()).take(np.where(codes < 0, len(texts), codes))

    @cached_property
    def plain_numbers(self) -> Floats | None:
        """If every text is a number as programs write it, or is empty. Most columns are, and this is quick."""
        try:
            finite_numbers(self.texts[:100])  # Arrow is slow to fail on a whole column of words
            return finite_numbers(self.texts)
        except pa.ArrowInvalid:
            return None

    @cached_property
    def distinct(self) -> tuple[Ints, list[str]]:
        """Each row's position among the column's different texts (-1 for a true gap), and those texts."""
        if self.kind == "nominal" and self.declared:
            return np.nan_to_num(self.values, nan=-1).astype(np.int64), list(self.declared.labels)
        if self.kind == "nominal":
            labelled = pd.Categorical(self.cells, None if self.cells.dtype == "category" else [False, True])
            return labelled.codes.astype(np.int64), [_spelled(label) for label in labelled.categories]
        if self.kind == "date":
            codes, moments = pd.factorize(self.values)
            return codes, [str(np.datetime64(int(each), "ms")).removesuffix(".000") for each in moments]
        cells = self.cells.map(self._cell_text, na_action="ignore") if self.cells.dtype == object else self.cells
        codes, found = pd.factorize(cells)
        return codes, [tidy(_spelled(each)) for each in found.tolist()]

    def _cell_text(self, cell: object) -> str:
        text = _spelled(cell)
        if isinstance(cell, float):  # a true number must not pass for thousands, so three decimals get a fourth
            return (text + "0" * (text[-4:-3] == ".")).replace(".", "," if self.comma else ".")
        return text

    def take(self, rows: Any) -> "Column":
        return Column(self.name, self.cells.iloc[rows], self.declared, self.comma)


@dataclass(eq=False)
class Table:
    source: str
    frame: pd.DataFrame
    """An index named `line` says where each row stands in its file."""
    dialect: Dialect = field(default_factory=Dialect)
    typed: bool = True
    """Whether its form has true gaps and numbers, as a DataFrame has and a CSV file has not."""
    declared: Mapping[str, Declared] = field(default_factory=dict)
    weights: Floats | None = None

    def __post_init__(self) -> None:
        check_names([str(name) for name in self.frame.columns], self.source)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def columns(self) -> list[Column]:
        comma = self.dialect.decimal == ","
        return [Column(str(name), cells, self.declared.get(name), comma) for name, cells in self.frame.items()]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        """Also under its loose name, where no other column has that."""
        loose = Counter(loosely(column.name) for column in self.columns)
        unique = {loosely(column.name): column for column in self.columns if loose[loosely(column.name)] == 1}
        return unique | {column.name: column for column in self.columns}

    def find(self, name: str) -> Column | None:
        """The column of that name, or the only one that differs from it just in case or spacing."""
        return self._by_name.get(name) or self._by_name.get(loosely(name))

    def require(self, name: str, flag: str) -> Column:
        if (column := self.find(name)) is None:
            known = (column.name for column in self.columns)
            raise InputError(f"{self.source}: {flag} names no column: {name}. {near_match(name, known)}")
        return column

    def place(self, row: int) -> str:
        return (
            f"{self.source}, {f'line {self.frame.index[row]}' if self.frame.index.name == 'line' else f'row {row + 1}'}"
        )


def is_frame(data: object) -> bool:
    """A pandas or polars DataFrame, or an Arrow table."""
    return isinstance(data, pd.DataFrame) or hasattr(data, "__arrow_c_stream__")


def as_pandas(data: Any) -> pd.DataFrame:
    return data if isinstance(data, pd.DataFrame) else pa.table(data).to_pandas(integer_object_nulls=True)


def finite_numbers(texts: Any) -> Floats:
    empty = pc.equal(pc.binary_length(texts), 0)
    filled = pc.if_else(empty, None, texts) if pc.any(empty).as_py() else texts
    values = pc.cast(filled, pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def loosely(name: str) -> str:
    return tidy(name).lower()


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number)).removesuffix(".0")


def _spelled(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return number_text(cell) if isinstance(cell, float) else str(cell)


def check_names(names: Sequence[str], place: str) -> None:
    check_width(len(names), place)
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{place}: {count} columns are named {name}. Give each its own name.")


def check_width(columns: int, place: object) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{place}: {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Remove some.")


def milliseconds(moments: pd.Series) -> Floats:
    """Time since 1970, in the unit that Weka keeps its dates in."""
    exact = moments.dt.tz_convert(None).to_numpy().astype("datetime64[ms]")
    return np.where(np.isnat(exact), np.nan, exact.astype(np.float64))
