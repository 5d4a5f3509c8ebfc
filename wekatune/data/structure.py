"""How a table's rows depend on each other: the groups that they form, and their order in time."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log
from wekatune.data import dates, numbers
from wekatune.data.gaps import Gaps
from wekatune.data.inference import Roles
from wekatune.data.schema import Schema, unread
from wekatune.data.table import Column, Table

_FEWEST_GROUPS = 15
_CODE = re.compile(r"[A-Za-z]+[-_ ]?\d+")  # such as C0042
_NAMES_A_UNIT = re.compile(
    r"(?i:(^|[\W_])(id|uuid|customer|client|patient|subject|user|account|person|participant|household|student)"
    r"($|[\W_](id|no|nr|number|code|name)$))|[a-z]I[dD]$"
)


def with_structure(dataset: Dataset, table: Table, roles: Roles) -> Dataset:
    gaps = Gaps(table.dialect.missing, table.typed)
    groups = None if roles.group is None else _groups(table.require(roles.group, "--group"), gaps)
    times = None if roles.time is None else _times(table, table.require(roles.time, "--time"), gaps)
    return replace(dataset, groups=groups, times=times)


def _groups(column: Column, gaps: Gaps) -> Ints:
    """A name gets the same number in any file. A row without one is a group of its own."""
    names = [
        f"\0{id(column)}-{row}" if gaps.among_words(name) else name for row, name in enumerate(column.texts.to_pylist())
    ]
    if blank := sum(name.startswith("\0") for name in names):
        log.warning(
            "%s is empty in %s, and each of those is taken as a group of its own.", column.name, counted(blank, "row")
        )
    return np.asarray(pd.util.hash_array(np.array(names, dtype=object), categorize=False).view(np.int64))


def _times(table: Table, column: Column, gaps: Gaps) -> Floats:
    values = numbers.read(column, "," if numbers.marks_that_fit(column, "") == {","} else ".")
    if not all(map(gaps.among_numbers, unread(column, values))):
        patterns = dates.patterns_that_fit(column, gaps)
        if len(patterns) != 1:
            raise InputError(
                f"{table.source}: --time names {column.name}, which holds neither numbers nor clear dates. "
                "Write them as 2024-12-31."
            )
        values = dates.read(column, patterns[0], gaps)
    if (unknown := np.isnan(values)).any():
        raise InputError(
            f"{table.place(int(unknown.argmax()))}: {column.name} is empty, in {counted(unknown.sum(), 'row')} in "
            "all, and --time needs every row's time. Fill in or remove those rows."
        )
    return values


def warn_of_repeated_identifiers(table: Table, schema: Schema) -> None:
    for column in table.columns:
        if column.name != schema.target.name and not schema.sparse and (count := _repeated_units(column)):
            log.warning(
                "%s: %s looks like an identifier that repeats (%s in %s). If rows of one %s are alike, scores will "
                "be too good: keep them together with --group %s.",
                *(table.source, column.name, counted(count, "value"), counted(len(table), "row")),
                *(column.name, column.name),
            )
            return


def _repeated_units(column: Column) -> int:
    """How many things the column names, if it seems to name things that have several rows each."""
    first = (column.declared.labels if column.declared else column.take(slice(1)).distinct[1])[:1]
    if not (_NAMES_A_UNIT.search(column.name) or any(map(_CODE.fullmatch, first))):
        return 0
    codes, texts = column.distinct
    sizes = np.bincount(codes[codes >= 0], minlength=len(texts))[[not Gaps().among_words(text) for text in texts]]
    repeats = sizes[sizes > 1].sum() >= len(codes) / 4
    return int((sizes > 0).sum()) if repeats and (sizes > 0).sum() >= _FEWEST_GROUPS else 0
