"""Reads how a table's rows depend on each other: the groups that they form, and their order in time."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log
from wekatune.data import dates, numbers
from wekatune.data.missing import MissingValues, count_texts_read_as_missing
from wekatune.data.schema import Schema
from wekatune.data.table import Column, Table
from wekatune.options.groups import Roles

# A column of identifiers suggests groups if it has this many different ones, and this share of the rows have one
# that repeats.
_MIN_GROUPS = 15
_MIN_SHARE_REPEATED = 0.25

_IDENTIFIER_VALUE = re.compile(r"[A-Za-z]+[-_ ]?\d+")  # such as C0042
_GROUP_COLUMN_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|customer|client|patient|subject|user|account|person|participant|household|student)"
    r"($|[\W_](id|no|nr|number|code|name)$))|[a-z]I[dD]$"
)


def add_structure(dataset: Dataset, table: Table, roles: Roles) -> Dataset:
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
    for row in unnamed_rows:
        # The null character sets this apart from real names, and the column's id from the rows of another file.
        names[row] = f"\0{id(column)}-{row}"
    if unnamed_rows:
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
        values = dates.read(column, patterns[0], missing)

    empty_rows = np.flatnonzero(np.isnan(values))
    if len(empty_rows):
        raise InputError(
            f"{table.place(int(empty_rows[0]))}: {column.name} is empty, in {counted(len(empty_rows), 'row')} in "
            "all, and --time needs every row's time. Fill in or remove those rows."
        )
    return values


def warn_of_repeated_identifiers(table: Table, schema: Schema) -> None:
    """Suggest --group for the first column that seems to identify customers or the like, with several rows each."""
    if schema.sparse:
        return
    for column in table.columns:
        if column.name == schema.target.name or not _looks_like_identifier(column):
            continue
        sizes = _group_sizes(column)
        rows_with_repeats = sizes[sizes > 1].sum()
        if len(sizes) >= _MIN_GROUPS and rows_with_repeats >= _MIN_SHARE_REPEATED * len(table):
            log.warning(
                "%s: %s looks like an identifier that repeats (%s in %s). If rows of one %s are alike, scores will "
                "be too good: keep them together with --group %s.",
                table.source,
                column.name,
                counted(len(sizes), "value"),
                counted(len(table), "row"),
                column.name,
                column.name,
            )
            return


def _looks_like_identifier(column: Column) -> bool:
    """Judge by the column's name, and by its first label or cell."""
    if _GROUP_COLUMN_NAME.search(column.name):
        return True
    texts = column.declared.labels if column.declared else column.head(1).distinct.texts
    return bool(texts and _IDENTIFIER_VALUE.fullmatch(texts[0]))


def _group_sizes(column: Column) -> Ints:
    """Count the rows of each text that occurs in the column and is not a missing value."""
    distinct = column.distinct
    missing = MissingValues()
    is_name = [not missing.among_words(text) for text in distinct.texts]
    sizes = distinct.counts()[is_name]
    return sizes[sizes > 0]
