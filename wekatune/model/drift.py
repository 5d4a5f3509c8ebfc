"""Histograms of the training rows, kept in the model: to notice drift, and to know which values are typical."""

from dataclasses import dataclass

import msgspec
import numpy as np

from wekatune.core.dataset import Attribute, Dataset, Floats, Ints
from wekatune.core.notices import log

_BINS = 10
_TYPICAL_VALUES = 4
_MOST_ROWS = 100_000
_FEWEST_ROWS = 10
_NOTABLE_SHIFT = 0.1
_FALSE_ALARM_RATE = 0.01


class Histogram(msgspec.Struct, frozen=True):
    edges: list[float]
    """Between the bins. A nominal column has a bin for each label, and a numeric one for each tenth of the rows."""
    counts: list[int]
    """By bin, and last the missing cells."""
    typical: list[float]
    """The middle value of each quarter of the rows."""


@dataclass(frozen=True)
class Drift:
    column: str
    shift: float
    """The share of rows that would have to change bin for the column to look as it did at training."""


def histograms(dataset: Dataset) -> dict[str, Histogram]:
    """By column. Texts, empty columns and sparse data have none."""
    if dataset.sparse:
        return {}
    step = len(dataset) // _MOST_ROWS + 1
    return {
        attribute.name: _histogram(attribute, values)
        for attribute, values in zip(dataset.attributes, dataset.values[::step].T, strict=True)
        if not attribute.is_text and np.isfinite(values).any()
    }


def _histogram(attribute: Attribute, values: Floats) -> Histogram:
    known = np.sort(values[np.isfinite(values)])
    if attribute.labels:
        edges = np.arange(len(attribute.labels) - 1.0)
    else:
        edges = np.unique(known[len(known) * np.arange(1, _BINS) // _BINS])
    middles = len(known) * np.arange(1, 2 * _TYPICAL_VALUES, 2) // (2 * _TYPICAL_VALUES)
    return Histogram(edges.tolist(), _counts(values, edges.tolist()), known[middles].tolist())


def _counts(values: Floats, edges: list[float]) -> list[int]:
    missing_bin = len(edges) + 1
    bins = np.where(np.isnan(values), missing_bin, np.searchsorted(edges, values))
    return list(np.bincount(bins, minlength=missing_bin + 1).tolist())


def rows_a_group(groups: Ints | None) -> float:
    """The mean size of a row's group. If a group's rows are alike, so many of them tell no more than one."""
    if groups is None or not len(groups):
        return 1.0
    _, sizes = np.unique(groups, return_counts=True)
    return float(sizes @ sizes / sizes.sum())


class DriftWatch:
    """Counts new rows into the training rows' bins, a chunk at a time."""

    def __init__(self, at_training: dict[str, Histogram], rows_a_training_group: float) -> None:
        self._at_training = at_training
        self._rows_a_training_group = rows_a_training_group
        self._rows_a_new_group = 0.0
        self._counts = {name: np.zeros(len(histogram.counts)) for name, histogram in at_training.items()}

    def add(self, rows: Dataset) -> None:
        """Rows that do not name their groups are taken to have groups as large as training's."""
        size = self._rows_a_training_group if rows.groups is None else rows_a_group(rows.groups)
        self._rows_a_new_group = max(self._rows_a_new_group, size)
        for column, attribute in enumerate(rows.attributes):
            if histogram := self._at_training.get(attribute.name):
                self._counts[attribute.name] += _counts(rows.column(column), histogram.edges)

    def drifted(self) -> list[Drift]:
        """The columns that have shifted notably, and further than chance explains. Worst first."""
        drifted = []
        for name, histogram in self._at_training.items():
            then = np.array(histogram.counts) / self._rows_a_training_group
            now = self._counts[name] / (self._rows_a_new_group or 1)
            if now.sum() < _FEWEST_ROWS:
                continue
            shift = float(np.abs(then / then.sum() - now / now.sum()).sum() / 2)
            level = _FALSE_ALARM_RATE / len(self._at_training)  # Bonferroni's correction
            if shift > _NOTABLE_SHIFT and _p_of_same_shares(then, now) < level:
                drifted.append(Drift(name, shift))
        return sorted(drifted, key=lambda drift: -drift.shift)


def _p_of_same_shares(first: Floats, second: Floats) -> float:
    """With few rows in a bin, the chi-squared test and the G-test each raise false alarms, but not the same ones."""
    from scipy.stats import chi2_contingency

    counts = np.array([first, second])[:, first + second > 0]
    return float(max(chi2_contingency(counts, lambda_=test).pvalue for test in ("pearson", "log-likelihood")))


def warn_of_drift(source: object, drifted: list[Drift]) -> None:
    if drifted:
        log.warning(
            "%s: drifted since training: %s. Check that the units and the rows are of the same kind, or tune again.",
            source,
            ", ".join(drift.column for drift in drifted),
        )
