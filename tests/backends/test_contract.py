"""What every back end must do. A new one needs only its line in EXAMPLES."""

import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from tests.support import invented, with_values
from wekatune.backends.protocol import Conditions
from wekatune.backends.registry import BACKENDS
from wekatune.backends.weka.learners import parse
from wekatune.core.dataset import Rows
from wekatune.core.learner import LIGHTGBM, RIDGE, Learner
from wekatune.core.task import Task

EXAMPLES = {
    "weka": (parse("LogitBoost -W REPTree"), "I"),
    "compiled": (parse("AdaBoostM1 -Q -W J48"), "I"),
    "lightgbm": (Learner(LIGHTGBM, (("bagging_fraction", "0.5"), ("max_leaves", "1000000000"))), "rounds"),
    "ridge": (Learner(RIDGE), "rounds"),
}
"""For each back end, a learner that it fits in rounds, and the option that counts them."""
TRAIN = invented(600, noise=1.5)
TEST = invented(45, seed=1)
ENDLESS = 2_000_000


@pytest.fixture(params=BACKENDS, ids=lambda backend: backend.name)
def backend(request):
    return request.param


@pytest.fixture
def task(backend):
    learner, rounds_option = EXAMPLES[backend.name]
    return Task(learner, Rows.of(TRAIN), Rows.of(TEST), (1, 3, 6), rounds_option)


def answers(backend, task, **conditions):
    outcomes = backend.perform(task, Conditions(**conditions))
    return np.array([outcome.probabilities for outcome in outcomes])


def test_it_gives_a_distribution_for_each_stage_and_test_row(backend, task):
    assert backend.takes(task)
    found = answers(backend, task)
    assert found.shape == (3, 45, 3)
    np.testing.assert_allclose(found.sum(axis=2), 1)
    assert not np.array_equal(found[0], found[-1])


def test_each_stage_is_the_whole_fit_of_that_many_rounds_and_has_its_key(backend, task):
    for learner, staged, key in zip(task.learners, answers(backend, task), backend.keys(task), strict=True):
        whole = Task(learner, task.train, task.test)
        np.testing.assert_array_equal(answers(backend, whole), [staged])
        assert backend.keys(whole) == [key]


def test_the_test_rows_classes_are_not_looked_at(backend, task):
    misleading = replace(task, test=Rows.of(with_values(TEST, (slice(None), 3), 0)))
    np.testing.assert_array_equal(answers(backend, misleading), answers(backend, task))


def test_threads_conditions_and_a_workers_copy_change_no_answer(backend, task):
    expected = answers(backend, task)
    copied = pickle.loads(pickle.dumps(backend))
    assert copied == backend
    with ThreadPoolExecutor(3) as threads:
        for found in threads.map(lambda backlog: answers(copied, task, seconds=600, backlog=backlog), [0, 10**12] * 3):
            np.testing.assert_array_equal(found, expected)


def test_a_key_changes_with_all_that_can_change_the_outcome(backend, task):
    other_tasks = [
        replace(task, learner=task.learner.with_setting({"S": "2"})),
        replace(task, train=Rows.of(with_values(TRAIN, (0, 0), 9))),
        replace(task, train=Rows.of(replace(TRAIN, weights=TRAIN.weights * 2))),
        replace(task, train=task.train.take(np.arange(600)[::-1])),
        replace(task, test=task.test.first(44)),
        replace(task, keep="size"),
        replace(task, series="timed"),
    ]
    keys = [key for each in (task, *other_tasks) for key in backend.keys(each)]
    assert len(set(keys)) == len(keys) == 24


def test_no_other_back_end_has_its_name_version_or_keys(backend, task):
    for other in set(BACKENDS) - {backend}:
        assert other.name != backend.name
        assert other.version() != backend.version()
        assert not set(other.keys(task)) & set(backend.keys(task))


def test_out_of_time_it_still_gives_the_first_stage(backend, task):
    found = answers(backend, replace(task, stages=(3, ENDLESS)), seconds=0)
    np.testing.assert_array_equal(found, answers(backend, task.only([1])))


def test_a_stop_ends_the_task_and_spares_the_threads_next(backend, task):
    conditions = Conditions()
    with ThreadPoolExecutor(1) as thread:
        endless = thread.submit(backend.perform, replace(task, stages=(ENDLESS,)), conditions)
        time.sleep(0.2)
        conditions.stop.set()
        assert [outcome for outcome in endless.result() if not outcome.refusal] == []
        assert len(thread.submit(answers, backend, task).result()) == 3
