from dataclasses import replace

import numpy as np
import pytest

from tests.support import invented, tuned
from wekatune.bridge import fitting
from wekatune.bridge.instances import to_instances
from wekatune.bridge.jvm import java
from wekatune.bridge.learners import parse
from wekatune.search import metrics
from wekatune.search.costs import read_costs
from wekatune.search.method import compose


@pytest.mark.parametrize("learner", ["J48", "NaiveBayes"])
def test_each_metric_equals_wekas(learner):
    test = replace(invented(seed=1), weights=np.arange(60) % 4 + 1.0)
    train, data = to_instances(invented()), to_instances(test)
    classifier = fitting.fit(parse(learner), train)
    costs = "[0 1 4; 2 0 1; 9 3 0]"
    weka = java("weka.classifiers.Evaluation")(train, java("weka.classifiers.CostMatrix").parseMatlab(costs))
    weka.evaluateModel(classifier, data)
    ours = metrics.Predictions.of(fitting.probabilities(classifier, data), test.classes, test.weights)
    assert metrics.kappa(ours) == pytest.approx(weka.kappa())
    assert metrics.auc(ours) == pytest.approx(weka.weightedAreaUnderROC())
    assert metrics.error(ours) == pytest.approx(weka.pctIncorrect() / 100)
    assert metrics.log_loss(ours) == pytest.approx(weka.SFMeanSchemeEntropy())
    assert metrics.balanced_error(ours) == pytest.approx(1 - np.mean([weka.recall(at) for at in range(3)]))
    assert metrics.mean_cost(ours, read_costs(costs)) == pytest.approx(weka.avgCost())


def test_an_unseen_class_is_an_error_and_an_unlabelled_row_is_left_out():
    found = metrics.Predictions.of(np.array([[1.0, 0]] * 3), np.array([0, 2, np.nan]), np.ones(3))
    assert (found.wrong, found.total) == (1, 2)


@pytest.mark.parametrize(("metric", "best"), [("auc", max), ("kappa", max), ("log-loss", min)])
def test_the_metric_chooses_in_its_own_direction(metric, best):
    choice, _ = tuned(compose(learner="IBk", axes={"K": "1,5,40"}, metric=metric), invented())
    assert len({trial.score for trial in choice.trials}) == 3
    assert choice.best.score == best(trial.score for trial in choice.trials)


def test_wekas_cost_files_are_read(tmp_path):
    (tmp_path / "m.cost").write_text("% Rows\tColumns\n2\t2\n% Matrix elements\n0.0\t1.0\n5.0\t0.0\n")
    assert read_costs(str(tmp_path / "m.cost")) == [[0, 1], [5, 0]]
