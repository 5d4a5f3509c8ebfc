"""The table that every reader produces: a frame, and what is known of its file. Its cells are not interpreted yet."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wekatune.core.dataset import Declaration, Floats, Ints, Kind
from wekatune.core.errors import InputError, near_match
from wekatune.core.notices import log
from wekatune.options.groups import Dialect

MAX_COLUMNS = 50_000
_TRIAL_ROWS = 100
_MOST_SHARE_OF_NOTES = 0.5


class DistinctTexts(NamedTuple):
    """A column in factorised form, so that work on a text is done once however often the text occurs."""

    codes: Ints
    """For each row, the position of its text in `texts`, or -1 for a null.

    To map results for the texts back to the rows, append the result for a null and index with the codes.
    """
    texts: list[str]

    def counts(self) -> Ints:
        """Count the rows that hold each text."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.texts))


@dataclass(eq=False)
class Column:
    """A column's cells, with views of them as numbers and as texts. Each view is computed when first needed."""

    name: str
    cells: pd.Series
    """The cells as they were given."""
    declared: Declaration | None = None
    """The attribute, if an ARFF header or an array declares one. The cells are then Weka's numbers for its values."""
    decimal_comma: bool = False
    """Whether floats that stand among texts, as in a workbook, are to be spelled with a decimal comma."""

    @cached_property
    def kind(self) -> Kind | Literal["untyped"]:
        """The kind that the declaration or the dtype gives. An `untyped` column is text that may spell anything."""
        if self.declared:
            return self.declared.kind
        dtype = self.cells.dtype
        if isinstance(dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(dtype):
            return "nominal"
        if dtype.kind == "M":  # datetime
            return "date"
        if dtype.kind in "iufm":  # integer, unsigned integer, float or timedelta
            return "numeric"
        return "untyped"

    @cached_property
    def values(self) -> Floats:
        """The cells of a numeric, date or declared column as floats. Dates and durations are in milliseconds."""
        if self.cells.dtype.kind == "m":  # timedelta
            return np.asarray(self.cells / pd.Timedelta(milliseconds=1), dtype=np.float64)
        if self.kind == "date" and not self.declared:
            return to_milliseconds(pd.to_datetime(self.cells, utc=True))
        return np.asarray(self.cells.to_numpy(dtype=np.float64, na_value=np.nan))

    @cached_property
    def texts(self) -> Any:
        """An Arrow array of each row's text, without surrounding spaces. A null becomes the empty text."""
        if self.cells.dtype != object and pd.api.types.is_string_dtype(self.cells.dtype):
            return pc.utf8_trim_whitespace(pa.array(self.cells).fill_null(""))
        codes, texts = self.distinct
        texts_then_empty = pa.array([*texts, ""], pa.large_string())
        return texts_then_empty.take(np.where(codes < 0, len(texts), codes))

    @cached_property
    def plain_numbers(self) -> Floats | None:
        """The numbers, if every text is empty or a number as programs write it, and otherwise None.

        This is the fast path, which most numeric columns take.
        """
        try:
            # Arrow is slow to fail on a whole column of words, so try a few rows first.
            parse_finite_numbers(self.texts[:_TRIAL_ROWS])
            return parse_finite_numbers(self.texts)
        except pa.ArrowInvalid:
            return None

    @cached_property
    def distinct(self) -> DistinctTexts:
        """The column's different texts. For a nominal column these are all its labels, also the unused ones."""
        return self._factorise()

    def _factorise(self) -> DistinctTexts:
        if self.kind == "nominal":
            return self._factorise_labels()
        if self.kind == "date":
            codes, moments = pd.factorize(self.values)
            return DistinctTexts(codes, [_spell_moment(moment) for moment in moments])
        cells = self.cells
        if cells.dtype == object:
            cells = cells.map(self._spell_mixed_cell, na_action="ignore")
        codes, distinct_cells = pd.factorize(cells)
        return DistinctTexts(codes, [tidy(_spell(cell)) for cell in distinct_cells.tolist()])

    def _factorise_labels(self) -> DistinctTexts:
        if self.declared:
            codes = np.nan_to_num(self.values, nan=-1).astype(np.int64)
            return DistinctTexts(codes, list(self.declared.labels))
        if self.cells.dtype == "category":
            categorical = pd.Categorical(self.cells)
        else:
            categorical = pd.Categorical(self.cells, categories=[False, True])
        labels = [_spell(label) for label in categorical.categories]
        return DistinctTexts(categorical.codes.astype(np.int64), labels)

    def _spell_mixed_cell(self, cell: object) -> str:
        """Spell a cell of a column that may mix floats and texts, such that a float reads back as the same number."""
        text = _spell(cell)
        if not isinstance(cell, float):
            return text
        has_three_decimals = text[-4:-3] == "."
        if has_three_decimals:  # 1.234 could pass for 1234 with a thousands separator, but 1.2340 cannot.
            text += "0"
        return text.replace(".", ",") if self.decimal_comma else text

    def take(self, rows: Any) -> "Column":
        """Select rows by a slice, a mask or their positions."""
        return Column(self.name, self.cells.iloc[rows], self.declared, self.decimal_comma)

    def head(self, rows: int) -> "Column":
        """Select the first rows, for a check that would be slow on all of them."""
        return self.take(slice(rows))


@dataclass(eq=False)
class Table:
    """The rows of a file or a DataFrame, or one chunk of them."""

    source: str
    """What messages call the table, usually its path."""
    frame: pd.DataFrame
    """The cells. If the index is named `line`, it holds each row's line number in the file."""
    dialect: Dialect = field(default_factory=Dialect)
    typed: bool = True
    """Whether the format has nulls and numbers of its own, as a DataFrame does and a CSV file does not."""
    declared: Mapping[str, Declaration] = field(default_factory=dict)
    """The attributes that an ARFF header or an array declares, by name."""
    weights: Floats | None = None
    """The rows' weights, if the format has any."""
    named_width: int = MAX_COLUMNS
    """The header has no name for any column after so many."""

    def __post_init__(self) -> None:
        check_names([str(name) for name in self.frame.columns], self.source)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def columns(self) -> list[Column]:
        decimal_comma = self.dialect.decimal == ","
        return [Column(str(name), cells, self.declared.get(name), decimal_comma) for name, cells in self.frame.items()]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        """Each column under its exact name, and also under its normalised name unless another column shares that."""
        normalised = {column: normalise_name(column.name) for column in self.columns}
        counts = Counter(normalised.values())
        by_normalised_name = {name: column for column, name in normalised.items() if counts[name] == 1}
        by_exact_name = {column.name: column for column in self.columns}
        return by_normalised_name | by_exact_name

    def find(self, name: str) -> Column | None:
        """Find the column of that name, or else the only one whose name differs just in case or spacing."""
        if name in self._by_name:
            return self._by_name[name]
        return self._by_name.get(normalise_name(name))

    def require(self, name: str, flag: str) -> Column:
        """Find the column that the user named in `flag`, or raise an error that suggests another name."""
        column = self.find(name)
        if column is None:
            suggestion = near_match(name, (other.name for other in self.columns))
            raise InputError(f"{self.source}: {flag} names no column: {name}. {suggestion}")
        return column

    def is_side_note(self, column: Column) -> bool:
        """Tell whether the column is a few stray cells to the right of the table."""
        if column not in self.columns[self.named_width :]:
            return False
        return 0 < int(np.count_nonzero(pc.binary_length(column.texts))) < _MOST_SHARE_OF_NOTES * len(self)

    def place(self, row: int) -> str:
        """Say where the row at this position is, for the start of a message."""
        if self.frame.index.name == "line":
            return f"{self.source}, line {self.frame.index[row]}"
        return f"{self.source}, row {row + 1}"


def is_frame(data: object) -> bool:
    """Tell whether this is a pandas or polars DataFrame, or an Arrow table."""
    return isinstance(data, pd.DataFrame) or hasattr(data, "__arrow_c_stream__")


def as_pandas(data: Any) -> pd.DataFrame:
    """Convert any kind of frame to pandas. Integers stay exact even where their column has nulls."""
    if isinstance(data, pd.DataFrame):
        return data
    return pa.table(data).to_pandas(integer_object_nulls=True)


def check_names(names: Sequence[str], place: str) -> None:
    """Refuse too many columns, and columns that share a name."""
    check_width(len(names), place)
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{place}: {count} columns are named {name}. Give each its own name.")


def distinct_names(source: str, names: list[str]) -> list[str]:
    """The second column named `Why?` becomes `Why? (2)`."""
    taken = set(names)
    counts: Counter[str] = Counter()
    distinct = []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in taken:
            counts[name] += 1
        distinct.append(f"{name} ({counts[name]})" if counts[name] > 1 else name)
    numbered = [name for name in distinct if name not in taken]
    if numbered:
        log.info("%s: names that repeat are numbered: %s.", source, list_some(numbered))
    return distinct


def list_some(items: Sequence[str], limit: int = 8) -> str:
    """Join the first items with commas, and end with dots if there are more."""
    listed = ", ".join(items[:limit])
    return f"{listed}, ..." if len(items) > limit else listed


def check_width(columns: int, place: object) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{place}: {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Remove some.")


def tidy(text: str) -> str:
    """Strip outer spaces, and bring accented letters and spaces into one Unicode form."""
    return unicodedata.normalize("NFC", text.strip()).replace("\N{NO-BREAK SPACE}", " ")


def normalise_name(name: str) -> str:
    """Give a column's name the form in which names from different files are compared."""
    return " ".join(tidy(name).lower().split())


def parse_finite_numbers(texts: Any) -> Floats:
    """Parse an Arrow array of texts. Empty and infinite ones become NaN, and a word raises `pa.ArrowInvalid`."""
    is_empty = pc.equal(pc.binary_length(texts), 0)
    if pc.any(is_empty).as_py():
        texts = pc.if_else(is_empty, None, texts)
    values = pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def to_milliseconds(moments: pd.Series) -> Floats:
    """Convert datetimes with a time zone to milliseconds since 1970, which is how Weka stores dates."""
    in_utc = moments.dt.tz_convert(None).to_numpy().astype("datetime64[ms]")
    return np.where(np.isnat(in_utc), np.nan, in_utc.astype(np.float64))


def spell_number(number: float) -> str:
    """Return the shortest text that reads back as the same number."""
    return repr(float(number)).removesuffix(".0")


def _spell_moment(milliseconds: float) -> str:
    return str(np.datetime64(int(milliseconds), "ms")).removesuffix(".000")


def _spell(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, float):
        return spell_number(cell)
    return str(cell)
