import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekatune
from tests.support import FAULTS, ROOT, invented, planted, records, weka_predictions, weka_probabilities
from wekatune.data.arff_output import write_arff
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import METRICS, brier, find_metric
from wekatune.model.calibration import fit_calibration
from wekatune.model.decision import DecisionRule, fit_decision
from wekatune.options.groups import DecisionOptions

MODELS = Path("reports/latest/models")
BOOSTED = ["--learner", "AdaBoostM1 -Q -W J48", "--grid", "I=5,10", "--folds", "4"]
RARE = [FAULTS / "decisions/rare.csv", "--cost-matrix", "0 50; 1 0"]


def said(done):
    return " ".join(done.out.split())


def honest(classes, rows=4000):
    random = np.random.default_rng(0)
    probabilities = random.dirichlet(np.arange(1, classes + 1), rows)
    actual = (probabilities.cumsum(axis=1) < random.random((rows, 1))).sum(axis=1)
    return Predictions(probabilities, actual, np.ones(rows), positive=0 if classes == 2 else None)


def overconfident(predictions):
    sharp = predictions.probabilities**12
    return Predictions(sharp / sharp.sum(axis=1, keepdims=True), predictions.actual, predictions.weights, positive=0)


@pytest.mark.parametrize("classes", [2, 5])
def test_calibration_recovers_the_true_probabilities(classes):
    truth = honest(classes)
    boasting = overconfident(truth)
    assert brier(boasting) > 1.15 * brier(truth)
    assert np.abs(fit_calibration(boasting).apply(boasting.probabilities) - truth.probabilities).mean() < 0.02


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("threshold", [0, 1e-9, 0.25, 0.5, 1])
def test_a_threshold_picks_the_rows_that_reach_it(classes, threshold):
    on_the_line = [[threshold, 1 - threshold, *[0] * (classes - 2)]]
    probabilities = np.vstack([honest(classes, 300).probabilities, on_the_line, np.eye(classes)])
    expected = np.where(probabilities[:, 0] >= threshold, 0, 1 + probabilities[:, 1:].argmax(axis=1))
    assert DecisionRule.at_threshold(threshold, 0, classes).labels(probabilities).tolist() == expected.tolist()


def test_costs_go_by_expectation_unless_the_probabilities_prove_misleading():
    costs = [[0, 9], [1, 0]]
    truth, metric = honest(2), find_metric("", costs)
    best = DecisionRule("least cost", costs).labels(truth.probabilities)
    assert fit_decision(truth, DecisionOptions(calibrate=True, threshold="auto"), metric, costs).rule == DecisionRule(
        "least cost", costs
    )
    for seen in (truth, overconfident(truth)):
        decision = fit_decision(seen, DecisionOptions(threshold="auto"), metric, costs)
        assert (decision.with_labels(seen).predicted == best).mean() > 0.99


def test_without_a_positive_class_auto_favours_the_rare_ones():
    seen, metric = honest(4), METRICS["balanced-error"]
    decision = fit_decision(seen, DecisionOptions(threshold="auto"), metric, None)
    assert metric.score(decision.with_labels(seen)) < metric.score(seen) - 0.02


@pytest.mark.parametrize(
    ("classes", "flags"),
    [
        (2, ["--threshold", "0.2"]),
        (2, ["--threshold", "auto", "--metric", "f1", "--method", "auto"]),
        (3, ["--threshold", "0.2", "--positive", "b"]),
        (3, ["--threshold", "auto", "--cost-matrix", "0 1 1; 9 0 9; 1 1 0"]),
    ],
)
def test_plain_weka_gives_the_same_labels_and_probabilities(cli, classes, flags):
    write_arff(Path("a.arff"), invented(120, classes=classes), "a")
    write_arff(Path("new.arff"), invented(90, seed=1, classes=classes), "a")
    cli("tune", "a.arff", *(["--folds", "2"] if "--method" in flags else BOOSTED), "--calibrate", *flags)
    ours = pd.DataFrame(records(cli("predict", MODELS / "a.model", "new.arff", "--probabilities").out))
    labels, probabilities = ours.pop("predicted").tolist(), ours.to_numpy(float)
    meta = "weka.classifiers.meta"
    assert labels == weka_predictions(f"{meta}.CostSensitiveClassifier", MODELS / "a.model", "new.arff")
    theirs = weka_probabilities(f"{meta}.Stacking", MODELS / "a.probabilities.model", "new.arff")
    np.testing.assert_allclose(probabilities, theirs, atol=1e-12)
    assert "--method" in flags or labels != ["abc"[at] for at in probabilities.argmax(axis=1)]


def test_held_out_rows_touch_neither_the_calibration_nor_the_threshold(tmp_path):
    train, test = (pd.read_csv(planted(tmp_path / "a.csv", 200, seed)) for seed in (0, 1))
    options = {"learner": "NaiveBayes", "calibrate": True, "threshold": "auto", "metric": "f1"}
    first, second = (
        wekatune.tune(train, test=each, **options) for each in (test, test.assign(left=test.left[::-1].to_numpy()))
    )
    answers = first.predict(test, probabilities=True)
    pd.testing.assert_frame_equal(answers, second.predict(test, probabilities=True))
    scored = first.predictions()  # and what was scored is what the model file gives
    assert scored.predicted.tolist() == answers.predicted.tolist()
    np.testing.assert_allclose(scored.probability_yes, answers.probability_yes, atol=1e-12)
    assert scored.id.tolist() == test.id.tolist()


def test_poor_probabilities_are_warned_of_until_they_are_calibrated(cli):
    noise = pd.read_csv(planted("a.csv", 300)).drop(columns=["strong", "weak"])
    noise.to_csv("a.csv", index=False)
    for flags, warned in (([], True), (["--calibrate"], False)):
        assert ("--calibrate mends" in cli("tune", "a.csv", "--learner", "IBk", *flags).err) is warned
        assert ("--calibrate mends" in cli("predict", MODELS / "a.model", "a.csv", "--probabilities").err) is warned


def test_rare_frauds_cost_less_than_under_either_constant_answer(cli):
    method = "--method", ROOT / "benchmarks/weka-only.toml"
    plain = said(cli("tune", *RARE, *method))
    promised = re.search(
        r"mean cost is .* answering \"fraud\" 0\.977.* auto would take the mean cost from \S+ to (\S+)\.", plain
    )
    cost = re.search(r"model's mean cost is (\d\.\d+)", said(cli("tune", *RARE, *method, "--threshold", "auto")))[1]
    assert promised[1] == cost
    assert float(cost) < 0.977


def test_with_no_flag_a_rare_class_costs_less_on_new_rows_than_under_either_constant_answer(cli):
    cli("tune", FAULTS / "estimates/rare.csv", "--cost-matrix", "0 1; 30 0")
    new = FAULTS / "estimates/rare-new.csv"
    [row] = records(cli("score", MODELS / "rare.model", new, "--format", "csv").out)
    share = (pd.read_csv(new).y == "yes").mean()
    assert float(row["cost"]) < 0.85 * min(30 * share, 1 - share)


def test_with_two_classes_calibration_keeps_the_order_of_the_rows(cli):
    def chances(*flags):
        cli("tune", FAULTS / "estimates/rare.csv", "--folds", "5", "--grid", "P=100", "--grid", "I=30", *flags)
        done = cli("predict", MODELS / "rare.model", FAULTS / "estimates/rare-new.csv", "--probabilities")
        return pd.Series([float(row["probability_yes"]) for row in records(done.out)])

    assert chances("--calibrate").corr(chances(), method="spearman") > 0.99999


@pytest.mark.parametrize("informative", [True, False])
def test_no_calibration_makes_two_probabilities_equal(informative):
    rare = np.concatenate([[0], np.logspace(-200, -1, 200), np.linspace(0.2, 1, 199)])
    actual = np.random.default_rng(0).random(400) < (rare if informative else 1 - rare)
    seen = Predictions(np.column_stack([1 - rare, rare]), actual.astype(int), np.ones(400))
    assert (np.diff(fit_calibration(seen).apply(seen.probabilities)[:, 1]) > 0).all()


def test_a_rare_class_gets_the_advice_of_a_threshold(cli):
    table = pd.read_csv(planted("a.csv", 900))
    table.drop(table.index[table.left == "yes"][::2]).to_csv("a.csv", index=False)
    done = cli("tune", "a.csv", "--learner", "NaiveBayes")
    before, after = re.search(
        r"--threshold auto would take the balanced error from (\S+)% to (\S+)%", said(done)
    ).groups()
    assert float(after) < float(before)
    assert len((done.out + done.err).splitlines()) < 25
    assert "java" not in done.out + done.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--threshold", "20"], "Give a probability from 0 to 1"),
        (["--threshold", "0.2"], "Name it with --positive"),
        (["--positive", "aa"], "--positive names no class: aa. Did you mean a?"),
    ],
)
def test_refusals(cli, flags, message):
    write_arff(Path("a.arff"), invented(), "a")
    assert message in cli("tune", "a.arff", "--learner", "J48", *flags, code=2).err
