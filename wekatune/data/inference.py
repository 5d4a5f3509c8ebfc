"""Decides the schema of a training table: which column is the class, and which others are learnt from."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from wekatune.core.errors import InputError
from wekatune.core.notices import log
from wekatune.data.column_inference import ColumnInference, KeptText, LeftOut
from wekatune.data.schema import Field, Schema
from wekatune.data.sparse import SparseTable
from wekatune.data.table import Column, Table
from wekatune.options.groups import Roles


def infer_schema(
    table: Table, roles: Roles | None = None, *, keep_text: KeptText = "none", chosen: bool = False
) -> Schema:
    """Decide what becomes of each column, and tell the user wherever that is a guess.

    `chosen` says that the user picked just these columns to learn from, as for the estimator. Then no numbers are left
    out, and leaving out any other column is a warning.
    """
    if len(table.columns) == 1 and table.dialect.separator:
        raise InputError(
            f"{table.source}: each line is a single cell. Name the character between the cells with --separator."
        )
    if roles is None:
        roles = Roles()
    flags = _flags_by_column(table, roles)
    ignored = [column for column in table.columns if flags.get(column) == "ignore"]
    candidates = [column for column in table.columns if flags.get(column) != "ignore"]
    target = _find_class_column(table, candidates, roles.class_name)
    if flags.get(target) not in (None, "nominal"):
        raise InputError(f"{table.source}: {target.name} is the class, so it cannot be named for anything else.")

    inferences = [ColumnInference(table, column, target, flags.get(column), keep_text, chosen) for column in candidates]
    fields, left_out = _infer_fields(inferences, target)
    _report_decisions(table.source, fields, left_out, logging.WARNING if chosen else logging.INFO)
    if len(fields) == 1:
        raise InputError(
            f"{table.source}: no column is left to learn {target.name} from. Keep one with --nominal, --numeric or "
            "--text, or pass --separator if the cells were not told apart."
        )

    for column in ignored:
        is_group = roles.group is not None and column is table.find(roles.group)
        left_out[column.name] = "it names each row's group" if is_group else "you said so"
    field_names = [field.name for field in fields]
    return Schema(
        fields=tuple(fields),
        class_index=field_names.index(target.name),
        sparse=isinstance(table, SparseTable),
        dialect=table.dialect,
        columns=tuple(column.name for column in table.columns),
        left_out=left_out,
    )


def _flags_by_column(table: Table, roles: Roles) -> dict[Column, str]:
    """Map each column that the user named to the flag that named it. The --group column counts as ignored."""
    entries_by_flag = {"ignore": roles.ignore, "nominal": roles.nominal, "numeric": roles.numeric, "text": roles.text}
    flags: dict[Column, str] = {}
    for flag, entries in entries_by_flag.items():
        for name in _split_names(table, entries):
            column = table.require(name.strip(), f"--{flag}")
            first_flag = flags.setdefault(column, flag)
            if first_flag != flag:
                raise InputError(f"{table.source}: both --{first_flag} and --{flag} name {name}. Drop one.")
    if roles.group:
        group_column = table.require(roles.group, "--group")
        flags[group_column] = "ignore"
    return flags


def _split_names(table: Table, entries: Sequence[str]) -> list[str]:
    """Split each entry at its commas, unless the whole entry is the name of a column."""
    names = []
    for entry in entries:
        if table.find(entry):
            names.append(entry)
        else:
            names.extend(entry.split(","))
    return names


def _find_class_column(table: Table, candidates: list[Column], class_name: str | None) -> Column:
    """Return the column that the user named, or else the last candidate that is not empty."""
    if class_name:
        return table.require(class_name, "--class")
    for column in reversed(candidates):
        if column.declared or (any(column.distinct.texts) and not table.is_side_note(column)):
            return column
    raise InputError(f"{table.source}: every column is ignored or empty. Leave the class and one more.")


def _infer_fields(inferences: list[ColumnInference], target: Column) -> tuple[list[Field], dict[str, str]]:
    """Return the fields of the columns that are kept, and the reason for each that is left out, by its name."""
    fields = []
    left_out = {}
    for inference in inferences:
        inference.all_columns = inferences
        decision = inference.infer_class() if inference.column is target else inference.infer_feature()
        if isinstance(decision, LeftOut):
            left_out[inference.column.name] = decision.reason
        else:
            fields.append(decision)
    return fields, left_out


def _report_decisions(source: str, fields: list[Field], left_out: dict[str, str], level: int) -> None:
    names_by_reason = defaultdict(list)
    for name, reason in left_out.items():
        names_by_reason[reason].append(name)
    for reason, names in names_by_reason.items():
        log.log(level, "%s: left out %s (%s).", source, ", ".join(names), reason)

    date_names = [field.name for field in fields if field.kind == "date"]
    if date_names:
        log.info(
            "%s: dates and times in %s become milliseconds. --nominal makes labels of them.",
            source,
            ", ".join(date_names),
        )
