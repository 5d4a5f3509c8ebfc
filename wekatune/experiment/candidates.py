"""The ways in which a table's rows might depend on each other. They are told by the cells, and never by a name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Floats, Ints
from wekatune.data import structure
from wekatune.data.splits import Split
from wekatune.data.table import Column
from wekatune.experiment.record import DependenceKind

_FEW_ROWS = 10
_MOST_VARIATION_OF_A_UNIT = 0.1
_MOST_ROWS_A_GROUP = 50
_FEWEST_GROUPS = 15
_LEAST_SHARE_REPEATED = 0.1
_TIMES_THE_TWINS_OF_CHANCE = 3
_FEWEST_MOMENTS = 6
_MOST_SHARE_UNDATED = 0.1
_GENERATION_MILLISECONDS = 25 * 365 * 86_400_000
_LEAST_SHARE_IN_ORDER = 0.8
_MOST_OF_A_KIND = 3
_LEAST_STANDARD_SCORE = 2.0


@dataclass(frozen=True, eq=False)
class Candidate:
    kind: DependenceKind
    column: str | None
    keys: Any
    """Each row's group, numbered in the order of first appearance, or its time."""
    feature: int | None = None
    """The column's position in the dataset, if models learn from it."""
    blanks: int = 0
    """The rows that name no group, and so are each taken as their own."""

    def imposed_on(self, dataset: Dataset) -> Dataset:
        return replace(dataset, times=self.keys) if self.kind == "time" else replace(dataset, groups=self.keys)


def find_candidates(split: Split) -> list[Candidate]:
    """The likeliest cause comes first, since an identifier and a measurement can group the rows just alike."""
    dataset = split.train
    unused = [Column(name, pd.Series(cells)) for name, cells in split.train_extras.items()]
    by_time = [*_used_dates(split), *_unused_dates(unused)]
    dates = {candidate.column for candidate in by_time}
    by_label = [_by_codes(column.name, structure.group_codes(column)) for column in unused]
    by_label += [_by_feature(split, column) for column in _features(split, "nominal")]
    by_label = [each for each in by_label if each.column not in dates and _has_small_groups(each.keys)]
    return _distinct(
        [
            *_most_alike(by_label, dataset.classes),
            *_twins(dataset),
            *[each for each in by_time if len(np.unique(each.keys)) >= _FEWEST_MOMENTS][:_MOST_OF_A_KIND],
            *_numbers_that_group(split),
        ]
    )


def may_be_a_category(candidate: Candidate, classes: Floats) -> bool:
    """Such as a branch: each value has more than a few rows, and the class varies among them."""
    if candidate.kind != "group" or _rows_a_group(candidate.keys) <= _FEW_ROWS:
        return False
    counts = pd.crosstab(candidate.keys, classes).to_numpy()
    odd_ones_in_groups = counts.sum() - counts.max(axis=1).sum()
    odd_ones_in_all = counts.sum() - counts.sum(axis=0).max()
    return bool(odd_ones_in_groups > _MOST_VARIATION_OF_A_UNIT * odd_ones_in_all)


def _rows_a_group(groups: Ints) -> float:
    """The size of a typical row's group, among the rows that are not alone."""
    sizes = np.bincount(groups)[groups]
    return float(np.median(sizes[sizes > 1]))


def _features(split: Split, kind: str) -> list[int]:
    return [column for column in split.train.features if split.schema.fields[column].kind == kind]


def _by_feature(split: Split, column: int) -> Candidate:
    codes, _ = pd.factorize(split.train.column(column))
    return _by_codes(split.schema.fields[column].name, codes, column)


def _by_codes(name: str, codes: Ints, feature: int | None = None) -> Candidate:
    return Candidate("group", name, structure.with_missing_apart(codes), feature, int((codes < 0).sum()))


def _has_small_groups(groups: Ints) -> bool:
    sizes = np.bincount(groups)
    repeating = sizes[sizes > 1]
    if len(repeating) < _FEWEST_GROUPS or repeating.sum() < _LEAST_SHARE_REPEATED * len(groups):
        return False
    return _rows_a_group(groups) <= _MOST_ROWS_A_GROUP


def _most_alike(candidates: list[Candidate], classes: Floats) -> list[Candidate]:
    """Those few within whose groups the class varies least, in their given order."""
    scores = {each: _agreement(each.keys, classes) for each in candidates}
    best = sorted(candidates, key=lambda each: -scores[each])[:_MOST_OF_A_KIND]
    return [each for each in candidates if each in best]


def _numbers_that_group(split: Split) -> list[Candidate]:
    """Most columns of whole numbers have values that repeat, so only those that look like a cause are measured."""
    dataset = split.train
    candidates = []
    for column in _features(split, "numeric"):
        candidate = _by_feature(split, column)
        is_plausible = _has_small_groups(candidate.keys)
        if is_plausible and _agreement(dataset.column(column), dataset.classes) > _LEAST_STANDARD_SCORE:
            candidates.append(candidate)
    return _most_alike(_distinct(candidates), dataset.classes)


def _agreement(values: Any, classes: Floats) -> float:
    """By how many standard errors rows of one value share their class more often than rows of neighbouring values."""
    shuffled = np.random.default_rng(1).permutation(np.flatnonzero(~np.isnan(values) & ~np.isnan(classes)))
    order = shuffled[np.argsort(values[shuffled], kind="stable")]
    same_value = np.diff(values[order]) == 0
    same_class = np.diff(classes[order]) == 0
    if not same_value.any() or same_value.all() or not same_class.std():
        return 0.0
    difference = same_class[same_value].mean() - same_class[~same_value].mean()
    return float(difference / (same_class.std() * np.sqrt(1 / same_value.sum() + 1 / (~same_value).sum())))


def _twins(dataset: Dataset) -> Iterator[Candidate]:
    """A few coarse columns make twins by chance, so they must be far more common than with each column shuffled."""
    groups = _numbered_rows(dataset)
    if not _has_small_groups(groups):
        return
    random = np.random.default_rng(1)
    texts = None if dataset.texts is None else random.permuted(dataset.texts, axis=0)
    by_chance = _numbered_rows(replace(dataset, values=random.permuted(dataset.values, axis=0), texts=texts))
    if _repeats(groups) >= _TIMES_THE_TWINS_OF_CHANCE * _repeats(by_chance):
        yield Candidate("twins", None, groups)


def _numbered_rows(dataset: Dataset) -> Ints:
    return np.asarray(pd.factorize(structure.row_checksums(dataset, dataset.features))[0])


def _repeats(groups: Ints) -> int:
    return len(groups) - len(np.bincount(groups))


def _used_dates(split: Split) -> Iterator[Candidate]:
    for column in _features(split, "date"):
        field = split.schema.fields[column]
        if not field.is_time_of_day:
            yield from _by_time(field.name, split.train.column(column), column)


def _unused_dates(columns: list[Column]) -> Iterator[Candidate]:
    for column in columns:
        moments = structure.clear_dates(column)
        if moments is not None:
            yield from _by_time(column.name, moments)


def _by_time(name: str, moments: Floats, feature: int | None = None) -> Iterator[Candidate]:
    """A column with many gaps does not say when a row happened. A few rows without a date count as the earliest."""
    is_missing = np.isnan(moments)
    if is_missing.mean() < _MOST_SHARE_UNDATED and not _are_like_births(moments[~is_missing]):
        yield Candidate("time", name, np.where(is_missing, np.nanmin(moments), moments), feature)


def _are_like_births(moments: Floats) -> bool:
    """They span a generation, in no order. Records that were kept for so long stand in the order of their dates."""
    steps = np.diff(moments)
    are_in_order = max((steps >= 0).mean(), (steps <= 0).mean()) > _LEAST_SHARE_IN_ORDER
    return bool(np.ptp(moments) > _GENERATION_MILLISECONDS and not are_in_order)


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    """The first of each set that cuts the rows in the same way."""
    first: dict[bytes, Candidate] = {}
    for candidate in candidates:
        first.setdefault(candidate.keys.tobytes(), candidate)
    return list(first.values())
