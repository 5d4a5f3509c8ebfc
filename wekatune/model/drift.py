"""Histograms of the training rows, kept in the model: to notice drift, and to know which values are typical."""

from dataclasses import dataclass

import msgspec
import numpy as np

from wekatune.core.dataset import Attribute, Dataset, Floats

_BINS = 10
_TYPICAL_VALUES = 4
_MOST_ROWS = 100_000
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


def find_drift(at_training: dict[str, Histogram], dataset: Dataset) -> list[Drift]:
    """The columns that have shifted notably, and further than chance explains by the chi-squared test. Worst first."""
    from scipy.stats import chi2_contingency

    drifted = []
    for column, attribute in enumerate(dataset.attributes):
        histogram = at_training.get(attribute.name)
        if histogram is None:
            continue
        counts = np.array([histogram.counts, _counts(dataset.column(column), histogram.edges)])
        counts = counts[:, counts.any(axis=0)]
        then, now = counts / counts.sum(axis=1, keepdims=True)
        shift = float(np.abs(then - now).sum() / 2)
        level = _FALSE_ALARM_RATE / len(at_training)  # Bonferroni's correction
        if shift > _NOTABLE_SHIFT and chi2_contingency(counts).pvalue < level:
            drifted.append(Drift(attribute.name, shift))
    return sorted(drifted, key=lambda drift: -drift.shift)
