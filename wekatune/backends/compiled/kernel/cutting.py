"""Finds the best cut point of a numeric attribute. Most of the kernel's time is spent here.

Both scans move the rows from the right branch to the left in order of value, and update only the entropy term of the
class that moved. The scan for whole weights needs no logarithm, and has no jump that is often mispredicted.
"""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Counts, Floats, Indices, Records
from .entropy import x_ln_x
from .jit import inlined
from .tolerance import MARGIN, ROUNDING, reaches

_MIN_GAP = 1e-5
"""No cut point falls between values that are closer than this."""


class Scan(NamedTuple):
    """The rows of a node whose value of one numeric attribute is not missing."""

    entries: Records
    class_weights: Floats
    total: float
    present_classes: Indices
    """The classes that occur at the node."""
    min_weight: float
    """The weight that each branch needs."""
    one_bit: float
    """The information that amounts to a gain of one bit."""


class CutPoint(NamedTuple):
    information: float
    position: int
    """The position of the first entry on its right, or 0 if no cut point gains anything."""
    left_weight: float
    in_doubt: bool
    """Whether rounding could have led to another cut point."""


@inlined
def scan_counts(scan: Scan, lookup: Floats, scratch: Counts) -> tuple[CutPoint, int]:
    """Return the best cut point and the number of candidates, for rows whose weights are their entries' counts.

    `lookup` must have x ln x for every count that can occur.
    """
    left_counts, right_counts = scratch[0], scratch[1]
    for label in scan.present_classes:
        left_counts[label] = 0
        right_counts[label] = scan.class_weights[label]
    left, right = np.uint64(0), np.uint64(scan.total)
    min_count = np.uint64(math.ceil(scan.min_weight - MARGIN))
    class_terms = lookup[right]
    candidates = 0
    best = CutPoint(0.0, 0, 0.0, False)
    to_beat = _information_to_beat(scan, best)

    for position in range(1, len(scan.entries)):
        entry = scan.entries[np.uint64(position - 1)]
        following = scan.entries[np.uint64(position)]
        label = entry.label
        count = np.uint64(entry.count)

        was_left, was_right = left_counts[label], right_counts[label]
        left_counts[label] = was_left + count
        right_counts[label] = was_right - count
        left_change = lookup[was_left + count] - lookup[was_left]
        right_change = lookup[was_right - count] - lookup[was_right]
        class_terms += left_change + right_change
        left += count
        right -= count

        # `&` and the conditional value compile without jumps, where `and` would not.
        is_candidate = (entry.value + _MIN_GAP < following.value) & (min(left, right) >= min_count)
        candidates += is_candidate
        information = class_terms - (lookup[left] + lookup[right])
        contender = information if is_candidate else 0.0
        if contender > to_beat:
            best = _better_cut(scan, best, information, position, float(left))
            to_beat = _information_to_beat(scan, best)
    return best, candidates


@inlined
def scan_weights(scan: Scan, lookup: Floats, weight_by_row: Floats, scratch: Floats) -> tuple[CutPoint, int]:
    """Return the best cut point and the number of candidates, for rows of any weights."""
    left_weights = scratch[0]
    term_by_class = scratch[1]
    for label in scan.present_classes:
        left_weights[label] = 0.0
        term_by_class[label] = x_ln_x(lookup, scan.class_weights[label])
    class_terms = x_ln_x(lookup, scan.total)
    left = 0.0
    candidates = 0
    best = CutPoint(0.0, 0, 0.0, False)

    for position in range(1, len(scan.entries)):
        entry = scan.entries[np.uint64(position - 1)]
        following = scan.entries[np.uint64(position)]
        label = entry.label
        is_gap = entry.value + _MIN_GAP < following.value
        left += weight_by_row[entry.row]
        left_weights[label] += weight_by_row[entry.row]

        # Within a run of one class and one value, the logarithms can wait until the run's last row.
        if is_gap or following.label != label:
            left_term = x_ln_x(lookup, left_weights[label])
            right_term = x_ln_x(lookup, scan.class_weights[label] - left_weights[label])
            term = left_term + right_term
            class_terms += term - term_by_class[label]
            term_by_class[label] = term

        right = scan.total - left
        if is_gap and reaches(left, scan.min_weight) and reaches(right, scan.min_weight):
            candidates += 1
            information = class_terms - x_ln_x(lookup, left) - x_ln_x(lookup, right)
            if information > _information_to_beat(scan, best):
                best = _better_cut(scan, best, information, position, left)
    return best, candidates


@inlined
def _information_to_beat(scan: Scan, best: CutPoint) -> float:
    """A cut point with less information than this does not beat the best so far, however it is rounded."""
    return best.information + (MARGIN - ROUNDING) * scan.one_bit


@inlined
def _better_cut(scan: Scan, best: CutPoint, information: float, position: int, left_weight: float) -> CutPoint:
    """Choose between the best so far and a cut point that may beat it. A clear lead ends any earlier doubt."""
    lead = information - best.information - MARGIN * scan.one_bit
    in_doubt = lead < ROUNDING * scan.one_bit or (best.in_doubt and lead < 2 * MARGIN * scan.one_bit)
    if lead > 0:
        return CutPoint(information, position, left_weight, in_doubt)
    return CutPoint(best.information, best.position, best.left_weight, in_doubt)
