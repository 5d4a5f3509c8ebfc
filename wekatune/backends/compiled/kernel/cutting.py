"""The best cut of a numeric attribute. Most of the kernel's time is spent here.

Both scans move the rows from the right branch to the left in order of value, and update only the term of the class
that moved. The one for whole weights needs no logarithm, and has no jump that a processor would often mispredict.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wekatune.backends.compiled.kernel.entropy import x_ln_x
from wekatune.backends.compiled.kernel.jit import inner
from wekatune.backends.compiled.kernel.table import Entries, RowNumbers
from wekatune.backends.compiled.kernel.tolerance import MARGIN, ROUNDING, reaches
from wekatune.core.dataset import Floats

_LEAST_GAP = 1e-5
"""No cut falls between values that are closer than this."""


class Scan(NamedTuple):
    entries: Entries
    """Of the rows that have a value."""
    known: Floats
    """Their weight by class."""
    total: float
    present: RowNumbers
    """The classes among them."""
    least: float
    """The weight that each branch needs."""
    bit: float
    """The information that is a gain of one bit."""


class Cut(NamedTuple):
    information: float
    at: int
    """The first entry on its right."""
    left: float
    """The weight on its left."""
    close: bool
    """Whether rounding could have led to another cut."""


@inner
def cut_counts(scan: Scan, known: Floats, room: NDArray[np.uint64]) -> tuple[Cut, int]:
    """The best cut, and the number of possible ones. `known` is x ln x, for all counts that can occur."""
    below, above = room[0], room[1]
    for label in scan.present:
        below[label], above[label] = 0, scan.known[label]
    left, right, least = np.uint64(0), np.uint64(scan.total), np.uint64(math.ceil(scan.least - MARGIN))
    by_class, cuts, best = known[right], 0, Cut(0.0, 0, 0.0, False)
    bar = _bar(scan, best)
    for at in range(1, len(scan.entries)):
        entry = scan.entries[np.uint64(at - 1)]
        label, count = entry.label, np.uint64(entry.count)
        was_below, was_above = below[label], above[label]
        below[label], above[label] = was_below + count, was_above - count
        by_class += (known[was_below + count] - known[was_below]) + (known[was_above - count] - known[was_above])
        left, right = left + count, right - count
        possible = (entry.value + _LEAST_GAP < scan.entries[np.uint64(at)].value) & (min(left, right) >= least)
        cuts += possible
        information = by_class - (known[left] + known[right])
        if (information if possible else 0.0) > bar:
            best = _better(scan, best, information, at, float(left))
            bar = _bar(scan, best)
    return best, cuts


@inner
def cut_weights(scan: Scan, known: Floats, weight_of: Floats, room: Floats) -> tuple[Cut, int]:
    """The same for any weights."""
    below, terms = room[0], room[1]
    for label in scan.present:
        below[label], terms[label] = 0.0, x_ln_x(known, scan.known[label])
    by_class, left, cuts, best = x_ln_x(known, scan.total), 0.0, 0, Cut(0.0, 0, 0.0, False)
    for at in range(1, len(scan.entries)):
        entry, following = scan.entries[np.uint64(at - 1)], scan.entries[np.uint64(at)]
        label, is_gap = entry.label, entry.value + _LEAST_GAP < following.value
        left += weight_of[entry.row]
        below[label] += weight_of[entry.row]
        if is_gap or following.label != label:
            term = x_ln_x(known, below[label]) + x_ln_x(known, scan.known[label] - below[label])
            by_class += term - terms[label]
            terms[label] = term
        if is_gap and reaches(left, scan.least) and reaches(scan.total - left, scan.least):
            cuts += 1
            information = by_class - x_ln_x(known, left) - x_ln_x(known, scan.total - left)
            if information > _bar(scan, best):
                best = _better(scan, best, information, at, left)
    return best, cuts


@inner
def _bar(scan: Scan, best: Cut) -> float:
    """A cut below this does not beat the best so far, however it is rounded."""
    return best.information + (MARGIN - ROUNDING) * scan.bit


@inner
def _better(scan: Scan, best: Cut, information: float, at: int, left: float) -> Cut:
    """For a cut above the bar. A clear lead ends any earlier doubt."""
    lead = information - best.information - MARGIN * scan.bit
    close = lead < ROUNDING * scan.bit or (best.close and lead < 2 * MARGIN * scan.bit)
    return Cut(information, at, left, close) if lead > 0 else Cut(best.information, best.at, best.left, close)
