"""Decides what one column of the training table holds, and tells the user wherever that is a guess."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from wekatune.core.dataset import Floats
from wekatune.core.errors import InputError
from wekatune.core.notices import log, with_value
from wekatune.core.scripts import has_words_without_spaces
from wekatune.data import dates, identifiers, labels, numbers
from wekatune.data.missing import MissingValues, count_texts_read_as_missing
from wekatune.data.schema import Field
from wekatune.data.sparse import SparseColumn
from wekatune.data.table import Column, Table

KeptText = Literal["none", "free text", "all"]
"""Which columns of text are learnt from without --text. "all" takes in an ARFF string that holds identifiers."""

_FEW_LABELS = 30
"""Up to this many different values are an ordinary number of labels, for the class or for another column."""
_ALWAYS_ALLOWED_CLASSES = 3
"""This many whole numbers can be a class, however short the table is."""
_ENOUGH_ROWS = 10
"""With fewer rows, all-different values are no sign of an identifier, and blanks are no sign of a tick box."""
_SAMPLE_SIZE = 1000
_FIRST_ROWS = 50

# A column with words in it is still meant as numbers if it has this many numbers for each word, and over this many
# different ones.
_NUMBERS_PER_WORD = 9
_FEW_NUMBERS = 10

_TINY_SPREAD = 1e-3
"""J48 never cuts between values that are under 1e-5 apart, so this leaves it a hundred places to cut."""
_LEAST_SPREAD = 1e-300

_NUMBER_LIKE = re.compile(r"\W{0,2}\d[\d\W]*[a-zA-Z]{0,3}")  # such as $1.5K, 12 kg or 31/12/24


@dataclass(frozen=True)
class LeftOut:
    """The decision not to learn from a column."""

    reason: str


@dataclass
class ColumnInference:
    """The evidence on one column, and the rules that decide from it. Call `infer_feature` or `infer_class`."""

    table: Table
    column: Column
    target: Column
    flag: str | None
    """The flag in which the user named this column, if any: "nominal", "numeric" or "text"."""
    keep_text: KeptText
    keep_numbers: bool
    """Whether numbers are kept even if they look like identifiers."""
    all_columns: Sequence["ColumnInference"] = ()
    """All the columns that are not ignored. They are consulted if this one's decimal mark is ambiguous."""

    def infer_feature(self) -> Field | LeftOut:
        """Decide what becomes of a column other than the class."""
        decision = self._apply_first_fitting_rule()
        declared = self.column.declared
        if isinstance(decision, Field) and declared and declared.weight != 1:
            return replace(decision, weight=declared.weight)
        return decision

    def infer_class(self) -> Field:
        """Make the field for the class, or raise an error if this column cannot be one."""
        source = self.table.source
        name = self.column.name
        label_count = len(self._present_texts)
        known_to_be_nominal = self.column.kind == "nominal" or self.flag is not None

        if not known_to_be_nominal and self._is_continuous():
            raise InputError(
                f"{source}: {name} is continuous, and wekatune predicts categories. Name a nominal class with "
                "--class, or add --nominal for this column if its numbers are categories."
            )
        if label_count < 2:
            contents = f"only one value ({self._present_texts[0]})" if label_count else "no values"
            raise InputError(
                f"{source}: the class {name} has {contents}, "
                "so there is nothing to learn. Add rows of another class, or name another column with --class."
            )
        if not known_to_be_nominal:
            if label_count > max(_FEW_LABELS, len(self.table) / 2):
                raise InputError(
                    f"{source}: {name} has {label_count:,} different values in {len(self.table):,} rows, "
                    "so it is no class. Name the class with --class."
                )
            self._warn_of_doubtful_labels()

        field = self._nominal_field()
        return replace(field, holds=labels.python_type(self.column, field.labels, typed=self.table.typed))

    # The rules for a feature. Each `_try` method returns None for a column that it does not apply to.

    def _apply_first_fitting_rule(self) -> Field | LeftOut:
        if self.column.kind == "relational":
            return LeftOut("relational")
        if self.flag is None and self.table.is_side_note(self.column):
            return LeftOut("notes beside the table; --nominal keeps them")
        for rule in (self._try_flag, self._try_column_type, self._try_tick_box, self._try_numbers, self._try_dates):
            decision = rule()
            if decision is not None:
                return decision
        return self._decide_on_words()

    def _try_flag(self) -> Field | LeftOut | None:
        """Do as the user said."""
        if self.flag == "text":
            return Field(self.column.name, "text")
        if self.flag == "nominal":
            return self._nominal_field() if self._present_texts else LeftOut("empty")
        if self.flag == "numeric":
            return self._numeric_field()
        return None

    def _try_column_type(self) -> Field | LeftOut | None:
        """Follow an ARFF declaration or a frame's dtype. A frame's numbers may be row numbers, so they go on."""
        column = self.column
        if column.kind == "string":
            is_kept = self.keep_text == "all" or (self.keep_text == "free text" and self._holds_phrases())
            return self._text_field() if is_kept else LeftOut("text; --text mines its words")
        if column.kind == "nominal":
            return self._nominal_field() if column.distinct.texts else LeftOut("empty")
        if column.kind == "date":
            return Field(column.name, "date")
        if column.kind == "numeric" and column.declared:
            field = Field(column.name, "numeric")
            return field if isinstance(column, SparseColumn) else self._rescaled(field, column.values)
        return None

    def _try_tick_box(self) -> Field | None:
        """Recognise a column of blanks and one other text, such as x. A blank is then a label, not a missing value."""
        if len(self.table) < _ENOUGH_ROWS:
            return None
        # The first rows rule out most columns, which saves factorising them whole.
        if len(set(self.column.head(_FIRST_ROWS).distinct.texts) - {""}) > 1:
            return None

        codes, texts = self.column.distinct
        ticks = set(texts) - {""}
        if len(ticks) != 1:
            return None
        tick = ticks.pop()
        has_blanks = "" in texts or (codes < 0).any()
        spells_missing_value = self._present_texts != [tick]
        is_quantity = tick != "1" and not math.isnan(numbers.to_number(tick))
        if not has_blanks or spells_missing_value or is_quantity:
            return None

        log.info(
            "%s: %s is read as a tick box, with blank as its second label. --nominal takes blanks as missing.",
            self.table.source,
            self.column.name,
        )
        return Field(self.column.name, "nominal", (labels.BLANK, tick))

    def _try_numbers(self) -> Field | LeftOut | None:
        """Recognise numbers. A few words among many numbers are probably mistakes, and raise an error."""
        values = self._read_numbers()
        known = values[~np.isnan(values)]
        non_numbers = self._count_non_numbers(values)

        if non_numbers:
            are_rare = sum(non_numbers.values()) <= len(known) / _NUMBERS_PER_WORD
            if are_rare and len(np.unique(known)) > _FEW_NUMBERS:
                raise self._not_a_number_error(next(iter(non_numbers)))
            return None
        if not len(known):
            if self.keep_numbers and self.column.kind == "numeric":
                return self._numeric_field()
            # Texts such as `none` and `unknown` are missing values among numbers, but without numbers they are labels.
            return None if len(self._present_texts) > 1 else LeftOut("empty")
        if self._is_row_identifier(values):
            return LeftOut("row identifier; --numeric keeps it")
        if self._unit == numbers.ABBREVIATED:
            log.info(
                "%s: K, M and B in %s are read as thousands, millions and billions. --nominal makes labels of them.",
                self.table.source,
                self.column.name,
            )
        self._note_leading_zeros()
        return self._rescaled(self._numeric_field(), values)

    def _try_dates(self) -> Field | LeftOut | None:
        patterns = dates.patterns_that_fit(self.column, self._missing)
        if not patterns:
            return None
        if len(patterns) > 1:
            return LeftOut("day and month cannot be told apart; write dates as 2024-12-31, or use --nominal")
        [pattern] = patterns
        if "%y" in pattern:
            log.info(
                "%s: years of two digits in %s are taken to lie from 1969 to 2068. Write four for another century.",
                self.table.source,
                self.column.name,
            )
        return Field(self.column.name, "date", date_pattern=pattern)

    def _decide_on_words(self) -> Field | LeftOut:
        """Words that repeat are labels. Words that seldom repeat are identifiers or free text."""
        texts = self._present_texts
        row_count = self._count_present_rows()
        all_differ = len(texts) == row_count and row_count >= _ENOUGH_ROWS
        most_differ = len(texts) > max(_FEW_LABELS, row_count / 2)
        if not all_differ and not most_differ:
            self._warn_of_doubtful_labels()
            return self._nominal_field()

        if all(map(_NUMBER_LIKE.fullmatch, texts[:_SAMPLE_SIZE])):
            return LeftOut(
                "identifier, or amounts or dates in an unknown or mixed form; write those plainly, or use --nominal"
            )
        if not self._holds_phrases():
            return LeftOut("identifier or free text; --nominal keeps it, and --text mines its words")
        if self.keep_text != "none":
            return self._text_field()
        return LeftOut("free text; --text mines its words")

    # Making fields

    def _nominal_field(self) -> Field:
        column_labels = labels.find_labels(self.column, self._missing, self._evident_mark or ".")
        return Field(self.column.name, "nominal", column_labels, decimal=self._evident_mark)

    def _text_field(self) -> Field:
        name = self.column.name
        log.info(
            "%s: the words in %s are learnt from. %s leaves them out.",
            self.table.source,
            name,
            with_value("--ignore", name),
        )
        return Field(name, "text")

    def _numeric_field(self) -> Field:
        return Field(self.column.name, "numeric", decimal=self._choose_decimal_mark(), unit=self._unit)

    def _rescaled(self, field: Field, values: Floats) -> Field:
        """An ARFF file stays as it is, so that plain Weka gets the same figures from it."""
        spread = _spread(values)
        if not _LEAST_SPREAD < spread < _TINY_SPREAD:
            return field
        problem = f"{self.table.source}: the values of {field.name} lie too close together for Weka's trees to cut"
        scale = 10.0 ** -math.floor(math.log10(spread))
        if self.column.declared and self.table.dialect.encoding:
            log.warning("%s. Multiply them by %g.", problem, scale)
            return field
        log.info("%s, so they are multiplied by %g. --numeric leaves them as they are.", problem, scale)
        return replace(field, scale=scale)

    def _choose_decimal_mark(self) -> str | None:
        """Go by the user or the column's own cells. Ask the other columns only where the file would else be refused."""
        dialect = self.table.dialect
        both_marks_fit = len(self._fitting_marks) > 1
        if dialect.decimal or not both_marks_fit:
            return self._evident_mark

        if numbers.is_written_with_a_point(self._unit) and numbers.has_commas(self.column):
            log.info(
                "%s: the commas in %s separate thousands. --decimal sets the mark.", self.table.source, self.column.name
            )
            return "."

        may_have_decimal_commas = dialect.separator not in (",", None) or numbers.has_commas(self.column)
        if may_have_decimal_commas:
            marks_elsewhere = {other._evident_mark for other in self.all_columns} - {None}
            if len(marks_elsewhere) == 1:
                mark = marks_elsewhere.pop()
                log.info(
                    "%s: the cells of %s do not show their decimal mark, so %r is taken from the other columns. "
                    "--decimal sets it.",
                    self.table.source,
                    self.column.name,
                    mark,
                )
                return mark
        return numbers.assume_decimal_point(self.column, self.table)

    # Evidence

    @property
    def _missing(self) -> MissingValues:
        return MissingValues(self.table.dialect.missing, self.table.typed)

    @cached_property
    def _present_texts(self) -> list[str]:
        return labels.present_texts(self.column, self._missing)

    @cached_property
    def _unit(self) -> str:
        return numbers.detect_unit(self.column)

    @cached_property
    def _fitting_marks(self) -> set[str]:
        return numbers.marks_that_fit(self.column, self._unit)

    @property
    def _evident_mark(self) -> str | None:
        """The decimal mark, if the user gave it or the column's own cells show it."""
        if self.table.dialect.decimal:
            return self.table.dialect.decimal
        if len(self._fitting_marks) == 1:
            [mark] = self._fitting_marks
            return mark
        return None

    def _read_numbers(self) -> Floats:
        return numbers.read(self.column, self._evident_mark or ".", self._unit)

    def _count_non_numbers(self, values: Floats) -> dict[str, int]:
        """Count the texts that are neither numbers nor missing values, given the column read as numbers."""
        counts = count_texts_read_as_missing(self.column, values)
        missing = self._missing
        return {text: count for text, count in counts.items() if not missing.among_numbers(text)}

    def _count_present_rows(self) -> int:
        """Count the rows whose cell is not a missing value."""
        distinct = self.column.distinct
        present = set(self._present_texts)
        is_present = [text in present for text in distinct.texts]
        return int(distinct.counts()[is_present].sum())

    def _holds_phrases(self) -> bool:
        texts = self._present_texts
        return sum(" " in text or has_words_without_spaces(text) for text in texts) > len(texts) / 2

    def _is_continuous(self) -> bool:
        """Tell whether the column is all numbers, and has fractions or too many different ones to be a class."""
        values = self._read_numbers()
        if self._count_non_numbers(values):
            return False
        has_fractions = bool(np.nansum(values % 1))
        allowed_by_length = max(len(self.table) / 2, _ALWAYS_ALLOWED_CLASSES)
        return has_fractions or len(self._present_texts) > min(_FEW_LABELS, allowed_by_length)

    def _is_row_identifier(self, values: Floats) -> bool:
        """A name alone settles nothing. Where the numbers stay and matter, the user is told."""
        if self.keep_numbers or not identifiers.are_distinct_and_whole(values):
            return False
        name = self.column.name
        if identifiers.counts_the_rows(name, values):
            return True
        if not identifiers.tell_the_class(values, self.target.distinct.codes):
            return identifiers.look_like_codes(name, values)
        log.info(
            "%s: %s has another whole number in nearly every row, and tells something of the class. If it is an "
            "identifier, leave it out with %s.",
            self.table.source,
            name,
            with_value("--ignore", name),
        )
        return False

    # Messages

    def _not_a_number_error(self, text: str) -> InputError:
        codes, texts = self.column.distinct
        holds_text = codes == texts.index(text)
        place = self.table.place(int(holds_text.argmax()))
        if "\n" in text:
            return InputError(
                f"{place}: a cell of {self.column.name} runs over several lines. "
                "Remove the quotation mark that opens it, or correct the cell."
            )
        return InputError(
            f"{place}: {text} is not a number, unlike most of {self.column.name}. Correct it, "
            "or name the column in --numeric (such cells become missing) or in --nominal."
        )

    def _note_leading_zeros(self) -> None:
        code = numbers.find_zero_padded_code(self.column)
        if code is not None:
            log.info(
                "%s: %s is read as numbers, though %s looks like a code. --nominal makes labels of codes.",
                self.table.source,
                self.column.name,
                code,
            )

    def _warn_of_doubtful_labels(self) -> None:
        """Warn if many labels look like amounts or dates, and if some look like spellings of one label."""
        source = self.table.source
        name = self.column.name
        texts = sorted(self._present_texts)

        number_like = [text for text in texts if _NUMBER_LIKE.fullmatch(text)]
        if len(number_like) > _FEW_LABELS / 2 and self._count_non_numbers(self._read_numbers()):
            log.warning(
                "%s: %s is read as %d labels, such as %s. If these are amounts or dates, write them plainly.",
                source,
                name,
                len(texts),
                number_like[0],
            )

        lookalikes = _find_lookalikes(texts)
        if lookalikes:
            log.warning("%s: %s are separate labels of %s. Is that meant?", source, " and ".join(lookalikes), name)


def _spread(values: Floats) -> float:
    """How far apart most of the values lie, judged by some of the rows."""
    sample = values[:: len(values) // _SAMPLE_SIZE + 1]
    known = sample[np.isfinite(sample)]
    if not len(known):
        return 0.0
    low, high = np.quantile(known, [0.05, 0.95], method="nearest")
    return float(high - low or np.ptp(known))


def _find_lookalikes(texts: list[str]) -> list[str]:
    """Return the first group of texts that differ only in case, spacing, Unicode form or final dots, if any."""
    groups = defaultdict(list)
    for text in texts:
        folded = unicodedata.normalize("NFKC", text).casefold()
        words = folded.rstrip(".").split()
        groups[" ".join(words)].append(text)
    return next((group for group in groups.values() if len(group) > 1), [])
