"""Whole tasks, to the last bit. KERNEL_TABLES=20000 makes the first test a long run."""

import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from tests.kernel.tables import learners, tables
from tests.support import invented, split, with_values
from wekatune.backends.compiled import coverage
from wekatune.backends.compiled import tasks as compiled
from wekatune.backends.weka import tasks as weka
from wekatune.backends.weka.learners import parse
from wekatune.core.dataset import Attribute, Dataset, Rows, as_sparse
from wekatune.core.task import Task

TABLES = int(os.environ.get("KERNEL_TABLES", 400))


def task_on(dataset, text, stages=(1, 2, 5, 12)):
    rows, learner = Rows.of(dataset), parse(text)
    return Task(learner, rows.take(np.arange(len(rows) * 4 // 5)), rows, stages if learner.base else ())


def assert_same(task, ours):
    for own, wekas in zip(ours, weka.perform(task), strict=True):
        np.testing.assert_array_equal(own.probabilities, wekas.probabilities)


def test_random_tables():
    settled = []

    @settings(max_examples=TABLES)
    @given(tables(), learners())
    def compare(dataset, learner):
        task = task_on(dataset, learner)
        if outcomes := compiled.perform(task):
            assert_same(task, outcomes)
        settled.append(bool(outcomes))

    compare()
    print(f"{sum(settled)} of {len(settled)} tables were settled by the kernel")
    assert len(settled) == TABLES
    assert np.mean(settled) > 0.98


@pytest.mark.parametrize("learner", ["AdaBoostM1 -Q -P 90 -W J48", "AdaBoostM1 -W J48", "J48 -C 0.1"])
@pytest.mark.parametrize("name", ["soybean", "labor", "credit-g", "glass"])
def test_real_tables(name, learner):
    task = task_on(split(name).train, learner, stages=(10, 50))
    assert_same(task, compiled.perform(task))


def test_rounds_that_take_several_calls(monkeypatch):
    monkeypatch.setattr(compiled, "_CELLS_A_CALL", 3 * 4 * 108)
    task = task_on(invented(), "AdaBoostM1 -Q -W J48", stages=(2, 3, 7, 8, 30))
    assert_same(task, compiled.perform(task))


def test_a_tree_that_outgrows_its_arrays_gets_larger_ones():
    random = np.random.default_rng(0)
    labels = tuple(map(str, range(12)))
    values = np.column_stack([random.integers(12, size=(900, 4)), random.integers(2, size=900)]).astype(float)
    values[:, :4][random.random((900, 4)) < 0.6] = np.nan
    attributes = (*(Attribute(name, labels) for name in "wxyz"), Attribute("class", ("a", "b")))
    task = task_on(Dataset(attributes, values, np.full(900, 50.0), 4), "J48 -M 1")
    with pytest.raises(compiled.NoRoomError):
        compiled._Ensemble(task, coverage.recipe_of(task.learner), room=1).probabilities(1)
    assert_same(task, compiled.perform(task))


@pytest.mark.parametrize(
    "dataset",
    [
        with_values(invented(), (3, 0), np.inf),
        with_values(invented(), (3, 3), np.nan),
        replace(invented(), weights=np.zeros(60)),
        replace(invented(), weights=np.full(60, 1e9)),
        replace(invented(), weights=np.full(60, 3.999999 / 48)),  # J48's margin from the 4 that a split needs
    ],
    ids=["infinity", "no class", "no weight", "huge weights", "on the margin's edge"],
)
def test_what_it_cannot_settle_is_left_to_weka(dataset):
    assert compiled.perform(task_on(dataset, "J48")) is None


@pytest.mark.parametrize(
    "learner",
    [
        *("J48 -U", "J48 -B", "J48 -A", "J48 -C 0.6", "J48 -C 0", "J48 -M 0", "J48 -M 2.5", "J48 -M 2 -M 3", "REPTree"),
        *("AdaBoostM1", "AdaBoostM1 -I 0 -W J48", "AdaBoostM1 -P 9.5 -W J48", "AdaBoostM1 -W J48 -- -S"),
        *("AdaBoostM1 -resume -W J48", "Bagging -W J48", "AdaBoostM1 -W AdaBoostM1 -- -W J48"),
    ],
)
def test_other_options_are_not_covered(learner):
    assert not coverage.covers(task_on(invented(), learner))


def test_models_and_sparse_rows_are_not_covered():
    task = task_on(invented(), "J48")
    assert coverage.covers(task)
    assert not coverage.covers(replace(task, keep="model"))
    assert not coverage.covers(task_on(replace(invented(), values=as_sparse(invented().values)), "J48"))


def test_it_stops_for_the_time_limit_and_when_abandoned():
    task = task_on(invented(2000, noise=1.5), "AdaBoostM1 -Q -W J48", stages=(2, 10**8))
    assert len(compiled.perform(replace(task, seconds=0))) == 1
    assert compiled.perform(task, abandoned=lambda: True) == []
