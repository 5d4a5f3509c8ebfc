"""Recognises the ways in which people spell a missing value."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from wekatune.core.dataset import Floats
from wekatune.data.table import Column

# "Na" and "Nan" are left out on purpose: one is sodium, the other a name.
_USUAL_SPELLINGS = frozenset("? NA na N/A n/a N/a #N/A <NA> NaN nan NAN NaT null NULL Null \\N".split())  # noqa: SIM905
_SPELLINGS_AMONG_NUMBERS = re.compile(
    r"""
      \? | <?na>? | \#?n/a | n\.a\. | na[nt] | null | \\n   # the usual spellings, in any case
    | none | nil | missing | unknown
    | \. | --? | [\u2013\u2014]                             # a dot or a dash
    | \#[A-Z/0]+[!?]                                        # a spreadsheet's error, such as #DIV/0!
    | \#{2,}                                                # a number that did not fit into its column
    | [-+]?inf(inity)?
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class MissingValues:
    """Tells whether a cell's text stands for a missing value. That depends on what else its column holds."""

    given: tuple[str, ...] | None = None
    """The spellings from --missing, which replace the usual ones."""
    typed: bool = False
    """Whether the table's format has nulls. If so, `NA` among words is a label: a missing value would be a null."""

    def among_words(self, text: str) -> bool:
        """Tell whether the text is a missing value in a column of words. Few spellings are, as most may be labels."""
        if not text:
            return True
        if self.given is not None:
            return text in self.given
        if self.typed and text.upper() == "NA":
            return False
        return text in _USUAL_SPELLINGS

    def among_numbers(self, text: str) -> bool:
        """Tell whether the text is a missing value among numbers or dates, where `none` can mean nothing else."""
        return self.among_words(text) or bool(_SPELLINGS_AMONG_NUMBERS.fullmatch(text))

    def among_codes(self, text: str) -> bool:
        """Tell whether the text is a missing value among labels that are numbers: `.` is, but `none` may be a label."""
        if self.among_words(text):
            return True
        return self.given is None and self.among_numbers(text) and not text.isalpha()


def count_texts_read_as_missing(column: Column, values: Floats) -> Counter[str]:
    """Count the texts of the cells that are not empty, and yet are NaN in `values`, the result of reading them."""
    counts: Counter[str] = Counter()
    is_missing = np.isnan(values)
    if not is_missing.any():
        return counts
    distinct = column.take(is_missing).distinct
    for text, count in zip(distinct.texts, distinct.counts().tolist(), strict=True):
        if text and count:
            counts[text] += count
    return counts
