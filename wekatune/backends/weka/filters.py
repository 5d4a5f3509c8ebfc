"""Weka's filters, as users name them in a comparison."""

from dataclasses import replace
from functools import cache

import numpy as np

from wekatune.backends.weka import arff, instances, learners
from wekatune.backends.weka.jvm import Java, java, translating_errors
from wekatune.core.dataset import Attribute, Dataset, Fold, Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.learner import join_words, split_words


@cache
def parse(text: str) -> str:
    """The filter as it was typed, but with its class's full name. A wrong name or option is refused."""
    name, *options = split_words(text) or [""]
    scheme = join_words([learners.full_name(name, "filter"), *map(learners.disambiguated, options)])
    try:
        with translating_errors():
            _create(scheme)
    except RefusedError as error:
        raise InputError(f"Weka refuses the filter {text}: {str(error).rstrip('.')}. Correct its options.") from error
    return scheme


def _create(scheme: str) -> Java:
    name, *options = split_words(scheme)
    return java("weka.core.Utils").forName(
        java("weka.filters.Filter").class_, name, java("java.lang.String")[:](options)
    )


def apply(text: str, fold: Fold) -> Fold:
    """For a method that cannot stand inside a FilteredClassifier. The filter learns from the training rows alone."""
    train, test = (rows.copy_out() for rows in fold)
    with translating_errors():
        weka_filter = _create(parse(text))
        training_rows = instances.to_instances(train)
        weka_filter.setInputFormat(training_rows)
        use = java("weka.filters.Filter").useFilter
        new_train = _as_dataset(use(training_rows, weka_filter), train)
        new_test = _as_dataset(use(instances.to_instances(test, hide_class=True), weka_filter), test)
    if len(new_test) != len(test) or new_train.labels != train.labels:
        raise RefusedError(f"{text} removes test rows or changes the classes, so its predictions cannot be scored.")
    return Rows.of(new_train), Rows.of(new_test)


def _as_dataset(filtered: Java, original: Dataset) -> Dataset:
    declared = arff.declarations(filtered)
    if any(each.kind in ("string", "relational") for each in declared):
        raise RefusedError("The filter leaves columns of text, which only a Weka learner takes behind a filter.")
    attributes = tuple(Attribute(each.name, each.labels or None, each.weight) for each in declared)
    values = instances.matrix(filtered, sparse=original.sparse or original.texts is not None)
    dataset = Dataset(attributes, values, instances.weights(filtered), int(filtered.classIndex()))
    dataset = replace(dataset, positive=original.positive)
    if np.array_equal(dataset.classes, original.classes, equal_nan=True):  # a filter of columns, which keeps the rows
        return replace(dataset, groups=original.groups, times=original.times)
    return dataset
