import numpy as np
import pytest
from sklearn.metrics import average_precision_score, brier_score_loss, f1_score

from tests.support import FAULTS, invented, tuned
from wekatune.core import metrics
from wekatune.core.errors import InputError
from wekatune.search.costs import read_costs
from wekatune.search.method import compose


def test_an_unseen_class_is_an_error_and_an_unlabelled_row_is_left_out():
    found = metrics.Predictions.of(np.array([[1.0, 0]] * 3), np.array([0, 2, np.nan]), np.ones(3))
    assert (found.wrong, found.total) == (1, 2)


@pytest.mark.parametrize(("metric", "best"), [("auc", max), ("kappa", max), ("log-loss", min)])
def test_the_metric_chooses_in_its_own_direction(metric, best):
    choice, _ = tuned(compose(learner="IBk", axes={"K": "1,5,40"}, metric=metric), invented())
    assert len({trial.score for trial in choice.trials}) == 3
    assert choice.best.score == best(trial.score for trial in choice.trials)


@pytest.mark.parametrize(
    ("content", "matrix"),
    [
        ("% Rows\tColumns\n2\t2\n% Matrix elements\n0.0\t1.0\n5.0\t0.0\n", [[0, 1], [5, 0]]),
        ("1,1\n5,0\n", [[1, 1], [5, 0]]),
        ("0 1 10\n1 0 5\n2 1 0\n", [[0, 1, 10], [1, 0, 5], [2, 1, 0]]),
        ("3 3\n0 1 10\n1 2 5\n2 0 3\n", [[0, 1, 10], [1, 2, 5], [2, 0, 3]]),
    ],
)
def test_cost_files(tmp_path, content, matrix):
    (tmp_path / "m.cost").write_text(content)
    assert read_costs(str(tmp_path / "m.cost")) == matrix


def test_a_typed_cost_matrix_has_no_size_line():
    assert read_costs("1 1; 5 0") == [[1, 1], [5, 0]]


def test_wekas_old_cost_format_is_refused_by_name():
    with pytest.raises(InputError, match="old cost format"):
        read_costs(str(FAULTS / "results/old.cost"))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("seed", range(5))
def test_the_metrics_that_weka_lacks_equal_scikit_learns(classes, seed):
    random = np.random.default_rng(seed)
    actual, weights = np.arange(80) % classes, random.integers(1, 4, 80).astype(float)
    scores = random.integers(1, 5, (80, classes)) + 2 * np.eye(classes)[actual]  # with many ties
    probabilities, two = scores / scores.sum(axis=1, keepdims=True), classes == 2
    found = metrics.Predictions(probabilities, actual, weights, positive=1 if two else None)
    truth, rated = (actual, probabilities[:, 1]) if two else (np.eye(classes)[actual], probabilities)
    expected = {
        "f1": f1_score(actual, found.predicted, average="binary" if two else "macro", sample_weight=weights),
        "average-precision": average_precision_score(truth, rated, sample_weight=weights),
        "brier": brier_score_loss(actual, rated, sample_weight=weights),
    }
    assert {name: metrics.METRICS[name].score(found) for name in expected} == pytest.approx(expected)
