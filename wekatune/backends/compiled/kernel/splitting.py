"""How good a test of one attribute is at a node, and which attribute C4.5 then takes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wekatune.backends.compiled.kernel.cutting import Scan, cut_counts, cut_weights
from wekatune.backends.compiled.kernel.entropy import LN_2, x_ln_x
from wekatune.backends.compiled.kernel.jit import inner
from wekatune.backends.compiled.kernel.table import Entries, RowNumbers, Table
from wekatune.backends.compiled.kernel.tolerance import UnsureError, exceeds, exceeds_by, reaches
from wekatune.core.dataset import Floats

NO_ATTRIBUTE = -1
_BELOW_AVERAGE = 1e-3
_MOST_FOR_A_BRANCH = 25.0
_SPLIT = np.dtype([("gain", "f8"), ("ratio", "f8"), ("midpoint", "f8"), ("valid", "?"), ("close", "?")], align=True)


class Splitter(NamedTuple):
    splits: NDArray[np.void]
    """By attribute."""
    weight_of: Floats
    """By row, at this node."""
    cells: Floats
    """The weight of each class in each of the table's cells. The last row is their sum."""
    known: Floats
    room_for_counts: NDArray[np.uint64]
    room_for_weights: Floats


def new_splitter(table: Table) -> Splitter:
    classes = table.class_count
    return Splitter(
        np.empty(len(table.arity), _SPLIT),
        np.empty(len(table.classes)),
        np.empty((classes + 1, table.arity.sum() + 1)),
        np.empty(classes),
        np.empty((2, classes), np.uint64),
        np.empty((2, classes)),
    )


class Place(NamedTuple):
    """A node, as the search for its split sees it."""

    rows: RowNumbers
    total: float
    counts: Floats
    """By class."""
    present: RowNumbers
    """The classes that it has."""
    least: float
    """The weight that two branches must have."""
    whole: bool
    """Whether each row's weight is the count in its entries."""
    resampled: bool


@inner
def weigh_nominals(splitter: Splitter, table: Table, place: Place) -> None:
    """One pass over the rows counts for all nominal attributes."""
    cells, by_branch = splitter.cells, splitter.cells[table.class_count]
    for label in place.present:
        for cell in range(len(by_branch)):
            cells[label, cell] = 0.0
    for row in place.rows:
        own, weight = cells[table.classes[row]], splitter.weight_of[row]
        for cell in table.cells[row]:
            own[cell] += weight
    for cell in range(len(by_branch)):
        by_branch[cell] = 0.0
    for label in place.present:
        for cell in range(len(by_branch)):
            by_branch[cell] += cells[label, cell]
    for attribute, arity in enumerate(table.arity):
        if arity:
            _weigh_nominal(splitter, table, attribute, place)


@inner
def _weigh_nominal(splitter: Splitter, table: Table, attribute: int, place: Place) -> None:
    split, start = splitter.splits[attribute], table.first_cell[attribute]
    end = start + table.arity[attribute]
    branches, large_enough = splitter.cells[table.class_count, start:end], 0
    for weight in branches:
        large_enough += (weight >= place.least) if place.whole else reaches(weight, place.least)
    split.valid, split.close = large_enough >= 2, False
    if not split.valid:
        return

    known, by_branch = 0.0, 0.0
    for weight in branches:
        known += weight
        by_branch += x_ln_x(table.x_ln_x, weight)
    information = x_ln_x(table.x_ln_x, known) - by_branch
    for label in place.present:
        of_class = 0.0
        for weight in splitter.cells[label, start:end]:
            of_class += weight
            information += x_ln_x(table.x_ln_x, weight)
        information -= x_ln_x(table.x_ln_x, of_class)
    bits = information / LN_2
    split.gain = bits / place.total if exceeds(abs(bits) * known / place.total, 0.0) else 0.0
    split.ratio = _gain_ratio(table, place, split.gain, known, by_branch)


@inner
def weigh_numeric(splitter: Splitter, table: Table, attribute: int, place: Place, entries: Entries) -> None:
    split, count, known = splitter.splits[attribute], len(entries), place.total
    split.valid = False
    if entries[0].value == entries[-1].value or math.isnan(entries[1 if count > 1 else 0].value):
        return
    for label in place.present:
        splitter.known[label] = place.counts[label]
    while math.isnan(entries[count - 1].value):
        count -= 1
        splitter.known[entries[count].label] -= splitter.weight_of[entries[count].row]
        known -= splitter.weight_of[entries[count].row]

    least = 0.1 * known / table.class_count
    least = (
        place.least
        if reaches(place.least, least)
        else _MOST_FOR_A_BRANCH
        if exceeds(least, _MOST_FOR_A_BRANCH)
        else least
    )
    # Weka wants the rows as well as the weight for two branches. In a resample, that follows from the weight.
    if not (place.resampled or reaches(count, 2 * least)):
        return
    scan = Scan(entries[:count], splitter.known, known, place.present, least, LN_2 * place.total)
    if place.whole:
        cut, cuts = cut_counts(scan, table.x_ln_x, splitter.room_for_counts)
    else:
        cut, cuts = cut_weights(scan, table.x_ln_x, splitter.weight_of, splitter.room_for_weights)
    if not cut.at:
        return
    split.gain = (
        cut.information - x_ln_x(table.x_ln_x, float(cuts)) / cuts
    ) / scan.bit  # less the price of naming one cut
    split.valid, split.close = exceeds(split.gain, 0.0), cut.close
    lower, upper = entries[cut.at - 1].value, entries[cut.at].value
    split.midpoint = lower if (lower + upper) / 2 == upper else (lower + upper) / 2
    by_branch = x_ln_x(table.x_ln_x, cut.left) + x_ln_x(table.x_ln_x, known - cut.left)
    split.ratio = _gain_ratio(table, place, split.gain, known, by_branch)


@inner
def _gain_ratio(table: Table, place: Place, gain: float, known: float, by_branch: float) -> float:
    """The rows that lack the attribute count as one more branch."""
    bits = (x_ln_x(table.x_ln_x, place.total) - by_branch - x_ln_x(table.x_ln_x, place.total - known)) / LN_2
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
