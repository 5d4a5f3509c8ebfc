"""J48's comparisons. They allow a margin, so the order of a sum matters only at the margin's very edge."""

from .jit import inlined

MARGIN = 1e-6
"""J48 takes numbers that are closer than this for equal."""
ROUNDING = 1e-12
"""A bound on how far rounding can take one of the kernel's small numbers from Weka's."""
_ROUNDING_GROWTH = 0.1
"""For larger numbers, the bound grows by this part of itself for each unit of their size."""


class UnsureError(Exception):
    """Rounding could decide a comparison, so only Weka can say what Weka does."""


@inlined
def exceeds_by(first: float, second: float, margin: float) -> bool:
    lead = first - second - margin
    if abs(lead) < ROUNDING * (1 + _ROUNDING_GROWTH * abs(first)):
        raise UnsureError
    return lead > 0


@inlined
def exceeds(first: float, second: float) -> bool:
    """This is J48's "greater than"."""
    return first > second and exceeds_by(first, second, MARGIN)


@inlined
def reaches(first: float, second: float) -> bool:
    """This is J48's "greater than or equal"."""
    return not exceeds(second, first)
