import numpy as np
import pytest
from sklearn.metrics import (
    accuracy_score,
    average_precision_score,
    brier_score_loss,
    f1_score,
    precision_score,
    recall_score,
)

from tests.support import composed, invented, tuned
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import METRICS


def test_an_unseen_class_is_an_error_and_an_unlabelled_row_is_left_out():
    found = Predictions.of(np.array([[1.0, 0]] * 3), np.array([0, 2, np.nan]), np.ones(3))
    assert (found.wrong, found.total) == (1, 2)


@pytest.mark.parametrize(("metric", "best"), [("auc", max), ("kappa", max), ("log-loss", min)])
def test_the_metric_chooses_in_its_own_direction(metric, best):
    choice = tuned(composed(learner="IBk", grid={"K": "1,5,40"}, metric=metric), invented()).choice
    assert len({trial.score for trial in choice.trials}) == 3
    assert choice.best.score == best(trial.score for trial in choice.trials)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("seed", range(5))
def test_the_metrics_equal_scikit_learns(classes, seed):
    random = np.random.default_rng(seed)
    actual, weights = np.arange(80) % classes, random.integers(1, 4, 80).astype(float)
    scores = random.integers(1, 5, (80, classes)) + 2 * np.eye(classes)[actual]  # with many ties
    probabilities, two = scores / scores.sum(axis=1, keepdims=True), classes == 2
    found = Predictions(probabilities, actual, weights, positive=1 if two else None)
    truth, rated = (actual, probabilities[:, 1]) if two else (np.eye(classes)[actual], probabilities)
    by_size = "binary" if two else "weighted"
    expected = {
        "f1": f1_score(actual, found.predicted, average="binary" if two else "macro", sample_weight=weights),
        "average-precision": average_precision_score(truth, rated, sample_weight=weights),
        "accuracy": accuracy_score(actual, found.predicted, sample_weight=weights),
        "precision": precision_score(actual, found.predicted, average=by_size, sample_weight=weights),
        "recall": recall_score(actual, found.predicted, average=by_size, sample_weight=weights),
        "brier": brier_score_loss(actual, rated, sample_weight=weights),
    }
    assert {name: METRICS[name].score(found) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("positive", [1, None])
def test_a_search_can_rank_a_setting_that_never_predicts_a_class(positive):
    always_first = Predictions(np.array([[1.0, 0]] * 4), np.array([0, 0, 0, 1]), np.ones(4), positive=positive)
    assert METRICS["mcc"].score(always_first) == 0
    assert METRICS["precision"].score(always_first) == (0 if positive else 0.75 * 0.75)
