"""J48's comparisons. They allow a margin, so the order of a sum matters only at the margin's very edge."""

from wekatune.backends.compiled.kernel.jit import inner

MARGIN = 1e-6
ROUNDING = 1e-12
"""More than the kernel's small numbers can differ from Weka's."""


class UnsureError(Exception):
    """Rounding could decide a comparison, so only Weka can say what Weka does."""


@inner
def exceeds_by(first: float, second: float, margin: float) -> bool:
    lead = first - second - margin
    if abs(lead) < ROUNDING * (1 + 0.1 * abs(first)):
        raise UnsureError
    return lead > 0


@inner
def exceeds(first: float, second: float) -> bool:
    return first > second and exceeds_by(first, second, MARGIN)


@inner
def reaches(first: float, second: float) -> bool:
    return not exceeds(second, first)
