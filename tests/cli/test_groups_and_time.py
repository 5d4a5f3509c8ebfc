import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, cross_val_predict, cross_validate

import wekatune
from tests.support import FAULTS, customers, records

REPEATED = FAULTS / "decisions/repeated-customers.csv"
NEIGHBOUR = ["--learner", "IBk", "--grid", "K=1,3", "--folds", "3"]


def test_repeated_customers_get_an_honest_score_with_their_group(cli):
    done = cli("tune", REPEATED, *NEIGHBOUR, "--group", "customer", "--format", "csv")
    [row] = records(done.out)
    assert "--group" not in done.err
    assert (float(row["tuned_error"]), float(row["cv_error"])) == pytest.approx((0.5, 0.5), abs=0.15)
    assert row["features"] == "5"
    assert cli("predict", "reports/latest/models/repeated-customers.model", REPEATED).out.startswith("customer,")

    text = " ".join(cli("tune", REPEATED, *NEIGHBOUR, "--group", "customer").out.split())
    low, high = map(float, re.search(r"interval ([\d.]+)% to ([\d.]+)%", text).groups())
    assert high - low > 20  # as for 50 customers; 300 independent rows would give 11

    [row] = records(cli("compare", REPEATED, "--learner", "IBk", "--group", "customer", "--format", "csv").out)
    assert float(row["mean"]) == pytest.approx(0.5, abs=0.1)


def test_time_exposes_a_rule_that_changes(cli):
    days = pd.date_range("2020-01-01", periods=300)
    x = np.random.default_rng(0).normal(size=300)
    table = pd.DataFrame({"day": days, "x": x, "class": (x > 0) ^ (np.arange(300) >= 200)})
    table.sample(frac=1, random_state=0).to_csv("a.csv", index=False)
    shuffled, in_order = (
        float(records(cli("tune", "a.csv", *NEIGHBOUR, "--format", "csv", *flags).out)[0]["tuned_error"])
        for flags in (["--independent"], ["--time", "day"])
    )
    assert shuffled < 0.2 < 0.8 < in_order


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--group", "costumer"], "Did you mean customer"),
        (["--group", "churned", "--class", "churned"], "is the class"),
        (["--time", "plan"], "neither numbers nor clear dates"),
        (["--group", "plan", "--engine", "stock"], "cannot keep groups together"),
    ],
)
def test_bad_columns(cli, flags, message):
    assert message in cli("tune", customers(Path("a.csv")), "--learner", "J48", "--folds", "2", *flags, code=2).err


def test_twins_in_a_test_part_get_a_warning_unless_chance_explains_them(cli):
    table = pd.read_csv(customers(Path("a.csv"), 60)).drop(columns="customer").assign(height=np.arange(60) / 7)
    for part in ("train", "test"):
        table.to_csv(f"twins_{part}.csv", index=False)
        table[["plan", "churned"]].to_csv(f"coarse_{part}.csv", index=False)
    log = cli("tune", "twins_train.csv", "coarse_train.csv", "--learner", "J48", "--class", "churned").err
    assert re.search(r"exact twin among the training rows \(\d+% in twins\)", log)


def test_the_estimator_takes_groups_and_a_splitter():
    X = pd.read_csv(REPEATED).drop(columns="month")
    y, groups = X.pop("churned"), X.pop("customer")

    def cv_error(groups=None, **parameters):
        return wekatune.WekaTuneClassifier("IBk", **parameters).fit(X, y, groups=groups).cv_results_["cv_error"][0]

    assert cv_error() < 0.1 < 0.35 < cv_error(groups)
    outside = cross_val_predict(wekatune.WekaTuneClassifier("IBk", folds=2), X, y, groups=groups, cv=GroupKFold(3))
    assert cv_error(groups, cv=GroupKFold(3)) == pytest.approx(np.mean(outside != y))


def test_groups_reach_the_inner_search_as_the_manual_shows():
    X = pd.read_csv(REPEATED).drop(columns="month")
    y, groups = X.pop("churned"), X.pop("customer")
    model = wekatune.WekaTuneClassifier("IBk", folds=2)
    found = cross_validate(
        model, X, y, cv=GroupKFold(2), groups=groups, params={"groups": groups}, return_estimator=True
    )
    assert all(fitted.best_score_ < -0.3 for fitted in found["estimator"])


def test_blank_groups_in_the_same_row_of_two_files_are_not_one_group(cli):
    for part, first in (("train", 0), ("test", 50)):
        rows = [f"{first + row // 2 if row else ''},{row % 5},{'ab'[row % 2]}\n" for row in range(20)]
        Path(f"a_{part}.csv").write_text("guest,x,class\n" + "".join(rows))
    done = cli("tune", "a_train.csv", "--learner", "OneR", "--group", "guest", "--folds", "2")
    assert "groups are in the training part too" not in done.err
