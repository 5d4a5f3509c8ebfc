"""A small summary of the training rows, kept in the model: to notice drift, and to know what is typical."""

from dataclasses import dataclass

import msgspec
import numpy as np

from wekatune.core.dataset import Dataset, Floats

_BINS = 10
_TYPICAL = 4
_MOST_ROWS = 100_000
_NOTABLE_SHIFT = 0.1
_FALSE_ALARMS = 0.01


class Spread(msgspec.Struct, frozen=True):
    """One column."""

    edges: list[float]
    """Between its bins. A nominal column has a bin for each label."""
    counts: list[int]
    """By bin, and last the missing cells."""
    typical: list[float]
    """A few values that together stand for the column."""


def summarise(dataset: Dataset) -> dict[str, Spread]:
    """By column. Texts and sparse data have none."""
    if dataset.sparse:
        return {}
    found = {}
    for attribute, values in zip(dataset.attributes, dataset.values[:: len(dataset) // _MOST_ROWS + 1].T, strict=True):
        if len(known := np.sort(values[np.isfinite(values)])) and not attribute.is_text:
            deciles = np.unique(known[len(known) * np.arange(1, _BINS) // _BINS])
            edges = np.arange(len(attribute.labels) - 1.0) if attribute.labels else deciles
            typical = known[len(known) * np.arange(1, 2 * _TYPICAL, 2) // (2 * _TYPICAL)]
            found[attribute.name] = Spread(edges.tolist(), _counts(values, edges.tolist()).tolist(), typical.tolist())
    return found


def _counts(values: Floats, edges: list[float]) -> np.typing.NDArray[np.intp]:
    return np.bincount(
        np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values)), minlength=len(edges) + 2
    )


@dataclass(frozen=True)
class Drift:
    column: str
    shift: float
    """The share of rows that would have to change bin for the column to look as it did at training."""


def drifts(reference: dict[str, Spread], dataset: Dataset) -> list[Drift]:
    """The columns that have shifted notably, and further than chance explains by the chi-squared test. Worst first."""
    from scipy.stats import chi2_contingency

    found = []
    for at, attribute in enumerate(dataset.attributes):
        if spread := reference.get(attribute.name):
            table = np.array([spread.counts, _counts(dataset.column(at), spread.edges)])
            table = table[:, table.any(axis=0)]
            then, now = table / table.sum(axis=1, keepdims=True)
            shift = float(np.abs(then - now).sum() / 2)
            if shift > _NOTABLE_SHIFT and chi2_contingency(table).pvalue < _FALSE_ALARMS / len(reference):
                found.append(Drift(attribute.name, shift))
    return sorted(found, key=lambda drift: -drift.shift)
