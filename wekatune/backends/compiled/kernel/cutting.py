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
_CLEAR_LEAD = 3 * MARGIN
"""A cut point that gains this many bits more than all before it is the best so far, whichever of them led."""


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


class Counter(NamedTuple):
    """The memory for scanning whole weights. At a node, its tables serve all attributes without missing values."""

    class_terms: Floats
    """For one class after another, by its count on the left: its entropy terms of both branches."""
    first_term: Counts
    """By class: where its part of `class_terms` begins."""
    branch_terms: Floats
    """By the count on the left: the entropy terms of both branches' totals."""
    cursors: Counts
    """By class: its place in `class_terms` during a scan."""
    informations: Floats
    """These and `left_counts` are by position: what the scan found for a cut point there."""
    left_counts: Counts


def new_counter(row_count: int, class_count: int) -> Counter:
    first_term, cursors = np.empty((2, class_count), np.uint64)
    return Counter(
        class_terms=np.empty(row_count + class_count),
        first_term=first_term,
        branch_terms=np.empty(row_count + 1),
        cursors=cursors,
        informations=np.zeros(row_count),
        left_counts=np.zeros(row_count, np.uint64),
    )


@inlined
def tabulate(counter: Counter, scan: Scan, lookup: Floats) -> None:
    """Prepare `scan_counts` for these class weights. `lookup` must have x ln x for every count that can occur."""
    _terms_of_both_sides(counter.branch_terms, lookup, int(scan.total))
    first = 0
    for label in scan.present_classes:
        count = int(scan.class_weights[label])
        counter.first_term[label] = first
        _terms_of_both_sides(counter.class_terms[first:], lookup, count)
        first += count + 1


@inlined
def _terms_of_both_sides(terms: Floats, lookup: Floats, total: int) -> None:
    for left in range(total + 1):
        terms[np.uint64(left)] = lookup[np.uint64(left)] + lookup[np.uint64(total - left)]


@inlined
def scan_counts(scan: Scan, counter: Counter) -> tuple[CutPoint, int]:
    """Return the best cut point and the number of candidates, for rows whose weights are their entries' counts."""
    for label in scan.present_classes:
        counter.cursors[label] = counter.first_term[label]
    left, total = np.uint64(0), np.uint64(scan.total)
    min_count = np.uint64(math.ceil(scan.min_weight - MARGIN))
    class_terms = counter.branch_terms[0]
    candidates = 0
    highest = 0.0
    clear_lead = _CLEAR_LEAD * scan.one_bit
    leader = 0

    for position in range(1, len(scan.entries)):
        entry = scan.entries[np.uint64(position - 1)]
        following = scan.entries[np.uint64(position)]
        count = np.uint64(entry.count)
        cursor = counter.cursors[entry.label]
        counter.cursors[entry.label] = cursor + count
        class_terms += counter.class_terms[cursor + count] - counter.class_terms[cursor]
        left += count

        # `&` and the conditional values compile without jumps, where `and` and `if` would not.
        is_candidate = (entry.value + _MIN_GAP < following.value) & (min(left, total - left) >= min_count)
        candidates += is_candidate
        information = class_terms - counter.branch_terms[left]
        information = information if is_candidate else 0.0
        leader = position if information > highest + clear_lead else leader
        highest = information if information > highest else highest
        counter.informations[np.uint64(position)] = information
        counter.left_counts[np.uint64(position)] = left
    return _best_from(leader, highest, scan, counter), candidates


@inlined
def _best_from(leader: int, highest: float, scan: Scan, counter: Counter) -> CutPoint:
    """Start at the last cut point that had a clear lead. It is the best, unless later ones crept past it."""
    best = CutPoint(counter.informations[leader], leader, float(counter.left_counts[leader]), False)
    if highest > _information_to_beat(scan, best):
        for position in range(leader + 1, len(scan.entries)):
            information = counter.informations[position]
            if information > _information_to_beat(scan, best):
                best = _better_cut(scan, best, information, position, float(counter.left_counts[position]))
    return best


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
    lead = (information - best.information) / scan.one_bit
    in_doubt = lead < MARGIN + ROUNDING or (best.in_doubt and lead < _CLEAR_LEAD)
    if lead > MARGIN:
        return CutPoint(information, position, left_weight, in_doubt)
    return CutPoint(best.information, best.position, best.left_weight, in_doubt)
