"""A part of a dataset that is small enough to measure in a moment, whatever the size of the whole."""

from dataclasses import replace

import numpy as np
import pandas as pd

from wekatune.core.dataset import Dataset, Ints, Rows

_FEWEST_ROWS = 400
_MOST_ROWS = 2000
_CELLS = 40_000
_MOST_CELLS = 120_000
_MOST_INPUTS = 600
_MOST_LABELS = 30
"""For the class, and for any other attribute."""
_ENOUGH_FOR_ANY_LEARNER = 50
_SEED = 1


def small_sample(dataset: Dataset) -> Dataset:
    """Random labelled rows in random order, without the labels that they do not use. A narrow table gives more rows.

    Of very many labels it keeps the commonest, and of very many attributes those that are least often 0.
    """
    widths = np.array([min(len(attribute.labels or ()), _MOST_LABELS) or 1 for attribute in dataset.attributes])
    row_count = _FEWEST_ROWS if dataset.text_columns else _CELLS // widths[dataset.features].sum()
    sample = dataset.take(_shuffled_rows(dataset)[: np.clip(row_count, _FEWEST_ROWS, _MOST_ROWS)])
    sample = _with_columns(sample, _fullest_columns(sample, widths))
    return _with_common_labels(sample)


def telling_rows(dataset: Dataset) -> Dataset:
    """Enough for Weka to judge whether a learner can take the data: it only counts the rows and looks for gaps."""
    labelled = Rows.of(dataset).labelled().index
    has_gap = np.isnan(np.asarray(dataset.values.sum(axis=1)).ravel())
    with_gap = labelled[has_gap[labelled]]
    return dataset.take(np.union1d(labelled[:_ENOUGH_FOR_ANY_LEARNER], with_gap[:1]))


def _shuffled_rows(dataset: Dataset) -> Ints:
    commonest = np.argsort(-dataset.class_weights, kind="stable")[:_MOST_LABELS]
    rows = Rows.of(dataset)
    candidates = rows.index[np.isin(rows.classes, commonest) & (rows.weights > 0)]
    return np.random.default_rng(_SEED).permutation(candidates)


def _fullest_columns(sample: Dataset, widths: Ints) -> list[int]:
    """The class and the text columns always stay. The choice does not look at the class, so it flatters no learner."""
    kept = [sample.class_index, *sample.text_columns]
    others = np.random.default_rng(_SEED).permutation(np.setdiff1d(sample.features, kept))
    filled = np.asarray((sample.values != 0).sum(axis=0)).ravel()
    in_order = others[np.argsort(-filled[others] / widths[others], kind="stable")]
    fits = np.cumsum(widths[in_order]) <= min(_MOST_CELLS // len(sample), _MOST_INPUTS)
    return sorted([*kept, *in_order[fits].tolist()])


def _with_columns(sample: Dataset, columns: list[int]) -> Dataset:
    narrow = replace(
        sample,
        attributes=tuple(sample.attributes[column] for column in columns),
        values=sample.values[:, columns],
        class_index=columns.index(sample.class_index),
    )
    return replace(narrow, values=narrow.dense)


def _with_common_labels(sample: Dataset) -> Dataset:
    """The cells of any rarer label become missing."""
    attributes = list(sample.attributes)
    values = sample.values.copy()
    for column, attribute in enumerate(attributes):
        if attribute.labels:
            cells = pd.Series(values[:, column])
            common = np.sort(cells.value_counts().nlargest(_MOST_LABELS).index.astype(int))
            values[:, column] = cells.map({label: position for position, label in enumerate(common)})
            labels = tuple(attribute.labels[label] for label in common)
            attributes[column] = replace(attribute, labels=labels or attribute.labels[:1])
    return replace(sample, attributes=tuple(attributes), values=values, positive=None)
