"""How good a test of one attribute is at a node, and which attribute C4.5 then takes."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wekatune.backends.compiled.kernel.jit import inner
from wekatune.backends.compiled.kernel.table import RowNumbers, Table
from wekatune.backends.compiled.kernel.tolerance import MARGIN, ROUNDING, UnsureError, exceeds, exceeds_by, reaches
from wekatune.core.dataset import Floats

NO_ATTRIBUTE = -1
_LN_2 = math.log(2)
_LEAST_GAP = 1e-5
"""No cut falls between values that are closer than this."""
_BELOW_AVERAGE = 1e-3
_SPLIT = np.dtype([("gain", "f8"), ("ratio", "f8"), ("midpoint", "f8"), ("valid", "?"), ("close", "?")], align=True)
Split = Any
"""A record with those fields. It is `close` if rounding could have led to another cut."""


class Splitter(NamedTuple):
    splits: NDArray[np.void]
    """By attribute."""
    weight_of: Floats
    """By row, at this node."""
    cells: Floats
    """By branch and class."""
    known: Floats
    """By class, of the rows that have the attribute."""
    terms: Floats
    """By class, its part in the entropy of a cut."""


def new_splitter(table: Table) -> Splitter:
    cells = np.empty((max(table.arity.max(), 1), table.class_count))
    known, terms = np.empty((2, table.class_count))
    return Splitter(np.empty(len(table.arity), _SPLIT), np.empty(len(table.classes)), cells, known, terms)


class Place(NamedTuple):
    """A node, as the search for its split sees it."""

    total: float
    counts: Floats
    """By class."""
    present: RowNumbers
    """The classes that it has."""
    least: float
    """The weight that two branches must have."""
    resampled: bool


@inner
def _x_ln_x(known: Floats, x: float) -> float:
    whole = np.uint64(np.int64(x))
    if whole < np.uint64(len(known)) and np.int64(x) == x:
        return float(known[whole])
    return x * math.log(x) if x >= MARGIN else 0.0


@inner
def weigh_nominal(splitter: Splitter, table: Table, attribute: int, place: Place, rows: RowNumbers) -> None:
    split, column, cells = splitter.splits[attribute], table.values[attribute], splitter.cells
    branches = range(table.arity[attribute])
    for label in place.present:
        for branch in branches:
            cells[branch, label] = 0.0
    for row in rows:
        if not math.isnan(column[row]):
            cells[np.uint32(column[row]), table.classes[row]] += splitter.weight_of[row]

    large_enough, known, by_branch = 0, 0.0, 0.0
    for branch in branches:
        weight = 0.0
        for label in place.present:
            weight += cells[branch, label]
        large_enough += reaches(weight, place.least)
        known += weight
        by_branch += _x_ln_x(table.x_ln_x, weight)
    split.valid, split.close = large_enough >= 2, False
    if not split.valid:
        return

    information = _x_ln_x(table.x_ln_x, known) - by_branch
    for label in place.present:
        weight = 0.0
        for branch in branches:
            weight += cells[branch, label]
            information += _x_ln_x(table.x_ln_x, cells[branch, label])
        information -= _x_ln_x(table.x_ln_x, weight)
    bits = information / _LN_2
    split.gain = bits / place.total if exceeds(abs(bits) * known / place.total, 0.0) else 0.0
    split.ratio = _gain_ratio(table, place, split.gain, known, by_branch)


@inner
def weigh_numeric(splitter: Splitter, table: Table, attribute: int, place: Place, rows: RowNumbers) -> None:
    """The rows come by rising value."""
    split, column = splitter.splits[attribute], table.values[attribute]
    count, known = len(rows), place.total
    for label in place.present:
        splitter.known[label] = place.counts[label]
    while count and math.isnan(column[rows[count - 1]]):
        count -= 1
        splitter.known[table.classes[rows[count]]] -= splitter.weight_of[rows[count]]
        known -= splitter.weight_of[rows[count]]

    least = 0.1 * known / table.class_count
    least = place.least if reaches(place.least, least) else 25.0 if exceeds(least, 25.0) else least
    split.valid = False
    # Weka wants the rows as well as the weight for two branches. In a resample, that follows from the weight.
    if count < 2 or column[rows[0]] == column[rows[count - 1]] or not (place.resampled or reaches(count, 2 * least)):
        return
    cuts, left = _best_cut(splitter, table, attribute, place, rows[:count], known, least)
    if cuts:
        split.gain -= math.log(cuts) / _LN_2 / place.total  # the price of naming one cut among them
        split.valid = exceeds(split.gain, 0.0)
    if split.valid:
        by_branch = _x_ln_x(table.x_ln_x, left) + _x_ln_x(table.x_ln_x, known - left)
        split.ratio = _gain_ratio(table, place, split.gain, known, by_branch)


@inner
def _best_cut(
    splitter: Splitter, table: Table, attribute: int, place: Place, rows: RowNumbers, known: float, least: float
) -> tuple[int, float]:
    """Note the best cut in the attribute's split. Gives the number of possible cuts, and the weight below the best."""
    split, column, x_ln_x = splitter.splits[attribute], table.values[attribute], table.x_ln_x
    below, terms = splitter.cells[0], splitter.terms
    for label in place.present:
        below[label], terms[label] = 0.0, _x_ln_x(x_ln_x, splitter.known[label])

    # Information is in nats times weight, which spares a division at each cut.
    unit = _LN_2 * place.total
    margin, rounding = MARGIN * unit, ROUNDING * unit
    by_class, left, cuts = _x_ln_x(x_ln_x, known), 0.0, 0
    best, best_at, best_left, close = 0.0, 0, 0.0, False
    value = column[rows[0]]
    for at in range(1, len(rows)):
        row = rows[np.uint64(at - 1)]
        label, weight = table.classes[row], splitter.weight_of[row]
        if weight:  # else its class may not be among those present
            left += weight
            below[label] += weight
            term = _x_ln_x(x_ln_x, below[label]) + _x_ln_x(x_ln_x, splitter.known[label] - below[label])
            by_class += term - terms[label]
            terms[label] = term
        previous, value = value, column[rows[np.uint64(at)]]
        if previous + _LEAST_GAP < value and reaches(left, least):
            if not reaches(known - left, least):
                break
            cuts += 1
            information = by_class - _x_ln_x(x_ln_x, left) - _x_ln_x(x_ln_x, known - left)
            lead = information - best - margin
            if lead > -rounding:
                close = lead < rounding or (close and lead < 2 * margin)  # a clear lead ends any doubt
                if lead > 0:
                    best, best_at, best_left = information, at, left

    lower, upper = column[rows[best_at - 1]], column[rows[best_at]]
    split.gain, split.close = best / unit, close
    split.midpoint = lower if (lower + upper) / 2 == upper else (lower + upper) / 2
    return cuts, best_left


@inner
def _gain_ratio(table: Table, place: Place, gain: float, known: float, by_branch: float) -> float:
    """The rows that lack the attribute count as one more branch."""
    bits = (_x_ln_x(table.x_ln_x, place.total) - by_branch - _x_ln_x(table.x_ln_x, place.total - known)) / _LN_2
    return gain / (bits / place.total) if exceeds(abs(bits), 0.0) else 0.0


@inner
def best_attribute(splitter: Splitter, table: Table, sample_size: int) -> int:
    """The best gain ratio among the attributes of at least average gain."""
    # An attribute with very many labels would inflate the average, so it counts only if all are like it.
    few, all_have_many = 0.3 * sample_size, True
    for arity in table.arity:
        all_have_many &= not exceeds(few, arity)
    gains, counted = 0.0, 0
    for attribute, split in enumerate(splitter.splits):
        if split.valid and (all_have_many or exceeds(few, table.arity[attribute])):
            gains += split.gain
            counted += 1

    best, best_ratio = NO_ATTRIBUTE, 0.0
    for attribute, split in enumerate(splitter.splits):
        eligible = counted and split.valid and not exceeds_by(gains / counted, split.gain, _BELOW_AVERAGE)
        if eligible and exceeds(split.ratio, best_ratio):
            best, best_ratio = attribute, split.ratio
    if best != NO_ATTRIBUTE and splitter.splits[best].close:
        raise UnsureError
    return best
