"""Cases off the study's path, with the figures that plain Weka gives for them."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support import FAULTS, records

KNN = [FAULTS / "results/knn_train.arff", "--grid", "I=1:4:1", "--format", "csv"]


def test_boosting_over_nearest_neighbours(cli):
    staged, stock = (
        records(cli("tune", *KNN, "--learner", "AdaBoostM1 -W IBk -- -K 5", "--folds", "3", "--engine", engine).out)
        for engine in ("staged", "stock")
    )
    assert staged == stock
    assert (staged[0]["I"], float(staged[0]["cv_error"])) == ("1", pytest.approx(0.4778, abs=5e-5))


def test_a_store_of_the_first_release_serves_all_but_its_wrong_outcomes(cli):
    """That release filled this store with these two searches."""
    shutil.copy(FAULTS / "results/store.sqlite", ".")
    over_machines, over_neighbours = (
        cli("tune", *KNN, "--folds", "2", "--out", ".", "--learner", f"AdaBoostM1 -W {base}")
        for base in ("SMO -- -K RBFKernel", "IBk -- -K 5")
    )
    assert "Ran 0 tasks" in over_machines.err
    assert "Ran 8 tasks" in over_neighbours.err
    fresh = cli("tune", *KNN, "--folds", "2", "--learner", "AdaBoostM1 -W IBk -- -K 5")
    assert over_neighbours.out == fresh.out


def test_attribute_weights_count_and_stay_with_the_model(cli):
    train, test = (FAULTS / f"results/attribute-weight_{part}.arff" for part in ("train", "test"))
    done = cli("tune", train, "--learner", "NaiveBayes", "--format", "csv")
    assert records(done.out)[0]["tuned_wrong"] == "17"
    assert "LB cannot take attribute weights" in done.err
    labelled = records(cli("predict", "reports/latest/models/attribute-weight.model", test).out)
    actual = [line[-1] for line in test.read_text().partition("@data")[2].split()]
    assert sum(row["predicted"] != label for row, label in zip(labelled, actual, strict=True)) == 17
    assert "cannot take this data" in cli("tune", train, "--method", "l5", code=2).err
    assert "strong numeric {0.01}" in Path(cli("data", "split", train).out.split()[0]).read_text()


def test_an_undefined_auc_is_called_that(cli, tmp_path):
    train = FAULTS / "results/knn_train.arff"
    lines = (FAULTS / "results/knn_test.arff").read_text().splitlines()
    (tmp_path / "one.arff").write_text("\n".join(line for line in lines if line[-2:] not in (",q", ",r")))
    command = "tune", train, "--test", "one.arff", "--learner", "J48", "--metric", "auc"
    assert re.search(r"AUC\s+is\s+undefined", cli(*command).out, re.DOTALL)
    assert '"test_score": null' in cli(*command, "--format", "json").out
