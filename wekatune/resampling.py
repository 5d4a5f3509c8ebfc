"""How rows are cut into folds. Every fold of a search, an estimate, a comparison or a profile comes from here.

Independent rows are cut by Weka itself. A dataset that has groups or times is cut so as to respect them, whichever
resampling is asked for.
"""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from wekatune.backends.weka.sampling import evaluation_folds, selection_folds
from wekatune.core.dataset import Floats, Fold, Ints, Rows
from wekatune.core.errors import InputError, counted
from wekatune.core.notices import log

Sides = tuple[np.typing.NDArray[np.bool_], np.typing.NDArray[np.bool_]]
"""Which rows to train on, and which to test on."""


class Resampling(msgspec.Struct, frozen=True):
    def cut(self, rows: Rows, flag: str = "--folds") -> list[Fold]:
        """`flag` is named as the remedy if the rows are too few."""
        raise NotImplementedError


class SearchFolds(Resampling, frozen=True):
    """The stratified folds of CVParameterSelection."""

    folds: int = 10
    seed: int = 1

    def cut(self, rows: Rows, flag: str = "--folds") -> list[Fold]:
        _check_enough(rows, self.folds, flag)
        if rows.dataset.is_structured:
            return _structured(rows.labelled(), self.folds, self.seed)
        return selection_folds(rows, self.folds, self.seed)


class CrossValidation(Resampling, frozen=True):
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
            return [evaluation_folds(rows, self.folds, seed) for seed in seeds]
        by_time_alone = rows.dataset.groups is None  # then every seed gives the same folds
        return [_structured(rows.labelled(), self.folds, seed) for seed in (seeds[:1] if by_time_alone else seeds)]


class HeldOutThird(Resampling, frozen=True):
    """One fold: a stratified third, or the latest third, to test on. Both parts keep the file's order."""

    seed: int = 1

    def cut(self, rows: Rows, flag: str = "") -> list[Fold]:
        rows = rows.labelled()
        if len(rows) < 3:
            raise InputError(f"{counted(len(rows), 'labelled row')} cannot be split in three. Add rows.")
        if rows.dataset.is_structured:
            return _structured(rows, 3, self.seed, periods=3, most=1)
        train, test = selection_folds(rows, 3, self.seed)[0]
        return [(Rows(rows.dataset, np.sort(train.index)), Rows(rows.dataset, np.sort(test.index)))]


class GivenFolds(Resampling, frozen=True):
    """Folds that somebody else made, such as a scikit-learn splitter, as positions among the rows."""

    positions: Sequence[tuple[Ints, Ints]]

    def cut(self, rows: Rows, flag: str = "") -> list[Fold]:
        return [(rows.take(train), rows.take(test)) for train, test in self.positions]


def _check_enough(rows: Rows, folds: int, flag: str) -> None:
    if (count := len(rows.labelled())) < folds:
        remedy = f"Add rows, or pass {flag} {count}." if count > 1 else "Add rows."
        raise InputError(f"{counted(count, 'labelled training row')} cannot fill {folds} folds. {remedy}")


def _structured(rows: Rows, folds: int, seed: int, periods: int | None = None, most: int | None = None) -> list[Fold]:
    """With both groups and times, a fold tests on its own groups' later rows and trains on the others' earlier ones."""
    groups, times = rows.dataset.groups, rows.dataset.times
    by_group = [] if groups is None else list(_by_group(groups[rows.index], rows.classes, folds, seed))
    by_time = [] if times is None else list(_by_time(times[rows.index], periods or folds + 1))
    sides = by_group or by_time
    if by_group and by_time:
        paired = zip(by_group[::-1], by_time[::-1], strict=False)  # from the latest, should there be fewer of one
        sides = [(group[0] & time[0], group[1] & time[1]) for group, time in paired][::-1]
    cut = [(rows.take(np.flatnonzero(train)), rows.take(np.flatnonzero(test))) for train, test in sides]
    if not (cut := [(train, test) for train, test in cut if len(train) and len(test)]):
        raise InputError(
            "The rows have too few different groups or times to be cut apart. Add rows, or drop --group or --time."
        )
    if most:
        return cut[-most:]
    if len(cut) < folds:
        log.info("The groups or times allow only %s.", counted(len(cut), "fold"))
    return cut


def _by_group(groups: Ints, classes: Floats, folds: int, seed: int) -> Iterator[Sides]:
    """Deals out whole groups, the largest first, each to the fold that has least of its commonest class."""
    _, first_rows, group_of = np.unique(groups, return_index=True, return_inverse=True)
    sizes = np.zeros((len(first_rows), int(classes.max()) + 1), dtype=np.int64)
    np.add.at(sizes, (group_of, classes.astype(int)), 1)
    shuffled = np.random.default_rng(seed).permutation(np.argsort(first_rows))
    filled = np.zeros((min(folds, len(sizes)), sizes.shape[1]), dtype=np.int64)
    fold_of = np.empty(len(sizes), dtype=np.int64)
    for group in shuffled[np.argsort(-sizes.sum(axis=1)[shuffled], kind="stable")]:
        totals = filled.sum(axis=1)
        fold_of[group] = np.lexsort((totals, filled[:, sizes[group].argmax()], totals > 0))[0]
        filled[fold_of[group]] += sizes[group]
    for fold in range(len(filled)):
        yield fold_of[group_of] != fold, fold_of[group_of] == fold


def _by_time(times: Floats, periods: int) -> Iterator[Sides]:
    """Cuts time into periods of about equal rows. Each but the first is tested, after all that came before it."""
    moments, counts = np.unique(times, return_counts=True)
    earlier = counts.cumsum()[:-1]  # the rows before each moment but the first
    wanted = np.arange(1, periods) * len(times) / periods
    starts = sorted({moments[1 + np.abs(earlier - rows).argmin()] for rows in wanted if len(earlier)})
    for start, end in zip(starts, [*starts[1:], np.inf], strict=False):
        yield times < start, (times >= start) & (times < end)
