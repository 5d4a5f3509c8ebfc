"""Scores each attribute's split of a node by information gain and gain ratio, and chooses among them as C4.5 does."""

import math
from typing import Any, NamedTuple

import numpy as np

from .arrays import Floats, Indices, Records
from .cutting import Counter, CutPoint, Scan, new_counter, scan_counts, scan_weights, tabulate
from .entropy import LN_2, x_ln_x
from .jit import inlined
from .table import FoldTable
from .tolerance import UnsureError, exceeds, exceeds_by, reaches

NO_ATTRIBUTE = -1
_BELOW_AVERAGE = 1e-3
"""An attribute's gain may be this far below the average."""
_MANY_LABELS_PER_ROW = 0.3
"""An attribute has "many" labels if it has this many for each row of the sample."""

# Each side of a cut point needs this share of an average class's weight, but never more than the cap.
_MIN_BRANCH_SHARE = 0.1
_MIN_BRANCH_CAP = 25.0

Split = Any
"""A record with these fields."""
_SPLIT = np.dtype([("gain", "f8"), ("ratio", "f8"), ("midpoint", "f8"), ("valid", "?"), ("in_doubt", "?")], align=True)


class Splitter(NamedTuple):
    """The memory for scoring the splits of one node."""

    splits: Records
    """Each attribute's scores."""
    weight_by_row: Floats
    histogram: Floats
    """The weight by class and bin of the table. The last row is the sum over the classes."""
    known_class_weights: Floats
    """By class: the weight of the rows that have a value of the numeric attribute being scored."""
    counter: Counter
    weight_scratch: Floats


class NodeRows(NamedTuple):
    """What the search for a split needs to know of a node's rows."""

    rows: Indices
    total: float
    class_weights: Floats
    present_classes: Indices
    min_weight: float
    """The weight that at least two branches must have."""
    whole_weights: bool
    """Whether each row's weight is the count in its entries."""
    resampled: bool


def new_splitter(table: FoldTable) -> Splitter:
    return Splitter(
        splits=np.empty(len(table.arity), _SPLIT),
        weight_by_row=np.empty(len(table.classes)),
        histogram=np.empty((table.class_count + 1, table.arity.sum() + 1)),
        known_class_weights=np.empty(table.class_count),
        counter=new_counter(len(table.classes), table.class_count),
        weight_scratch=np.empty((2, table.class_count)),
    )


@inlined
def score_nominals(splitter: Splitter, table: FoldTable, node: NodeRows) -> None:
    """Score all nominal attributes, from one pass over the rows."""
    histogram = splitter.histogram
    bin_totals = histogram[table.class_count]
    for label in node.present_classes:
        for bin_index in range(len(bin_totals)):
            histogram[label, bin_index] = 0.0
    for row in node.rows:
        class_bins = histogram[table.classes[row]]
        weight = splitter.weight_by_row[row]
        for bin_index in table.bins[row]:
            class_bins[bin_index] += weight

    for bin_index in range(len(bin_totals)):
        bin_totals[bin_index] = 0.0
    for label in node.present_classes:
        for bin_index in range(len(bin_totals)):
            bin_totals[bin_index] += histogram[label, bin_index]

    for attribute, arity in enumerate(table.arity):
        if arity:
            _score_nominal(splitter, table, attribute, node)


@inlined
def _score_nominal(splitter: Splitter, table: FoldTable, attribute: int, node: NodeRows) -> None:
    split = splitter.splits[attribute]
    start = table.first_bin[attribute]
    end = start + table.arity[attribute]
    branch_weights = splitter.histogram[table.class_count, start:end]
    large_branches = 0
    for weight in branch_weights:
        if node.whole_weights:
            large_branches += weight >= node.min_weight
        else:
            large_branches += reaches(weight, node.min_weight)
    split.valid = large_branches >= 2
    split.in_doubt = False
    if not split.valid:
        return

    known_weight = 0.0
    branch_terms = 0.0
    for weight in branch_weights:
        known_weight += weight
        branch_terms += x_ln_x(table.x_ln_x, weight)
    information = x_ln_x(table.x_ln_x, known_weight) - branch_terms
    for label in node.present_classes:
        class_weight = 0.0
        for weight in splitter.histogram[label, start:end]:
            class_weight += weight
            information += x_ln_x(table.x_ln_x, weight)
        information -= x_ln_x(table.x_ln_x, class_weight)

    bits = information / LN_2
    is_informative = exceeds(abs(bits) * known_weight / node.total, 0.0)
    split.gain = bits / node.total if is_informative else 0.0
    split.ratio = _gain_ratio(table, node, split.gain, known_weight, branch_terms)


@inlined
def score_numerics(splitter: Splitter, table: FoldTable, node: NodeRows, entries_by_slot: Records, first: int) -> None:
    """Score each numeric attribute at its best cut point. The node's entries begin at the position `first`."""
    min_weight = _min_branch_weight(table, node, node.total)
    tables_fit_all_rows = False
    for slot, attribute in enumerate(table.numeric):
        entries = entries_by_slot[slot, first : first + len(node.rows)]
        splitter.splits[attribute].valid = False
        # A cut point needs two different values, and missing values come last.
        if len(entries) < 2 or entries[0].value == entries[-1].value or math.isnan(entries[1].value):
            continue
        has_all_rows = not math.isnan(entries[-1].value)
        scan = Scan(entries, node.class_weights, node.total, node.present_classes, min_weight, LN_2 * node.total)
        if not has_all_rows:
            scan = _without_missing(splitter, table, node, scan)
        # Weka wants enough rows for two branches, as well as enough weight. In a resample, the weight is the row count.
        if not (node.resampled or reaches(len(scan.entries), 2 * scan.min_weight)):
            continue

        if node.whole_weights:
            if not (has_all_rows and tables_fit_all_rows):
                tabulate(splitter.counter, scan, table.x_ln_x)
                tables_fit_all_rows = has_all_rows
            cut, candidates = scan_counts(scan, splitter.counter)
        else:
            cut, candidates = scan_weights(scan, table.x_ln_x, splitter.weight_by_row, splitter.weight_scratch)
        if cut.position:
            _score_cut(splitter.splits[attribute], table, node, scan, cut, candidates)


@inlined
def _without_missing(splitter: Splitter, table: FoldTable, node: NodeRows, scan: Scan) -> Scan:
    count = len(scan.entries)
    weight = scan.total
    class_weights = splitter.known_class_weights
    for label in scan.present_classes:
        class_weights[label] = scan.class_weights[label]
    while math.isnan(scan.entries[count - 1].value):
        count -= 1
        missing = scan.entries[count]
        class_weights[missing.label] -= splitter.weight_by_row[missing.row]
        weight -= splitter.weight_by_row[missing.row]
    min_weight = _min_branch_weight(table, node, weight)
    return Scan(scan.entries[:count], class_weights, weight, scan.present_classes, min_weight, scan.one_bit)


@inlined
def _score_cut(split: Split, table: FoldTable, node: NodeRows, scan: Scan, cut: CutPoint, candidates: int) -> None:
    # C4.5's MDL correction charges the logarithm of the number of candidates for naming one of them.
    correction = x_ln_x(table.x_ln_x, float(candidates)) / candidates
    split.gain = (cut.information - correction) / scan.one_bit
    split.valid = exceeds(split.gain, 0.0)
    split.in_doubt = cut.in_doubt
    split.midpoint = _midpoint(scan.entries[cut.position - 1].value, scan.entries[cut.position].value)
    branch_terms = x_ln_x(table.x_ln_x, cut.left_weight) + x_ln_x(table.x_ln_x, scan.total - cut.left_weight)
    split.ratio = _gain_ratio(table, node, split.gain, scan.total, branch_terms)


@inlined
def _min_branch_weight(table: FoldTable, node: NodeRows, known_weight: float) -> float:
    """Return the weight that each side of a cut point needs."""
    proportional = _MIN_BRANCH_SHARE * known_weight / table.class_count
    if reaches(node.min_weight, proportional):
        return node.min_weight
    if exceeds(proportional, _MIN_BRANCH_CAP):
        return _MIN_BRANCH_CAP
    return proportional


@inlined
def _midpoint(lower: float, upper: float) -> float:
    """If rounding takes the midpoint up to the upper value, only the lower value separates the two."""
    midpoint = (lower + upper) / 2
    return lower if midpoint == upper else midpoint


@inlined
def _gain_ratio(table: FoldTable, node: NodeRows, gain: float, known_weight: float, branch_terms: float) -> float:
    """Divide the gain by the split's own entropy, in which the rows with a missing value are one more branch."""
    missing_term = x_ln_x(table.x_ln_x, node.total - known_weight)
    bits = (x_ln_x(table.x_ln_x, node.total) - branch_terms - missing_term) / LN_2
    return gain / (bits / node.total) if exceeds(abs(bits), 0.0) else 0.0


@inlined
def choose_attribute(splitter: Splitter, table: FoldTable, sample_size: int) -> int:
    """Return the attribute with the best gain ratio among those of at least average gain, or `NO_ATTRIBUTE`."""
    # An attribute with many labels would inflate the average, so it counts only if all attributes are like it.
    many_labels = _MANY_LABELS_PER_ROW * sample_size
    all_have_many = True
    for arity in table.arity:
        if exceeds(many_labels, arity):
            all_have_many = False
    gain_sum = 0.0
    gain_count = 0
    for attribute, split in enumerate(splitter.splits):
        if split.valid and (all_have_many or exceeds(many_labels, table.arity[attribute])):
            gain_sum += split.gain
            gain_count += 1
    if not gain_count:
        return NO_ATTRIBUTE
    average_gain = gain_sum / gain_count

    best = NO_ATTRIBUTE
    best_ratio = 0.0
    for attribute, split in enumerate(splitter.splits):
        is_eligible = split.valid and not exceeds_by(average_gain, split.gain, _BELOW_AVERAGE)
        if is_eligible and exceeds(split.ratio, best_ratio):
            best = attribute
            best_ratio = split.ratio
    if best != NO_ATTRIBUTE and splitter.splits[best].in_doubt:
        raise UnsureError
    return best
