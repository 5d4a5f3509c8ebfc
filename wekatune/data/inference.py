"""Decides what each column of the training table is, and says so wherever that is a guess."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wekatune.core.dataset import Floats
from wekatune.core.errors import InputError
from wekatune.core.notices import log
from wekatune.data import dates, labels, numbers
from wekatune.data.gaps import Gaps
from wekatune.data.schema import Field, Schema, unread
from wekatune.data.sparse import SparseTable
from wekatune.data.table import Column, Table

_FEW = 30
"""The most whole numbers that still make a class, and the most labels that are never free text."""
_ENOUGH_ROWS = 10
"""With fewer rows, all-different values are no sign of an identifier, nor blanks of a tick box."""
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|index|uuid|no|nr|number)$|^unnamed|^column 1$|^id[\W_])|[a-z]I[dD]$"
)
_PADDED = re.compile(r"0\d{3,}")
_FIGURE = re.compile(r"\W{0,2}\d[\d\W]*[a-zA-Z]{0,3}")
_SAYINGS = ("ignore", "nominal", "numeric", "text")


@dataclass(frozen=True)
class Roles:
    """What the user says about columns."""

    class_name: str | None = None
    ignore: Sequence[str] = ()
    nominal: Sequence[str] = ()
    numeric: Sequence[str] = ()
    text: Sequence[str] = ()
    group: str | None = None
    time: str | None = None
    positive: str | None = None
    keep_text: bool = False
    """For a learner that reads text itself."""


@dataclass(frozen=True)
class LeftOut:
    reason: str


def infer_schema(table: Table, roles: Roles | None = None) -> Schema:
    """Decide which column is the class, and what becomes of each of the others."""
    roles = roles or Roles()
    said = _what_was_said(table, roles)
    readings = [_Reading(table, column, said.get(column), roles.keep_text) for column in table.columns]
    used = [each for each in readings if each.said != "ignore"]
    for each in used:
        each.neighbours = used
    target = table.require(roles.class_name, "--class") if roles.class_name else _last_filled(table, used)
    if said.get(target, "nominal") != "nominal":
        raise InputError(f"{table.source}: {target.name} is the class, so it cannot be named for anything else.")
    decided = {each.column.name: each.as_class() if each.column is target else each.decide() for each in used}
    fields = [each for each in decided.values() if isinstance(each, Field)]
    left_out = {name: each.reason for name, each in decided.items() if isinstance(each, LeftOut)}
    for reason in dict.fromkeys(left_out.values()):
        log.info("%s: left out %s (%s).", table.source, ", ".join(n for n in left_out if left_out[n] == reason), reason)
    if dated := [each.name for each in fields if each.kind == "date"]:
        log.info("%s: dates and times in %s become milliseconds.", table.source, ", ".join(dated))
    if len(fields) == 1:
        raise InputError(
            f"{table.source}: no column is left to learn {target.name} from. Keep one with --nominal, --numeric or "
            "--text, or pass --separator if the cells were not told apart."
        )
    left_out |= {each.column.name: "you said so" for each in readings if each.said == "ignore"}
    names, position = tuple(each.name for each in table.columns), [each.name for each in fields].index(target.name)
    return Schema(tuple(fields), position, isinstance(table, SparseTable), table.dialect, names, left_out)


def _what_was_said(table: Table, roles: Roles) -> dict[Column, str]:
    said: dict[Column, str] = {}
    for saying in _SAYINGS:
        for name in (
            n for entry in getattr(roles, saying) for n in ([entry] if table.find(entry) else entry.split(","))
        ):
            if (earlier := said.setdefault(table.require(name.strip(), f"--{saying}"), saying)) != saying:
                raise InputError(f"{table.source}: both --{earlier} and --{saying} name {name}. Drop one.")
    return said | ({table.require(roles.group, "--group"): "ignore"} if roles.group else {})


def _last_filled(table: Table, readings: list["_Reading"]) -> Column:
    for each in reversed(readings):
        if each.column.declared or any(each.column.distinct[1]):
            return each.column
    raise InputError(f"{table.source}: every column is ignored or empty. Leave the class and one more.")


@dataclass
class _Reading:
    """One column, and a step for each kind that it may be. A step gives None for a column that is not its kind."""

    table: Table
    column: Column
    said: str | None
    keep_text: bool
    neighbours: Sequence["_Reading"] = ()

    def decide(self) -> Field | LeftOut:
        steps = self._as_said, self._as_declared, self._as_tick_box, self._as_numbers, self._as_dates, self._as_words
        decision = next(found for step in steps if (found := step()))
        weight = self.column.declared.weight if self.column.declared else 1
        return replace(decision, weight=weight) if isinstance(decision, Field) and weight != 1 else decision

    def _as_said(self) -> Field | LeftOut | None:
        if self.column.kind == "relational":
            return LeftOut("relational")
        if self.said == "text":
            return Field(self.column.name, "text")
        if self.said == "nominal":
            return self._nominal() if self.present else LeftOut("empty")
        return self._numeric() if self.said == "numeric" else None

    def _as_declared(self) -> Field | LeftOut | None:
        kind, name = self.column.kind, self.column.name
        if kind == "string":
            return Field(name, "text") if self.keep_text else LeftOut("text; --text mines its words")
        if kind == "nominal":
            return self._nominal() if self.column.distinct[1] else LeftOut("empty")
        return Field(name, kind) if kind == "date" or (kind == "numeric" and self.column.declared) else None

    def _as_tick_box(self) -> Field | None:
        filled, rows = self.column.take(slice(1000)).distinct[1], len(self.table)
        if rows < _ENOUGH_ROWS or len(set(filled) - {""}) > 1:
            return None
        codes, texts = self.column.distinct
        ticks = set(texts) - {""}
        if len(ticks) != 1 or ticks != set(self.present) or not ("" in texts or (codes < 0).any()):
            return None
        if not math.isnan(numbers.to_number(tick := ticks.pop())) and tick != "1":
            return None
        log.info("%s: %s is read as a tick box, with blank as its second label.", self.table.source, self.column.name)
        return Field(self.column.name, "nominal", (labels.BLANK, tick))

    def _as_numbers(self) -> Field | LeftOut | None:
        values = self._values()
        known, strays = values[~np.isnan(values)], self._strays(values)
        if not strays and not len(known):
            return None if len(self.present) > 1 else LeftOut("empty")
        if not strays and self._counts_rows(known):
            return LeftOut("row identifier; --numeric keeps it")
        if not strays:
            self._note_leading_zeros()
            return self._numeric()
        if sum(strays.values()) <= len(known) / 9 and len(np.unique(known)) > _ENOUGH_ROWS:
            stray = next(iter(strays))
            row = int((self.column.distinct[0] == self.column.distinct[1].index(stray)).argmax())
            if "\n" in stray:
                raise InputError(
                    f"{self.table.place(row)}: a cell of {self.column.name} runs over several lines. "
                    "Remove the quotation mark that opens it, or correct the cell."
                )
            raise InputError(
                f"{self.table.place(row)}: {stray} is not a number, unlike most of {self.column.name}. Correct it, "
                "or name the column in --numeric (such cells become missing) or in --nominal."
            )
        return None

    def _note_leading_zeros(self) -> None:
        if code := next((text for text in self.column.take(slice(1000)).distinct[1] if _PADDED.fullmatch(text)), None):
            log.info(
                "%s: %s is read as numbers, though %s looks like a code. --nominal makes labels of codes.",
                *(self.table.source, self.column.name, code),
            )

    def _counts_rows(self, values: Floats) -> bool:
        if len(values) < _ENOUGH_ROWS or (values[:100] % 1).any() or (values % 1).any():
            return False
        if _IDENTIFIER_NAME.search(self.column.name):
            return len(set(self.column.distinct[1])) >= 0.9 * len(values)
        steps = np.diff(values)
        return bool(0 <= values[0] <= 3 and (steps >= 0).all() and (steps == 1).mean() >= 0.7)

    def _as_dates(self) -> Field | LeftOut | None:
        patterns = dates.patterns_that_fit(self.column, self.gaps)
        if len(patterns) > 1:
            return LeftOut("day and month cannot be told apart; write dates as 2024-12-31 to keep them")
        if patterns and "%y" in patterns[0]:
            log.info(
                "%s: years of two digits in %s are taken to lie from 1969 to 2068. Write four for another century.",
                *(self.table.source, self.column.name),
            )
        return Field(self.column.name, "date", date_pattern=patterns[0]) if patterns else None

    def _as_words(self) -> Field | LeftOut:
        codes, texts = self.column.distinct
        filled, different = (
            np.array([*map(set(self.present).__contains__, texts), False])[codes].sum(),
            len(self.present),
        )
        if different == filled >= _ENOUGH_ROWS or different > max(_FEW, filled / 2):
            if all(map(_FIGURE.fullmatch, self.present[:1000])):
                return LeftOut("identifier, or amounts or dates in an unknown or mixed form; write those plainly")
            if sum(" " in text for text in self.present) <= different / 2:
                return LeftOut("identifier or free text; --nominal keeps it, and --text mines its words")
            return Field(self.column.name, "text") if self.keep_text else LeftOut("free text; --text mines its words")
        self._warn_of_doubtful_labels()
        return self._nominal()

    def as_class(self) -> Field:
        name, source, count = self.column.name, self.table.source, len(self.present)
        guessed = self.column.kind != "nominal" and not self.said
        numbered = guessed and not self._strays(values := self._values())
        if numbered and (np.nansum(values % 1) or count > min(_FEW, max(len(self.table) / 2, 3))):
            raise InputError(
                f"{source}: {name} is continuous, and wekatune predicts categories. Name a nominal class with "
                "--class, or add --nominal for this column if its numbers are categories."
            )
        if count < 2:
            raise InputError(
                f"{source}: the class {name} has {f'only one value ({self.present[0]})' if count else 'no values'}, "
                "so there is nothing to learn. Add rows of another class, or name another column with --class."
            )
        if guessed and count > max(_FEW, len(self.table) / 2):
            raise InputError(
                f"{source}: {name} has {count:,} different values in {len(self.table):,} rows, so it is no class. "
                "Name the class with --class."
            )
        if guessed:
            self._warn_of_doubtful_labels()
        field = self._nominal()
        return replace(field, holds=labels.python_type(self.column, field.labels, typed=self.table.typed))

    def _numeric(self) -> Field:
        return Field(self.column.name, "numeric", decimal=self._settled_mark(), unit=self.unit)

    def _settled_mark(self) -> str | None:
        """The column's own cells settle it. Only where the file would else be refused do the others have a say."""
        if self.table.dialect.decimal or len(self.marks) < 2:
            return self.mark
        if self.table.dialect.separator not in (",", None) or numbers.has_commas(self.column):
            shown = {each.mark for each in self.neighbours} - {None}
            if len(shown) == 1:
                mark = shown.pop()
                said = "%s: the cells of %s do not show their decimal mark, so %r is taken from the other columns."
                log.info(said, self.table.source, self.column.name, mark)
                return mark
        return numbers.settled_by_form(self.column, self.table)

    def _nominal(self) -> Field:
        return Field(
            self.column.name, "nominal", labels.labels_of(self.column, self.gaps, self.mark or "."), decimal=self.mark
        )

    def _warn_of_doubtful_labels(self) -> None:
        source, name, found = self.table.source, self.column.name, sorted(self.present)
        figures = [label for label in found if _FIGURE.fullmatch(label)]
        if len(figures) > _FEW / 2 and self._strays(self._values()):
            log.warning(
                "%s: %s is read as %d labels, such as %s. If these are amounts or dates, write them plainly.",
                *(source, name, len(found), figures[0]),
            )
        alike = defaultdict(list)
        for label in found:
            alike[" ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())].append(label)
        if twins := next((each for each in alike.values() if len(each) > 1), None):
            log.warning("%s: %s are separate labels of %s. Is that meant?", source, " and ".join(twins), name)

    @property
    def gaps(self) -> Gaps:
        return Gaps(self.table.dialect.missing, self.table.typed)

    @cached_property
    def present(self) -> list[str]:
        return labels.present(self.column, self.gaps)

    @cached_property
    def unit(self) -> str:
        return numbers.unit_of(self.column)

    @cached_property
    def marks(self) -> set[str]:
        return numbers.marks_that_fit(self.column, self.unit)

    @property
    def mark(self) -> str | None:
        """The decimal mark, as far as the user or the column's own cells settle it."""
        return self.table.dialect.decimal or (min(self.marks) if len(self.marks) == 1 else None)

    def _values(self) -> Floats:
        return numbers.read(self.column, self.mark or ".", self.unit)

    def _strays(self, values: Floats) -> dict[str, int]:
        """The texts that are neither numbers nor gaps, with their counts."""
        return {text: n for text, n in unread(self.column, values).items() if not self.gaps.among_numbers(text)}
