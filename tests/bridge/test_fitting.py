from dataclasses import replace

import numpy as np
import pytest

from tests.support import invented, with_values
from wekatune.bridge import fitting, instances
from wekatune.bridge.learners import create, parse
from wekatune.dataset import Rows
from wekatune.runs.task import Task, perform


@pytest.mark.parametrize("noise", [0.8, 0.01], ids=["runs on", "stops early"])
@pytest.mark.parametrize(
    "text",
    [
        "AdaBoostM1 -W J48",
        "AdaBoostM1 -Q -P 60 -W RandomTree",
        "LogitBoost",
        "LogitBoost -Q -L 0.05 -H 0.5",
        "MultilayerPerceptron -D",
        "FilteredClassifier -W AdaBoostM1",
    ],
)
def test_each_stage_equals_a_whole_fit(text, noise):
    task = Task(parse(text), Rows.of(invented(noise=noise)), Rows.of(invented(seed=1)), stages=(1, 2, 5, 12))
    assert len(task.learners) == 4
    for learner, staged in zip(task.learners, perform(task), strict=True):
        [whole] = perform(Task(learner, task.train, task.test))
        assert whole.refusal is None
        np.testing.assert_array_equal(staged.probabilities, whole.probabilities)


@pytest.mark.parametrize("text", ["MultilayerPerceptron -V 20", "Bagging", "J48"])
def test_learners_without_a_proof_are_not_staged(text):
    assert fitting.rounds_option(parse(text)) is None


def test_a_vote_with_shared_members_equals_wekas_own():
    learner = parse('Vote -B J48 -B "RandomForest -I 5" -B J48 -B NaiveBayes')
    data = instances.to_instances(invented())
    stock = create(learner)
    stock.buildClassifier(data)
    np.testing.assert_allclose(
        fitting.probabilities(fitting.fit(learner, data), data),
        fitting.probabilities(stock, data),
        atol=1e-12,
    )


@pytest.mark.parametrize("sparse", [False, True])
def test_values_and_weights_cross_the_bridge_unchanged(sparse):
    dataset = replace(with_values(invented(), (3, 0), np.nan), weights=np.arange(60) % 3 + 0.5, sparse=sparse)
    data = instances.to_instances(dataset)
    np.testing.assert_array_equal(np.column_stack([instances.column(data, at) for at in range(4)]), dataset.values)
    np.testing.assert_array_equal(instances.weights(data), dataset.weights)
