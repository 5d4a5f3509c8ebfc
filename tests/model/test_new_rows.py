"""What `score` and `predict` say of the rows that they are given: drift, and rows that the model has seen."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekatune
from tests.support import FAULTS, invented, planted, records
from wekatune.model.drift import DriftWatch, histograms, rows_a_group
from wekatune.model.training_rows import TrainingRows

ESTIMATES = FAULTS / "estimates"
TREE = ["--learner", "J48", "--folds", "2"]


def model_of(cli, name, *flags):
    cli("tune", ESTIMATES / f"{name}.csv", *TREE, *flags)
    return Path(f"reports/latest/models/{name}.model")


@pytest.mark.parametrize("flags", [[], ["--group", "patient"]])
def test_drift_counts_groups_and_not_rows(cli, flags):
    model = model_of(cli, "groups", *flags)
    new = pd.read_csv(ESTIMATES / "groups-new.csv")
    for table, drifted in [(new, ""), (new.drop(columns="patient"), ""), (new.assign(b=new.b + 2), "b")]:
        table.to_csv("new.csv", index=False)
        assert records(cli("score", model, "new.csv", "--format", "csv").out)[0]["drifted"] == drifted
        assert ("drifted" in cli("predict", model, "new.csv").err) is bool(drifted)


def test_scores_interval_counts_groups_with_or_without_their_column(cli):
    model = model_of(cli, "groups")
    pd.read_csv(ESTIMATES / "groups-new.csv").drop(columns="patient").to_csv("new.csv", index=False)
    for file in ("new.csv", ESTIMATES / "groups-new.csv"):
        low, high = re.search(
            r"interval ([\d.]+)% to ([\d.]+)%", " ".join(cli("score", model, file).out.split())
        ).groups()
        assert float(high) - float(low) > 18  # 800 independent rows would give 7


@pytest.mark.parametrize(("rows", "copies"), [(12, 1), (40, 1), (400, 1), (60, 8)])
def test_rows_of_the_same_population_hardly_ever_drift(rows, copies):
    def sample(count, seed):
        groups = np.repeat(np.arange(count), copies)
        return replace(invented(count, seed).take(groups), groups=groups)

    alarms = 0
    for seed in range(200):
        training = sample(300, seed)
        watch = DriftWatch(histograms(training), rows_a_group(training.groups))
        watch.add(sample(rows, seed + 1000))
        alarms += bool(watch.drifted())
    assert alarms <= 4


@pytest.mark.parametrize("flags", [[], ["--time", "day"]])
def test_later_dates_are_no_drift(cli, flags):
    assert "drifted" not in cli("score", model_of(cli, "time", *flags), ESTIMATES / "time-new.csv").err


def test_predict_names_a_column_in_other_units(cli):
    model = model_of(cli, "churn")
    assert "drifted since training: bill." in cli("predict", model, ESTIMATES / "churn-in-cents.csv").err
    assert "warning: " not in cli("predict", model, ESTIMATES / "churn.csv").err


def test_score_on_training_rows_says_so_and_gives_the_honest_estimate(cli):
    [row] = records(cli("tune", planted("a.csv"), "--learner", "IBk", "--format", "csv").out)
    model = "reports/latest/models/a.model"
    said = " ".join(cli("score", model, "a.csv").out.split())
    assert re.match(rf"These are the model's training rows.* is {float(row['tuned_error']):.1%} wrong", said)
    assert "0.0% of these 600 rows wrong." in said

    new = pd.read_csv(planted("new.csv", seed=1))
    assert "training rows" not in cli("score", model, "new.csv").out
    pd.concat([pd.read_csv("a.csv")[:150], new]).iloc[::-1, ::-1].to_csv("mixed.csv", index=False)
    assert "20% of these are the model's training rows" in cli("score", model, "mixed.csv", "--format", "csv").err


def test_an_estimators_model_knows_its_training_rows_too(cli):
    X = pd.read_csv(planted("a.csv"), index_col="id")
    wekatune.WekaTuneClassifier("J48", folds=2).fit(X.drop(columns="left"), X.left).save("a.model")
    assert "Give it rows that it has not seen" in cli("explain", "a.model", "a.csv").err


def test_training_rows_are_told_in_a_large_table_and_not_by_chance_in_a_coarse_one():
    large = invented(60_000)
    assert TrainingRows.of(large).share_in(large.take(np.arange(500))) == 1
    assert TrainingRows.of(large).share_in(invented(5000, seed=1)) == 0
    coarse, other = (each.with_values(each.values.round()) for each in (invented(300), invented(300, seed=1)))
    assert TrainingRows.of(coarse).share_in(other) == 0
    assert TrainingRows.of(coarse).share_in(coarse) == 1
