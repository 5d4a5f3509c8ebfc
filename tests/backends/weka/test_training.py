from dataclasses import replace

import numpy as np
import pytest

from tests.support import invented, perform, with_values
from wekatune.backends.weka import instances, training
from wekatune.backends.weka.learners import parse
from wekatune.backends.weka.predictor import probabilities
from wekatune.backends.weka.stateless import STATELESS, is_stateless
from wekatune.core.dataset import Rows, as_sparse
from wekatune.core.learner import join_words
from wekatune.core.task import Task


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
    rows = Rows.of(invented(noise=noise)), Rows.of(invented(seed=1))
    task = Task(parse(text), *rows, (1, 2, 5, 12), training.rounds_option(parse(text)))
    assert len(task.learners) == 4
    for learner, staged in zip(task.learners, perform(task), strict=True):
        [whole] = perform(Task(learner, task.train, task.test))
        assert whole.refusal is None
        np.testing.assert_array_equal(staged.probabilities, whole.probabilities)


@pytest.mark.parametrize(
    "text",
    [
        "MultilayerPerceptron -V 20",
        "Bagging",
        "J48",
        "AdaBoostM1 -W IBk",
        "LogitBoost -W Bagging -- -W LWL",
        "FilteredClassifier -F AddID -W AdaBoostM1",
    ],
)
def test_learners_without_a_proof_are_not_staged(text):
    assert training.rounds_option(parse(text)) is None


def with_gaps(dataset):
    return with_values(dataset, (slice(None, None, 7), 0), np.nan)


@pytest.mark.parametrize("name", sorted(STATELESS))
def test_predicting_leaves_a_stateless_class_as_it_was(name):
    assert answers_alike_after_other_rows(name)


@pytest.mark.parametrize("name", ["weka.classifiers.lazy.IBk", "weka.filters.unsupervised.attribute.AddID"])
def test_that_check_can_fail(name):
    assert not answers_alike_after_other_rows(name)


@pytest.mark.parametrize("fills", [False, True])
@pytest.mark.parametrize("scales", [False, True])
def test_nearest_neighbours_are_stateless_with_no_gaps_and_no_scaling(fills, scales):
    search = join_words(["LinearNNSearch", "-A", "EuclideanDistance" if scales else "EuclideanDistance -D"])
    gaps = "ReplaceMissingValues" if fills else "AllFilter"
    text = f"FilteredClassifier -F {gaps} -W IBk -- -K 3 -I -A {join_words([search])}"
    assert is_stateless(parse(text)) == answers_alike_after_other_rows(text) == (fills and not scales)


def answers_alike_after_other_rows(name):
    wrappers = {
        "MergeMany": 'FilteredClassifier -F "{} -C 3 -R 1-2" -W Logistic',
        "filters.": "FilteredClassifier -F {} -W Logistic",
        "stemmers": 'FilteredClassifier -F "StringToWordVector -stemmer {}"',
        "stopwords": 'FilteredClassifier -F "StringToWordVector -stopwords-handler {}"',
        "tokenizers": 'FilteredClassifier -F "StringToWordVector -tokenizer {}"',
        "supportVector": "SMO -K {}",
        "net.search": "BayesNet -Q {}",
        "net.estimate": "BayesNet -E {}",
        "Multinomial": 'FilteredClassifier -F "MultiFilter -F ReplaceMissingValues -F \\"Remove -R 1,3\\"" -W {}',
        "LinearRegression": 'ClassificationViaRegression -W FilteredClassifier -- -F "Remove -R 3" -W {}',
        "M5": "ClassificationViaRegression -W {}",
    }
    text = next((wrapper for part, wrapper in wrappers.items() if part in name), "{}").format(name)
    train, test = (with_gaps(invented(seed=seed, classes=2)) for seed in (0, 1))
    outliers = with_values(test, (slice(None), 1), 50)
    used, fresh = (training.fit(parse(text), instances.to_instances(train)) for _ in range(2))
    probabilities(used, instances.to_instances(outliers, hide_class=True))
    answers = [probabilities(each, instances.to_instances(test, hide_class=True)) for each in (used, fresh)]
    return np.array_equal(*answers)


@pytest.mark.parametrize("sparse", [False, True])
def test_values_and_weights_cross_the_bridge_unchanged(sparse):
    dataset = replace(with_values(invented(), (3, 0), np.nan), weights=np.arange(60) % 3 + 0.5)
    data = instances.to_instances(replace(dataset, values=as_sparse(dataset.values)) if sparse else dataset)
    np.testing.assert_array_equal(np.column_stack([instances.column(data, at) for at in range(4)]), dataset.values)
    np.testing.assert_array_equal(instances.weights(data), dataset.weights)
