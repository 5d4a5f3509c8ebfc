"""How rows are cut into folds. Every fold of a search, an estimate, a comparison or a profile comes from here.

Independent rows are cut by Weka itself. A dataset that has groups or times is cut so as to respect them, whichever
resampling is asked for. Where the rows are too few, the message names `flag` as the remedy.
"""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from wekatune.backends.weka import sampling
from wekatune.core.dataset import Flags, Floats, Fold, Ints, Rows
from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log


class SearchFolds(msgspec.Struct, frozen=True):
    """The stratified folds of CVParameterSelection."""

    folds: int = 10
    seed: int = 1

    def cut(self, rows: Rows, flag: str = "--folds") -> list[Fold]:
        _check_enough(rows, self.folds, flag)
        if rows.dataset.is_structured:
            return _structured_folds(rows.labelled(), self.folds, self.seed)
        return sampling.selection_folds(rows, self.folds, self.seed)


class CrossValidation(msgspec.Struct, frozen=True):
    """The stratified folds of Weka's Evaluation and Experimenter. Each repeat takes the next seed."""

    folds: int = 10
    repeats: int = 1
    seed: int = 1

    def cut(self, rows: Rows, flag: str = "--folds") -> list[Fold]:
        return [fold for repeat in self.by_repeat(rows, flag) for fold in repeat]

    def by_repeat(self, rows: Rows, flag: str = "--folds") -> list[list[Fold]]:
        _check_enough(rows, self.folds, flag)
        seeds = range(self.seed, self.seed + self.repeats)
        if not rows.dataset.is_structured:
            return [sampling.evaluation_folds(rows, self.folds, seed) for seed in seeds]
        if rows.dataset.groups is None:  # by time alone, every seed gives the same folds
            seeds = seeds[:1]
        return [_structured_folds(rows.labelled(), self.folds, seed) for seed in seeds]


class HeldOutThird(msgspec.Struct, frozen=True):
    """One fold: a stratified third, or the latest third, to test on. Both parts keep the file's order."""

    seed: int = 1

    def cut(self, rows: Rows) -> list[Fold]:
        rows = rows.labelled()
        if len(rows) < 3:
            raise InputError(f"{counted(len(rows), 'labelled row')} cannot be split in three. Add rows.")
        if rows.dataset.is_structured:
            return _by_structure(rows, self.seed, group_folds=3, periods=3)[-1:]
        train, test = sampling.selection_folds(rows, 3, self.seed)[0]
        return [(Rows(rows.dataset, np.sort(train.index)), Rows(rows.dataset, np.sort(test.index)))]


class GivenFolds(msgspec.Struct, frozen=True):
    """Folds that somebody else made, such as a scikit-learn splitter, as positions among the rows."""

    positions: Sequence[tuple[Ints, Ints]]

    def cut(self, rows: Rows) -> list[Fold]:
        return [(rows.take(train), rows.take(test)) for train, test in self.positions]


def shuffled_positions(count: int, seed: int) -> Ints:
    """The order that Weka's Randomize filter gives."""
    return sampling.shuffled(count, seed)


class _Masks(NamedTuple):
    """Which rows a fold trains on, and which it tests on."""

    train: Flags
    test: Flags


def _check_enough(rows: Rows, folds: int, flag: str) -> None:
    count = len(rows.labelled())
    if count < folds:
        remedy = f"Add rows, or pass {flag} {count}." if count > 1 else "Add rows."
        raise InputError(f"{counted(count, 'labelled training row')} cannot fill {folds} folds. {remedy}")


def _structured_folds(rows: Rows, count: int, seed: int) -> list[Fold]:
    folds = _by_structure(rows, seed, group_folds=count, periods=count + 1)  # the first period is never tested
    if len(folds) < count:
        log.info("The groups or times allow only %s.", counted(len(folds), "fold"))
    return folds


def _by_structure(rows: Rows, seed: int, *, group_folds: int, periods: int) -> list[Fold]:
    groups = rows.dataset.groups
    times = rows.dataset.times
    by_group = [] if groups is None else _by_group(groups[rows.index], rows.classes, group_folds, seed)
    by_time = [] if times is None else _by_time(times[rows.index], periods)
    masks = _combine(by_group, by_time) if by_group and by_time else by_group + by_time
    folds = [
        (rows.take(np.flatnonzero(train)), rows.take(np.flatnonzero(test)))
        for train, test in masks
        if train.any() and test.any()
    ]
    if not folds:
        raise InputError(
            "The rows have too few different groups or times to be cut apart. Add rows, or drop --group or --time."
        )
    return folds


def _combine(by_group: list[_Masks], by_time: list[_Masks]) -> list[_Masks]:
    """Each fold tests on its own groups' later rows, and trains on the other groups' earlier rows."""
    count = min(len(by_group), len(by_time))
    pairs = zip(by_group[-count:], by_time[-count:], strict=True)  # the latest periods have most to train on
    return [_Masks(group.train & time.train, group.test & time.test) for group, time in pairs]


def _by_group(groups: Ints, classes: Floats, folds: int, seed: int) -> list[_Masks]:
    """Deals out whole groups, the largest first, each to the fold that has least of the group's commonest class."""
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    group_count = len(first_rows)
    class_counts = np.zeros((group_count, int(classes.max()) + 1), dtype=np.int64)
    np.add.at(class_counts, (group_of_row, classes.astype(int)), 1)

    shuffled = np.random.default_rng(seed).permutation(np.argsort(first_rows))
    largest_first = shuffled[np.argsort(-class_counts.sum(axis=1)[shuffled], kind="stable")]
    dealt = np.zeros((min(folds, group_count), class_counts.shape[1]), dtype=np.int64)
    fold_of_group = np.empty(group_count, dtype=np.int64)
    for group in largest_first:
        sizes = dealt.sum(axis=1)
        of_its_class = dealt[:, class_counts[group].argmax()]
        fold = np.lexsort((sizes, of_its_class, sizes > 0))[0]  # an empty fold first, and of equals the smallest
        fold_of_group[group] = fold
        dealt[fold] += class_counts[group]

    fold_of_row = fold_of_group[group_of_row]
    return [_Masks(fold_of_row != fold, fold_of_row == fold) for fold in range(len(dealt))]


def _by_time(times: Floats, periods: int) -> list[_Masks]:
    """Cuts time into periods of about equal rows. Each but the first is tested, after training on all before it."""
    moments, counts = np.unique(times, return_counts=True)
    if len(moments) < 2:
        return []
    possible_starts = moments[1:]
    rows_before = counts.cumsum()[:-1]
    wanted_rows_before = np.arange(1, periods) * len(times) / periods
    starts = sorted({possible_starts[np.abs(rows_before - wanted).argmin()] for wanted in wanted_rows_before})
    ends = [*starts[1:], np.inf]
    return [_Masks(times < start, (times >= start) & (times < end)) for start, end in zip(starts, ends, strict=True)]
