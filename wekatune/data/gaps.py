"""The ways in which people spell a missing value."""

import re
from dataclasses import dataclass

# "Na" and "Nan" are left out on purpose: one is sodium, the other a name.
_USUAL = frozenset("? NA na N/A n/a N/a #N/A <NA> NaN nan NAN NaT null NULL Null \\N".split())  # noqa: SIM905
_AMONG_NUMBERS = re.compile(
    r"(?i)|\?|<?na>?|#?n/a|n\.a\.|na[nt]|null|\\n|none|nil|missing|unknown|\.|--?|[\u2013\u2014]|#[A-Z/0]+[!?]|[-+]?inf(inity)?"
)


@dataclass(frozen=True)
class Gaps:
    given: tuple[str, ...] | None = None
    """The user's spellings, in place of the usual ones."""
    typed: bool = False
    """A form that has true gaps would have used one for NA, so there it is a word."""

    def among_words(self, text: str) -> bool:
        if self.given is not None:
            return not text or text in self.given
        return not text or (text in _USUAL and not (self.typed and text.upper() == "NA"))

    def among_numbers(self, text: str) -> bool:
        """Or among dates. Here even a word such as `none` can be nothing else."""
        return self.among_words(text) or bool(_AMONG_NUMBERS.fullmatch(text))

    def among_codes(self, text: str) -> bool:
        """Among labels that are numbers, where `.` is a gap and `none` may be a label."""
        return self.among_words(text) or (self.given is None and self.among_numbers(text) and not text.isalpha())
