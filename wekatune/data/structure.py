"""Reads how a table's rows depend on each other: the groups that they form, and their order in time."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log
from wekatune.data import dates, numbers
from wekatune.data.missing import MissingValues, count_texts_read_as_missing
from wekatune.data.table import Column, Table
from wekatune.options.groups import Structure


def add_structure(dataset: Dataset, table: Table, roles: Structure) -> Dataset:
    """Return the dataset with the groups and times from the table's --group and --time columns."""
    missing = MissingValues(table.dialect.missing, table.typed)
    groups = None
    if roles.group is not None:
        groups = _read_groups(table.require(roles.group, "--group"), missing)
    times = None
    if roles.time is not None:
        times = _read_times(table, table.require(roles.time, "--time"), missing)
    return replace(dataset, groups=groups, times=times)


def _read_groups(column: Column, missing: MissingValues) -> Ints:
    """Number each row's group by a hash of its name, so that a name gets the same number in any file."""
    names = column.texts.to_pylist()
    unnamed_rows = [row for row, name in enumerate(names) if missing.among_words(name)]
    if unnamed_rows:
        checksum = zlib.crc32("\n".join(names).encode(errors="replace"))
        for row in unnamed_rows:
            # The null character sets this apart from real names, and the checksum from the rows of another file.
            names[row] = f"\0{checksum}-{row}"
        rows = counted(len(unnamed_rows), "row")
        log.warning("%s is empty in %s, and each of those is taken as a group of its own.", column.name, rows)
    hashes = pd.util.hash_array(np.array(names, dtype=object), categorize=False)
    return np.asarray(hashes.view(np.int64))


def _read_times(table: Table, column: Column, missing: MissingValues) -> Floats:
    """Read the column as numbers, or else as dates. Every row must have a value."""
    decimal = "," if numbers.marks_that_fit(column, unit="") == {","} else "."
    values = numbers.read(column, decimal)
    other_texts = count_texts_read_as_missing(column, values)
    if not all(map(missing.among_numbers, other_texts)):
        patterns = dates.patterns_that_fit(column, missing)
        if len(patterns) != 1:
            raise InputError(
                f"{table.source}: --time names {column.name}, which holds neither numbers nor clear dates. "
                "Write them as 2024-12-31."
            )
        values = dates.read(column, patterns[0])

    empty_rows = np.flatnonzero(np.isnan(values))
    if len(empty_rows):
        raise InputError(
            f"{table.place(int(empty_rows[0]))}: {column.name} is empty, in {counted(len(empty_rows), 'row')} in "
            "all, and --time needs every row's time. Fill in or remove those rows."
        )
    return values


def clear_dates(column: Column) -> Floats | None:
    """The column's moments, if it holds dates that can be read in just one way."""
    missing = MissingValues()
    patterns = dates.patterns_that_fit(column, missing)
    if len(patterns) != 1 or dates.is_time_of_day(patterns[0]):
        return None
    return dates.read(column, patterns[0])


def group_codes(column: Column) -> Ints:
    """A number for each value, and -1 for a missing one."""
    codes, texts = column.distinct
    missing = MissingValues()
    blanks = [code for code in np.flatnonzero(column.distinct.counts() > 1) if missing.among_words(texts[code])]
    return np.where(np.isin(codes, blanks), -1, codes)


def with_missing_apart(codes: Ints) -> Ints:
    """Number the codes in the order of their first rows, and give each row of -1 a number of its own."""
    numbers, _ = pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))
    return np.asarray(numbers)


def row_checksums(dataset: Dataset, columns: Iterable[int]) -> Ints:
    """Equal for the rows that are equal in these columns."""
    texts = dataset.texts_by_column
    cells = {column: texts[column] if column in texts else _in_one_form(dataset.column(column)) for column in columns}
    return np.asarray(pd.util.hash_pandas_object(pd.DataFrame(cells), index=False).to_numpy().view(np.int64))


def _in_one_form(values: Floats) -> Floats:
    """NaN has many bit patterns, and 0 has two."""
    return np.where(np.isnan(values), np.nan, values + 0.0)
