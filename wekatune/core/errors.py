"""The errors that users see. Each message stands alone: place, cause, remedy."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from wekatune.core.notices import in_callers_terms

_MOST_NAMES_LISTED = 20


class WekatuneError(Exception):
    """Work failed for a reason that the message explains."""

    exit_code = 1

    def __str__(self) -> str:
        return in_callers_terms(super().__str__())


class InputError(WekatuneError, ValueError):
    """A file, a name or an argument is wrong."""

    exit_code = 2


class RefusedError(WekatuneError):
    """Weka rejected a learner's options or its data."""


class LostTaskError(WekatuneError):
    """A task's worker died, and no other finished it."""


class OutOfHeapError(WekatuneError):
    """Java's heap is full."""


def near_match(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or lists the names when none is close."""
    names = list(known)
    by_lower_case = {name.lower(): name for name in names}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    if close:
        return f"Did you mean {by_lower_case[close[0]]}?"
    if not names:
        return "There are none to choose from."
    ending = ", ..." if len(names) > _MOST_NAMES_LISTED else "."
    return f"Choose from: {', '.join(names[:_MOST_NAMES_LISTED])}{ending}"


def listed(names: Sequence[str], most: int | None = None) -> str:
    """`a, b and c`, or with more than `most` of them `a, b and 3 more`."""
    if most is not None and len(names) > most:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: float, noun: str) -> str:
    """`1 row`, `2 rows`."""
    return f"1 {noun}" if number == 1 else f"{number:,.10g} {noun}s"
