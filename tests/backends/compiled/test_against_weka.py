"""Whole tasks equal Weka's to the last bit. KERNEL_TABLES=20000 makes the first test a long run."""

import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from tests.backends.compiled.tables import learners, tables
from tests.support import invented, perform, split, with_values
from wekatune.backends.compiled import coverage
from wekatune.backends.compiled import tasks as compiled
from wekatune.backends.compiled.kernel import ensemble
from wekatune.backends.protocol import Conditions
from wekatune.backends.weka.learners import parse
from wekatune.core.dataset import Attribute, Dataset, Rows, as_sparse
from wekatune.core.task import Task

TABLE_COUNT = int(os.environ.get("KERNEL_TABLES", 400))


def task_on(dataset, learner_text, stages=(1, 2, 5, 12)):
    """The task trains on the first four fifths of the rows, and predicts all of them."""
    rows = Rows.of(dataset)
    train = rows.take(np.arange(len(rows) * 4 // 5))
    learner = parse(learner_text)
    return Task(learner, train, rows, stages if learner.base else ())


def by_kernel(task):
    return compiled.perform(task, Conditions())


def assert_equal_to_weka(task, outcomes):
    for ours, wekas in zip(outcomes, perform(task), strict=True):
        np.testing.assert_array_equal(ours.probabilities, wekas.probabilities)


def test_random_tables():
    settled = []

    @settings(max_examples=TABLE_COUNT)
    @given(tables(), learners())
    def compare(dataset, learner):
        task = task_on(dataset, learner)
        outcomes = by_kernel(task)
        if outcomes:
            assert_equal_to_weka(task, outcomes)
        settled.append(bool(outcomes))

    compare()
    print(f"{sum(settled)} of {len(settled)} tables were settled by the kernel")
    assert len(settled) == TABLE_COUNT
    assert np.mean(settled) > 0.98


@pytest.mark.parametrize("learner", ["AdaBoostM1 -Q -P 90 -W J48", "AdaBoostM1 -W J48", "J48 -C 0.1"])
@pytest.mark.parametrize("name", ["soybean", "labor", "credit-g", "glass"])
def test_real_tables(name, learner):
    task = task_on(split(name).train, learner, stages=(10, 50))
    assert_equal_to_weka(task, by_kernel(task))


def test_rounds_that_take_several_batches(monkeypatch):
    task = task_on(invented(), "AdaBoostM1 -Q -W J48", stages=(2, 3, 7, 8, 30))
    cells_per_round = len(task.train.dataset.features) * (len(task.train) + len(task.test))
    monkeypatch.setattr(ensemble, "_CELLS_PER_BATCH", 4 * cells_per_round)
    assert_equal_to_weka(task, by_kernel(task))


def test_a_tree_that_outgrows_its_arrays_gets_larger_ones(monkeypatch):
    random = np.random.default_rng(0)
    features = random.integers(12, size=(900, 4)).astype(float)
    classes = random.integers(2, size=900)
    features[random.random(features.shape) < 0.6] = np.nan
    labels = tuple(map(str, range(12)))
    attributes = [Attribute(name, labels) for name in "wxyz"]
    attributes.append(Attribute("class", ("a", "b")))
    dataset = Dataset(tuple(attributes), np.column_stack([features, classes]), np.full(900, 50.0), class_index=4)
    task = task_on(dataset, "J48 -M 1")
    assert_equal_to_weka(task, by_kernel(task))

    monkeypatch.setattr(ensemble, "_ROOMS", (1,))
    assert by_kernel(task) is None


@pytest.mark.parametrize(
    "dataset",
    [
        pytest.param(with_values(invented(), (3, 0), np.inf), id="infinity"),
        pytest.param(with_values(invented(), (3, 3), np.nan), id="no class"),
        pytest.param(replace(invented(), weights=np.zeros(60)), id="no weight"),
        pytest.param(replace(invented(), weights=np.full(60, 1e9)), id="huge weights"),
        # The 48 training rows fall short of the weight of 4 that a split needs by exactly J48's margin.
        pytest.param(replace(invented(), weights=np.full(60, 3.999999 / 48)), id="on the margin's edge"),
    ],
)
def test_what_it_cannot_settle_is_left_to_weka(dataset):
    assert by_kernel(task_on(dataset, "J48")) is None


@pytest.mark.parametrize(
    "learner",
    [
        "J48 -U",
        "J48 -B",
        "J48 -A",
        "J48 -C 0.6",
        "J48 -C 0",
        "J48 -M 0",
        "J48 -M 2.5",
        "J48 -M 2 -M 3",
        "REPTree",
        "AdaBoostM1",
        "AdaBoostM1 -I 0 -W J48",
        "AdaBoostM1 -P 9.5 -W J48",
        "AdaBoostM1 -W J48 -- -S",
        "AdaBoostM1 -resume -W J48",
        "Bagging -W J48",
        "AdaBoostM1 -W AdaBoostM1 -- -W J48",
    ],
)
def test_other_options_are_not_covered(learner):
    assert not coverage.covers(task_on(invented(), learner))


def test_models_and_sparse_rows_are_not_covered():
    dataset = invented()
    task = task_on(dataset, "J48")
    assert coverage.covers(task)
    assert not coverage.covers(replace(task, keep="model"))

    sparse_dataset = replace(dataset, values=as_sparse(dataset.values))
    assert not coverage.covers(task_on(sparse_dataset, "J48"))
