"""Plain Weka, in a process of its own, gives the probabilities of the learners that it did not train."""

import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import invented, weka_probabilities
from wekatune.backends.protocol import Conditions
from wekatune.backends.registry import NATIVE
from wekatune.backends.weka import serialization
from wekatune.backends.weka.conversion import SerializedPredictor
from wekatune.core.dataset import Attribute, Dataset, Rows, as_sparse
from wekatune.core.task import Task
from wekatune.data.arff_output import write_arff

LEARNERS = [
    "LightGBM -num_leaves 24 -min_data_in_leaf 2",
    "LightGBM -num_leaves 12 -min_data_in_leaf 1 -extra_trees true -bagging_fraction 0.7",
    "RidgeLogistic",
]
NUMBERS = [
    lambda random, signal: signal + random.normal(size=len(signal)),
    lambda random, signal: np.round(signal + random.normal(size=len(signal))) - 1,  # with many ties, and zeros
    lambda random, signal: (signal + random.normal(size=len(signal))) * 1e-7,
    lambda random, signal: 1.7e12 + (signal + random.normal(size=len(signal))) * 1e10,  # as dates are
    lambda random, signal: np.zeros(len(signal)),
]
TRAINING_ROWS = 150


@st.composite
def tables(draw):
    """The rows after the training rows have labels and gaps that those lack. The last class may have no rows."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = TRAINING_ROWS + 60
    class_count = random.choice([2, 2, 3, 7])
    classes = random.integers(max(class_count - random.integers(2), 2), size=rows)
    attributes = [Attribute(f"number {kind}") for kind in range(len(NUMBERS))]
    columns = [numbers(random, classes) for numbers in NUMBERS]
    for count in random.choice([1, 2, 3, 9, 40, 300], random.integers(5), replace=False):
        attributes.append(Attribute(f"one of {count}", tuple(f"label {label}" for label in range(count))))
        labels = (classes + random.integers(count // 2 + 1, size=rows)) % max(count - 1, min(count, 2))
        labels[-5:] = count - 1
        columns.append(labels)
    values = np.column_stack(columns).astype(float)
    values[random.random(values.shape) < random.choice([0, 0.05, 0.5], len(columns))] = np.nan
    values[-20:-5][random.random((15, len(columns))) < 0.4] = np.nan

    position = random.integers(len(columns) + 1)
    attributes.insert(position, Attribute("class", tuple("abcdefg"[:class_count])))
    values = np.insert(values, position, classes, axis=1)
    weights = random.choice([0, 0.5, 1, 4], rows) if random.integers(2) else np.ones(rows)
    return Dataset(tuple(attributes), as_sparse(values) if random.integers(2) else values, weights, int(position))


def fitted(scheme, train, test, rounds=12):
    backend = NATIVE[scheme.split()[0]]
    learner = backend.parse(scheme).with_setting({"rounds": str(rounds)})
    [outcome] = backend.perform(Task(learner, train, test, keep="model"), Conditions())
    assert outcome.refusal is None
    return outcome


def assert_weka_agrees(outcome, test, folder):
    (folder / "a.model").write_bytes(outcome.model)
    write_arff(folder / "a.arff", test, "a")
    classifier = serialization.load(outcome.model).classifier
    try:
        wekas = weka_probabilities(
            classifier.getClass().getName(), folder / "a.model", folder / "a.arff", test.class_index
        )
    except subprocess.CalledProcessError as error:
        pytest.fail(error.stderr)
    np.testing.assert_allclose(wekas, outcome.probabilities, atol=1e-9, rtol=0)
    np.testing.assert_array_equal(SerializedPredictor(outcome.model).probabilities(test), outcome.probabilities)
    return str(classifier)


@pytest.mark.parametrize("scheme", LEARNERS)
def test_random_tables(tmp_path, scheme):
    @settings(max_examples=12)
    @given(tables())
    def compare(dataset):
        rows = Rows.of(dataset)
        outcome = fitted(scheme, rows.first(TRAINING_ROWS), rows)
        assert np.ptp(outcome.probabilities[:, 0]) > 0.1
        text = assert_weka_agrees(outcome, dataset, tmp_path)
        assert "number 0" in text
        assert "can't be printed" not in text
        assert len(text) < 20 * len(outcome.model)

    compare()


@pytest.mark.parametrize("scheme", LEARNERS)
def test_text(tmp_path, scheme):
    plain = invented(90)
    texts = np.array([[f"Word{int(label)} and filler{row % 7}"] for row, label in enumerate(plain.classes)], object)
    values = np.insert(plain.values, 1, np.where(np.arange(90) % 11, 0, np.nan), axis=1)
    attributes = (plain.attributes[0], Attribute("remark", is_text=True), *plain.attributes[1:])
    dataset = Dataset(attributes, values, plain.weights, 4, texts)
    outcome = fitted(scheme, Rows.of(dataset).first(60), Rows.of(dataset))
    assert (outcome.probabilities.argmax(axis=1) == dataset.classes).mean() > 0.9
    assert "word:word" in assert_weka_agrees(outcome, dataset, tmp_path)


@pytest.mark.parametrize("scheme", LEARNERS)
@pytest.mark.parametrize("rows", [1, 2, 60])
def test_rows_that_teach_nothing_give_the_shares_of_the_classes(tmp_path, scheme, rows):
    dataset = invented(classes=2)
    dataset = replace(dataset, values=dataset.values * [0, 0, 0, 1])
    outcome = fitted(scheme, Rows.of(dataset).first(rows), Rows.of(dataset))
    np.testing.assert_allclose(outcome.probabilities[:, 0], 1 if rows == 1 else 0.5, atol=0.05)
    assert_weka_agrees(outcome, dataset, tmp_path)
