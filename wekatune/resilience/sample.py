"""A part of a dataset that is small enough to measure in a moment, whatever the size of the whole."""

from dataclasses import replace

import numpy as np

from wekatune.core.dataset import Dataset, Ints, Rows

_FEWEST_ROWS = 400
_MOST_ROWS = 2000
_CELLS = 40_000
_MOST_CLASSES = 30
_MOST_INPUTS = 300
_SEED = 1


def small_sample(dataset: Dataset) -> Dataset:
    """Random labelled rows in random order, without the labels that they do not use. A narrow table gives more rows.

    Of very many classes it keeps the commonest, and of very many attributes those that are least often 0.
    """
    row_count = _FEWEST_ROWS if dataset.text_columns else _CELLS // dataset.inputs
    sample = dataset.take(_shuffled_rows(dataset)[: np.clip(row_count, _FEWEST_ROWS, _MOST_ROWS)])
    sample = _with_columns(sample, _fullest_columns(sample))
    return _without_unused_labels(sample)


def first_cells(dataset: Dataset) -> Dataset:
    """All attributes and labels, but only as many rows as Weka needs to judge whether a learner can take the data."""
    return dataset.take(np.arange(min(len(dataset), max(_CELLS // len(dataset.attributes), 50))))


def _shuffled_rows(dataset: Dataset) -> Ints:
    commonest = np.argsort(-dataset.class_weights, kind="stable")[:_MOST_CLASSES]
    rows = Rows.of(dataset)
    candidates = rows.index[np.isin(rows.classes, commonest) & (rows.weights > 0)]
    return np.random.default_rng(_SEED).permutation(candidates)


def _fullest_columns(sample: Dataset) -> list[int]:
    """The class and the text columns always stay. The choice does not look at the class, so it flatters no learner."""
    kept = [sample.class_index, *sample.text_columns]
    shuffled = np.random.default_rng(_SEED).permutation(np.setdiff1d(sample.features, kept))
    filled = np.asarray((sample.values != 0).sum(axis=0)).ravel()
    inputs = 0
    for column in shuffled[np.argsort(-filled[shuffled], kind="stable")]:
        inputs += len(np.unique(sample.column(column))) if sample.attributes[column].labels else 1
        kept.append(int(column))
        if inputs >= _MOST_INPUTS:
            break
    return sorted(kept)


def _with_columns(sample: Dataset, columns: list[int]) -> Dataset:
    narrow = replace(
        sample,
        attributes=tuple(sample.attributes[column] for column in columns),
        values=sample.values[:, columns],
        class_index=columns.index(sample.class_index),
    )
    return replace(narrow, values=narrow.dense)


def _without_unused_labels(sample: Dataset) -> Dataset:
    attributes = list(sample.attributes)
    values = sample.values.copy()
    for column, attribute in enumerate(attributes):
        known = ~np.isnan(values[:, column])
        if attribute.labels and known.any():
            used, values[known, column] = np.unique(values[known, column], return_inverse=True)
            attributes[column] = replace(attribute, labels=tuple(attribute.labels[int(label)] for label in used))
    return replace(sample, attributes=tuple(attributes), values=values, positive=None)
