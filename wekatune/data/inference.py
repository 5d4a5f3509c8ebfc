"""Decides what each column of the training table is, and says so wherever that is a guess."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wekatune.core.errors import InputError
from wekatune.core.notices import log
from wekatune.data import cells
from wekatune.data.schema import Field, Schema
from wekatune.data.table import Column, Table

_FEW = 30
"""The most whole numbers that still make a class, and the most labels that are never free text."""
_ENOUGH_ROWS = 10
"""With fewer rows, all-different values are no sign of an identifier."""
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|index|uuid|no|nr|number)$|^unnamed|^column 1$|^id[\W_])|[a-z]I[dD]$"
)


@dataclass(frozen=True)
class Roles:
    """What the user says about columns."""

    class_name: str | None = None
    ignore: Sequence[str] = ()
    nominal: Sequence[str] = ()
    numeric: Sequence[str] = ()
    group: str | None = None
    time: str | None = None


def infer_schema(table: Table, roles: Roles | None = None) -> Schema:
    """Decide which column is the class, and what becomes of each of the others."""
    roles = roles or Roles()
    told = _told(table, roles)
    target = table.require(roles.class_name, "--class") if roles.class_name else _last_column(table, told)
    if told.get(target) in ("--ignore", "--numeric"):
        raise InputError(f"{table.source}: {target.name} is the class, so {told[target]} cannot name it.")
    class_field = _class_field(table, target, insisted=target in told)
    fields: list[Field] = []
    left_out = defaultdict(list)
    for column in table.columns:
        if told.get(column) != "--ignore":
            decision = class_field if column is target else _decide(table, column, told.get(column))
            if isinstance(decision, Field):
                fields.append(replace(decision, weight=column.weight))
            else:
                left_out[decision].append(column.name)
    for reason, names in left_out.items():
        log.info("%s: left out %s (%s).", table.source, ", ".join(names), reason)
    if dated := [each.name for each in fields if each.kind == "date"]:
        log.info("%s: dates in %s become milliseconds since 1970.", table.source, ", ".join(dated))
    for each in fields:
        if not (column := table.by_name[each.name]).declared and column not in told:
            _warn_of_doubtful_labels(table, each)
    if len(fields) == 1:
        raise InputError(
            f"{table.source}: no column is left to learn {target.name} from. Keep one with --nominal or "
            "--numeric, or pass --separator if the cells were not told apart."
        )
    decimal = "," if any(column.decimal == "," for column in table.columns) else None
    return Schema(tuple(fields), [each.name for each in fields].index(target.name), table.sparse, decimal)


def _warn_of_doubtful_labels(table: Table, field: Field) -> None:
    figures = [label for label in field.labels if re.fullmatch(r"\W{0,2}\d[\d\W]*[a-zA-Z]{0,3}", label)]
    if len(figures) > _FEW / 2 and any(math.isnan(cells.to_number(label)) for label in field.labels):
        log.warning(
            "%s: %s is read as %d labels, such as %s. If these are amounts or dates, write them plainly.",
            *(table.source, field.name, len(field.labels), figures[0]),
        )
    alike = defaultdict(list)
    for label in field.labels:
        alike[" ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())].append(label)
    if twins := next((labels for labels in alike.values() if labels[1:]), None):
        log.warning("%s: %s are separate labels of %s. Is that meant?", table.source, " and ".join(twins), field.name)


def _told(table: Table, roles: Roles) -> dict[Column, str]:
    told: dict[Column, str] = {}
    for flag, given in (
        ("--ignore", roles.ignore),
        ("--nominal", roles.nominal),
        ("--numeric", roles.numeric),
    ):
        for entry in [given] if isinstance(given, str) else given:
            for name in [entry] if table.find(entry) else entry.split(","):
                column = table.require(name.strip(), flag)
                if told.setdefault(column, flag) != flag:
                    raise InputError(f"{table.source}: both {told[column]} and {flag} name {name}. Drop one.")
    if roles.group:
        told[table.require(roles.group, "--group")] = "--ignore"
    return told


def _last_column(table: Table, told: dict[Column, str]) -> Column:
    for column in reversed(table.columns):
        if told.get(column) != "--ignore" and (column.declared or (column.cells != "").any()):
            return column
    raise InputError(f"{table.source}: every column is ignored or empty. Leave the class and one more.")


def _class_field(table: Table, column: Column, *, insisted: bool) -> Field:
    values, strays = cells.numbers(column)
    if column.declared != "nominal" and not insisted and not strays.any():
        found = np.unique(values[~np.isnan(values)])
        if (found % 1 != 0).any() or len(found) > min(_FEW, max(len(table) / 2, 3)):
            raise InputError(
                f"{table.source}: {column.name} is continuous, and wekatune predicts categories. Name a nominal "
                "class with --class, or add --nominal for this column if its numbers are categories."
            )
    present = _present(column)
    if len(present) < 2:
        found_text = f"only one value ({present[0]})" if present else "no values"
        raise InputError(
            f"{table.source}: the class {column.name} has {found_text}, so there is nothing to learn. "
            "Add rows of another class, or name another column with --class."
        )
    if column.declared != "nominal" and not insisted and len(present) > max(_FEW, len(table) / 2):
        raise InputError(
            f"{table.source}: {column.name} has {len(present):,} different values in {len(table):,} rows, "
            "so it is no class. Name the class with --class."
        )
    return _nominal(column)


def _decide(table: Table, column: Column, told: str | None) -> Field | str:
    """The column's field, or the reason to leave it out."""
    if column.declared == "relational":
        return "relational"
    if told == "--numeric" or (column.declared == "numeric" and not told):
        return Field(column.name, "numeric")
    if told == "--nominal" or column.declared == "nominal":
        field = _nominal(column)
        return field if field.labels else "empty"
    if column.declared:
        return Field(column.name, "date") if column.declared == "date" else "text; --nominal keeps it"
    values, strays = cells.numbers(column)
    numbers = values[~np.isnan(values)]
    if not strays.any():
        if not len(numbers):
            return "empty" if len(_present(column)) < 2 else _nominal(column)
        return "row identifier; --numeric keeps it" if _counts_rows(column, numbers) else Field(column.name, "numeric")
    if strays.sum() <= len(numbers) / 9 and len(np.unique(numbers)) > _ENOUGH_ROWS:
        row = int(strays.argmax())
        raise InputError(
            f"{table.place(row)}: {column.cells[row]} is not a number, unlike most of {column.name}. Correct it, "
            "or name the column in --numeric (such cells become missing) or in --nominal."
        )
    return _decide_text(column)


def _decide_text(column: Column) -> Field | str:
    if patterns := cells.date_patterns(column):
        if len(patterns) > 1:
            return "day and month cannot be told apart; write dates as 2024-12-31 to keep them"
        return Field(column.name, "date", date_pattern=patterns[0])
    codes, texts = column.distinct
    filled = np.array([not cells.is_missing(text) for text in texts])[codes].sum()
    different = len(_present(column))
    if different == filled >= _ENOUGH_ROWS or different > max(_FEW, filled / 2):
        return "identifier or free text; --nominal keeps it"
    return _nominal(column)


def _counts_rows(column: Column, values: np.typing.NDArray[np.float64]) -> bool:
    if len(values) < _ENOUGH_ROWS or (values % 1 != 0).any() or len(np.unique(values)) < len(values):
        return False
    return bool(_IDENTIFIER_NAME.search(column.name)) or bool((np.diff(values) == 1).all() and values[0] in (0, 1))


def _present(column: Column) -> list[str]:
    """The different values that occur."""
    codes, texts = column.distinct
    found = dict.fromkeys(texts[code] for code in np.unique(codes) if code >= 0)
    if column.declared == "nominal":
        return list(found)
    unmarked = [text for text in found if not cells.is_gap_mark(text)]
    numbered = unmarked and not any(math.isnan(cells.to_number(text, column.decimal)) for text in unmarked)
    return unmarked if numbered else [text for text in found if not cells.is_missing(text)]


def _nominal(column: Column) -> Field:
    """Declared labels stay as written. Others are sorted, so that the order of rows does not matter."""
    if column.declared == "nominal":
        return Field(column.name, "nominal", column.labels)
    present = _present(column)
    numbers = {text: cells.to_number(text, column.decimal) for text in present}
    if any(map(math.isnan, numbers.values())):
        return Field(column.name, "nominal", tuple(sorted(present)))
    # 1 and 1.0 are one label, but codes such as 007 and 1.10 keep their zeros.
    labels = {text.replace(column.decimal, ".").removesuffix(".0"): number for text, number in numbers.items()}
    return Field(column.name, "nominal", tuple(sorted(labels, key=lambda label: (labels[label], label))))
