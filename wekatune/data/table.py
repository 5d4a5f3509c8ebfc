"""What every reader produces: named columns, before anything is decided about learning from them."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wekatune.backends.weka.arff import Kind
from wekatune.core.dataset import Floats, Ints
from wekatune.core.errors import InputError, near_match

MAX_COLUMNS = 50_000
CELLS_A_CHUNK = 200_000
TEXT = np.dtypes.StringDType()


@dataclass(frozen=True)
class Dialect:
    """Answers to what a reader otherwise works out from the file."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    """The line that names the columns, or 0 if none does."""
    sheet: str | None = None
    usual_decimal: str | None = None
    """The training table's mark, for a file that shows no sign of its own."""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: NDArray[Any]
    """Text if nothing is declared. Otherwise numbers, which for nominals and strings point into `labels`."""
    declared: Kind | None = None
    labels: tuple[str, ...] = ()
    decimal: str = "."
    weight: float = 1.0

    @cached_property
    def distinct(self) -> tuple[Ints, list[str]]:
        """The column's different texts, and each row's position among them (-1 for a declared gap)."""
        if self.declared in ("nominal", "string"):
            return np.nan_to_num(self.cells, nan=-1).astype(np.int64), list(self.labels)
        codes, values = pd.factorize(self.cells if self.declared else self.cells.astype(object))
        if self.declared == "date":
            return codes, [moment.isoformat() for moment in pd.to_datetime(values, unit="ms")]
        return codes, [number_text(value) if self.declared else tidy(value) for value in values]

    def texts(self) -> list[str]:
        codes, texts = self.distinct
        return list(np.array([*texts, ""], dtype=object)[codes])


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    columns: list[Column]
    weights: Floats
    lines: Ints | None = None
    """Where each row stands in its file."""
    sparse: bool = False

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def find(self, name: str) -> Column | None:
        """The column of that name, or the only one that differs from it just in case or spacing."""
        if name in self.by_name:
            return self.by_name[name]
        alike = [column for column in self.columns if tidy(column.name).lower() == tidy(name).lower()]
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str, flag: str) -> Column:
        if (column := self.find(name)) is None:
            raise InputError(f"{self.source}: {flag} names no column: {name}. {near_match(name, self.by_name)}")
        return column

    def place(self, row: int) -> str:
        return f"{self.source}, {f'row {row + 1}' if self.lines is None else f'line {self.lines[row]}'}"


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number)).removesuffix(".0")


def check_names(names: Sequence[str], place: str) -> None:
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{place}: {len(names):,} columns, and the limit is {MAX_COLUMNS:,}. Remove some.")
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{place}: {count} columns are named {name}. Give each its own name.")


def concatenate(chunks: Sequence[Table]) -> Table:
    if len(chunks) == 1:
        return chunks[0]
    lines = [chunk.lines for chunk in chunks if chunk.lines is not None]
    return Table(
        chunks[0].source,
        [_joined(parts) for parts in zip(*(chunk.columns for chunk in chunks), strict=True)],
        np.concatenate([chunk.weights for chunk in chunks]),
        np.concatenate(lines) if lines else None,
        any(chunk.sparse for chunk in chunks),
    )


def _joined(parts: Sequence[Column]) -> Column:
    if parts[0].declared != "string":
        return replace(parts[0], cells=np.concatenate([part.cells for part in parts]))
    offsets = np.cumsum([0, *(len(part.labels) for part in parts[:-1])])  # each chunk has its own texts
    cells = np.concatenate([part.cells + offset for part, offset in zip(parts, offsets, strict=True)])
    return replace(parts[0], cells=cells, labels=tuple(text for part in parts for text in part.labels))


def from_frame(frame: pd.DataFrame, source: str = "the DataFrame") -> Table:
    """A frame's types count as declarations. Its text columns are read like a CSV file's."""
    names = [str(name) for name in frame.columns]
    check_names(names, source)
    columns = [_from_series(name, frame.iloc[:, position]) for position, name in enumerate(names)]
    return Table(source, columns, np.ones(len(frame)))


def _from_series(name: str, series: pd.Series) -> Column:
    if pd.api.types.is_bool_dtype(series):
        series = series.astype(pd.CategoricalDtype([False, True]))
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy(dtype=np.float64)
        return Column(name, np.where(codes < 0, np.nan, codes), "nominal", tuple(map(str, series.cat.categories)))
    if pd.api.types.is_datetime64_any_dtype(series):
        return Column(name, milliseconds(pd.to_datetime(series, utc=True)), "date")
    if pd.api.types.is_numeric_dtype(series):
        return Column(name, series.to_numpy(dtype=np.float64, na_value=np.nan), "numeric")
    texts = ["" if absent else str(cell).strip() for cell, absent in zip(series, series.isna(), strict=True)]
    return Column(name, np.array(texts, dtype=TEXT))


def milliseconds(moments: pd.Series) -> Floats:
    """Time since 1970, in the unit that Weka keeps its dates in."""
    since = moments.dt.as_unit("ms") - pd.Timestamp(0, tz="UTC").as_unit("ms")
    return np.asarray(since / pd.Timedelta(1, "ms").as_unit("ms"), dtype=np.float64)
