import numpy as np
import pytest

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
