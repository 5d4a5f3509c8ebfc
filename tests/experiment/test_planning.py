"""What `evaluate` inherits from the run of `tune` before it."""

from pathlib import Path

import pandas as pd
import pytest

from tests.support import invented, planted
from wekatune.data.arff_output import write_arff
from wekatune.experiment.archive import load_runs
from wekatune.options.groups import DecisionOptions

OUT = Path("reports/latest")


@pytest.fixture(autouse=True)
def tables(cli):
    planted("a.csv", 150)
    planted("b.csv", 150, seed=1)


def test_a_threshold_comes_with_its_class(cli):
    cli("tune", "a.csv", "--learner", "Logistic", "--positive", "no", "--threshold", "0.9")
    cli("evaluate", "b.csv")
    rows = pd.read_csv(OUT / "predictions/b.csv")
    assert (rows.predicted == "no").tolist() == (rows.probability_no >= 0.9).tolist()
    assert rows.probability_no.between(0.1, 0.9).any()  # which a threshold for "yes" would label otherwise


@pytest.mark.parametrize(
    ("of_tune", "of_evaluate", "positive"),
    [("--metric f1", "", "no"), ("--threshold 0.9", "--positive yes", "yes"), ("", "", None)],
)
def test_the_class_is_inherited_where_a_result_depends_on_it(cli, of_tune, of_evaluate, positive):
    cli("tune", "a.csv", "--learner", "Logistic", "--positive", "no", *of_tune.split())
    cli("evaluate", "b.csv", *of_evaluate.split())
    assert load_runs(OUT)[-1].plan.decision.positive == positive


def test_data_without_the_inherited_class_is_refused_until_that_is_cleared(cli):
    cli("tune", "a.csv", "--learner", "Logistic", "--positive", "no", "--threshold", "0.9")
    write_arff(Path("other.arff"), invented(classes=2), "other")
    assert "--positive names no class: no" in cli("evaluate", "other.arff", code=2).err
    cli("evaluate", "other.arff", "--positive", "")
    assert load_runs(OUT)[-1].plan.decision == DecisionOptions(threshold=0.9)
