"""Finds the header of a CSV file or a sheet. It may stand below a title, take two rows, or be absent."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, takewhile
from typing import NamedTuple

import numpy as np

from wekatune.core.errors import InputError
from wekatune.core.notices import log
from wekatune.data.resemblance import ENOUGH_ROWS, is_like_data, is_number_or_date, is_partly_like_data, is_unlike_data
from wekatune.data.schema import Schema
from wekatune.data.table import check_width, distinct_names, normalise_name, tidy
from wekatune.options.groups import Dialect

_RULE_CHARACTERS = frozenset("-=\N{EN DASH}\N{EM DASH}")
_R_ROW_NAME = re.compile(r"\d+|\D.*")  # A whole number or a word, but nothing like 1.5.
_MIN_ROWS_WITH_ROW_NAMES = 3
_FEWEST_ROWS_WITH_TWO_HEADERS = 4
_MOST_ROWS_ABOVE_DATA = 40
_MOST_COLUMNS_JUDGED = 200


class NumberedRow(NamedTuple):
    line: int
    """The line of the file on which the row starts, counted from 1."""
    cells: list[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    """The names of the columns. There are none if the file is empty."""
    rows: list[list[str]] = field(default_factory=list)
    """As the file has them, by which a repeat is recognised. There are none if the file has no header."""
    last_line: int = 0
    """The line on which its last row starts."""

    @cached_property
    def named_width(self) -> int:
        """The number of the last column that it names."""
        named = (number for row in self.rows for number, name in enumerate(row, start=1) if name)
        return max(named, default=len(self.names))


def find_header(source: str, sample: Sequence[NumberedRow], dialect: Dialect, trained: Schema | None) -> Header:
    """Find the header among a file's first rows.

    `trained` is the schema that the rows are for, unless they are training rows. It tells which names to look for.
    """
    header_line = dialect.header_line
    lines, rows = _tidy_sample(sample, first_line=header_line or 0)
    if not rows:
        return Header(names=[])
    check_width(max(map(len, rows)), source)

    recognised = _find_trained_names(rows, trained)
    trained_without_header = trained is not None and trained.dialect.header_line == 0
    follows_training = header_line is None and recognised is None and trained_without_header
    if header_line == 0 or follows_training:
        return Header(names=_default_names(len(rows[0]), trained))

    if _has_r_row_names(rows):
        log.info("%s: the first column has no name, as R writes its row names.", source)
        rows[0].insert(0, "")

    if header_line:
        position = 0
    elif recognised is not None:
        position = recognised
    else:
        position = _guess_header_position(source, lines, rows)
    return _header_around(position, source, lines, rows, has_one_row=dialect.keep_rows)


def _tidy_sample(sample: Sequence[NumberedRow], first_line: int) -> tuple[list[int], list[list[str]]]:
    """Return the line numbers and the tidied cells of the rows that are not empty, from `first_line` on."""
    lines = []
    rows = []
    for line, cells in sample:
        if line < first_line:
            continue
        row = [tidy(cell) for cell in cells]
        if any(row):
            lines.append(line)
            rows.append(row)
    return lines, rows


def _find_trained_names(rows: list[list[str]], trained: Schema | None) -> int | None:
    """Find the first row that holds over a third of the names that the model knows."""
    if trained is None:
        return None
    wanted = {normalise_name(field.name) for field in trained.fields}
    for position, row in enumerate(rows):
        shared = wanted.intersection(map(normalise_name, row))
        if len(shared) > len(wanted) / 3:
            return position
    return None


def _default_names(width: int, trained: Schema | None) -> list[str]:
    """Name the columns of a file without a header. If new rows lack the class, the rest keep their training names."""
    if trained and width == len(trained.columns) - 1:
        return [name for name in trained.columns if name != trained.target.name]
    return [f"column {number}" for number in range(1, width + 1)]


def _has_r_row_names(rows: list[list[str]]) -> bool:
    """Recognise R's `write.table`: each row starts with a unique name, for which the header has no cell."""
    header, *data_rows = rows
    if len(data_rows) < _MIN_ROWS_WITH_ROW_NAMES:
        return False
    # If a row's last cell is empty, its extra length may just be a trailing separator.
    if not all(len(row) == len(header) + 1 and row[-1] for row in data_rows):
        return False
    row_names = [row[0] for row in data_rows]
    are_unique = len(set(row_names)) == len(row_names)
    return are_unique and all(map(_R_ROW_NAME.fullmatch, row_names))


def _guess_header_position(source: str, lines: list[int], rows: list[list[str]]) -> int:
    """Take the first row that spans the table, since narrower rows above it are a title. Refuse one that is data."""
    width = _width_of_table(rows)
    spanning = (position for position, row in enumerate(rows) if len(row) >= width and _count_filled(row) > width / 2)
    position = next(spanning, 0)

    candidate = rows[position]
    below = [row for row in rows[position + 1 :] if row != candidate]
    if not below or _is_numbered_by_pandas(candidate) or not is_like_data(candidate, below):
        return position
    if position > 0 and len(rows[position - 1]) > width / 2:
        # The row above is a header that is too short. Reading the first data row will report the difference.
        return position - 1
    raise InputError(
        f"{source}, line {lines[position]}: these look like values, not column names. Add a header, "
        f"or pass --header-line 0 if there is none, or --header-line {lines[position]} if this is it."
    )


def _width_of_table(rows: list[list[str]]) -> int:
    """Count the columns that are mostly filled, or that hold anything above the data. Notes beside it do neither."""
    [(usual_length, _)] = Counter(map(len, rows)).most_common(1)
    padded = [row[:usual_length] + [""] * (usual_length - len(row)) for row in rows]
    is_filled = np.array([[bool(cell) for cell in row] for row in padded])
    is_mostly_filled = is_filled.mean(axis=0) > 0.5
    core = [list(compress(row, is_mostly_filled))[:_MOST_COLUMNS_JUDGED] for row in padded]
    like_data = (
        position
        for position, row in enumerate(core[:_MOST_ROWS_ABOVE_DATA])
        if _count_filled(row) > len(row) / 2 and is_partly_like_data(row, core[position + 1 :])
    )
    return int(np.count_nonzero(is_mostly_filled | is_filled[: next(like_data, None)].any(axis=0)))


def _count_filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _is_numbered_by_pandas(row: list[str]) -> bool:
    """pandas calls unnamed columns 0, 1, 2 and so on. The last column may be a class with a name of its own."""
    counting = [str(number) for number in range(len(row) - 1)]
    return row[:2] == ["0", "1"] and row[:-1] == counting


def _header_around(position: int, source: str, lines: list[int], rows: list[list[str]], *, has_one_row: bool) -> Header:
    """Make the header from the row at this position, and from the row above or below if that belongs to it."""
    first = last = position
    if not has_one_row:
        if position > 0 and _complement_each_other(rows[position - 1], rows[position]):
            first -= 1
        elif _has_second_header_row(rows[position:]):
            last += 1

    if first > 0:
        log.info("%s: the header is line %d, below other text. --header-line names another.", source, lines[first])
    names = rows[first]
    if last > first:
        log.warning(
            "%s: line %d is no data, but a second header or a row of units. --keep-rows keeps it, and "
            "--header-line %d makes it the only header.",
            source,
            lines[last],
            lines[last],
        )
        names = _merge_header_rows(rows[first], rows[last])
    names = [re.sub("\r\n?", "\n", name) or f"column {number}" for number, name in enumerate(names, start=1)]
    return Header(distinct_names(source, names), rows[first : last + 1], lines[last])


def _complement_each_other(upper: list[str], lower: list[str]) -> bool:
    """Recognise a survey's export, where a question spans several columns and the row below names each answer."""
    if len(upper) != len(lower):
        return False
    upper_has_spans = upper.count("") >= 2 and _count_filled(upper) >= 2
    if not upper_has_spans or any(map(is_number_or_date, lower)):
        return False
    every_column_is_named = all(above or below for above, below in zip(upper, lower, strict=True))
    lower_cannot_stand_alone = "" in lower or len(set(lower)) < len(lower)
    return every_column_is_named and lower_cannot_stand_alone


def _has_second_header_row(rows: list[list[str]]) -> bool:
    """Tell whether the second of these rows still belongs to the header: as a line of dashes, units or more names."""
    if len(rows) < _FEWEST_ROWS_WITH_TWO_HEADERS:
        return False
    upper, lower, *below = rows
    data_rows = list(takewhile(lambda row: row != upper, below))  # a repeated header repeats its second row too
    if len(lower) != len(upper):
        return False
    if _repeats_a_name(upper, lower, data_rows):
        return True
    if len(rows) <= ENOUGH_ROWS:
        return False
    is_dashes = _RULE_CHARACTERS.issuperset("".join(lower))
    return is_dashes or is_unlike_data(lower, data_rows) or _complement_each_other(upper, lower)


def _repeats_a_name(upper: list[str], lower: list[str], data_rows: list[list[str]]) -> bool:
    """As where a workbook's header has cells that are merged down."""
    for position, name in enumerate(upper):
        is_repeated = name and name == lower[position] and not is_number_or_date(name)
        if is_repeated and not any(name in row[position : position + 1] for row in data_rows):
            return lower != upper
    return False


def _merge_header_rows(upper: list[str], lower: list[str]) -> list[str]:
    """Prefer the upper row's names, unless it has blanks and the lower row gives every column a name of its own."""
    lower_names_every_column = len(set(lower) - {""}) == len(upper)
    if "" in upper and lower_names_every_column:
        return lower
    return [above or below for above, below in zip(upper, lower, strict=True)]
