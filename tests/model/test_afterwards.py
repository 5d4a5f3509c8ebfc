"""What can be asked of a saved model: explain, reasons, score and load."""

import json
import pickle
import re
import shlex
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekatune
from tests.support import FAULTS, ROOT, planted, records
from wekatune.backends.weka import serialization
from wekatune.model.explanation import Explanation
from wekatune.model.importance import Importance
from wekatune.report.model.verdict import relies_on

MODEL = Path("reports/latest/models/a.model")


@pytest.fixture
def tuned(cli):
    planted("new.csv", seed=1)
    return cli("tune", planted("a.csv"), "--learner", "Logistic", "--metric", "auc")


def test_importance_finds_the_planted_columns_and_gives_noise_about_nothing(cli, tuned):
    found = {row["column"]: row for row in json.loads(cli("explain", MODEL, "new.csv", "--format", "json").out)}
    assert list(found) == ["strong", "weak", "noise"]
    assert found["strong"]["importance"] > 0.3
    assert found["weak"]["importance"] > 2 * found["weak"]["sd"] > 0
    assert abs(found["noise"]["importance"]) < 0.005
    assert "It relies most on strong" in " ".join(tuned.out.split())


def test_the_effect_of_a_column_follows_the_planted_one(cli, tuned):
    table = cli("explain", MODEL, "new.csv").out.partition("had this strong")[2].partition("had this")[0]
    shares = [float(line.split()[-1][:-1]) for line in table.splitlines() if line.endswith("%")]
    assert shares == sorted(shares)
    assert shares[0] < 1 < 60 < shares[-1]


def test_reasons_name_the_planted_column_first(cli, tuned):
    rows = records(cli("predict", MODEL, "new.csv", "--reasons").out)
    first = Counter(row["reasons"].partition("=")[0] for row in rows if row["predicted"] == "yes")
    assert list(first) == ["strong"]


def test_a_column_that_gives_the_class_away_is_warned_of(cli, tuned):
    assert "gives the class away" not in tuned.err
    done = cli("tune", FAULTS / "decisions/leaky-column.csv", "--learner", "J48")
    assert "cancel_reason alone all but gives the class away" in done.err
    assert "beware of**\n\n- cancel_reason alone" in Path("reports/latest/report.md").read_text()


def test_score_equals_the_test_score_of_tune_and_names_what_drifted(cli):
    flags = "--learner", "J48", "--calibrate", "--threshold", "0.3", "--metric", "f1", "--format", "json"
    [fitted] = json.loads(cli("tune", planted("a.csv"), "--test", planted("new.csv", seed=1), *flags).out)
    [scored] = json.loads(cli("score", MODEL, "new.csv", "--format", "json").out)
    assert (scored["wrong"], scored["f1"], scored["drifted"]) == (fitted["tuned_wrong"], fitted["test_score"], "")
    assert "drifted since training: noise." in cli("score", MODEL, planted("later.csv", seed=2, shift=1)).err


@pytest.mark.parametrize("command", ["score", "explain"])
def test_rows_without_their_class_are_refused(cli, tuned, command):
    pd.read_csv("new.csv").drop(columns="left").to_csv("new.csv", index=False)
    assert "Add the true classes, or use `wekatune predict`" in cli(command, MODEL, "new.csv", code=2).err


def test_evaluate_on_one_file_points_to_score(cli, tuned):
    assert "wekatune score MODEL FILE" in cli("evaluate", "new.csv").err


def test_a_loaded_model_answers_as_predict_does(cli):
    cli("tune", planted("a.csv"), "--learner", "J48", "--calibrate", "--threshold", "0.2")
    expected = pd.DataFrame(records(cli("predict", MODEL, "a.csv", "--probabilities").out))
    loaded, rows = pickle.loads(pickle.dumps(wekatune.load(MODEL))), pd.read_csv("a.csv")
    assert loaded.predict(rows).tolist() == expected.predicted.tolist()
    np.testing.assert_allclose(loaded.predict_proba(rows), expected.filter(like="probability").astype(float))
    assert (loaded.threshold, loaded.positive, loaded.calibrate) == (0.2, "yes", True)
    assert loaded.feature_names_in_[loaded.feature_importances_.argmax()] == "strong"


def test_a_version_1_model_loads_and_is_scored(cli):
    folder = ROOT / "tests/formats/v1"
    rows, expected = pd.read_csv(folder / "customers.csv"), pd.read_csv(folder / "expected-predict.csv")
    assert wekatune.load(folder / "models/customers.model").predict(rows).tolist() == expected.predicted.tolist()
    assert "drift cannot be told" in cli("score", folder / "models/customers.model", folder / "customers.csv").out


def test_the_estimator_decides_explains_and_keeps_its_model_loaded(tmp_path, monkeypatch):
    X = pd.read_csv(planted(tmp_path / "a.csv"), index_col="id")
    y = X.pop("left")
    fitted = wekatune.WekaTuneClassifier("J48", {"M": [5, 20]}, metric="f1", calibrate=True, threshold=0.2).fit(X, y)
    assert (fitted.predict(X) == "yes").tolist() == (fitted.predict_proba(X)[:, 1] >= 0.2).tolist()
    assert fitted.best_score_ == max(fitted.cv_results_["mean_test_score"])
    assert fitted.feature_importances_.argmax() == 0
    monkeypatch.setattr(serialization, "load", None)
    assert len(fitted.predict(X)) == len(X)


def test_a_model_of_one_answer_and_a_scarce_class_are_warned_of(cli):
    frame = pd.read_csv(planted("a.csv"))
    frame.iloc[0, -1] = "odd"
    frame.to_csv("a.csv", index=False)
    done = cli("tune", "a.csv", "--learner", "ZeroR")
    assert 'answers "no" for every test row' in done.err
    assert "too few rows to learn or to score the class odd" in done.err
    assert "from the store" not in done.err


def test_score_leads_with_the_models_own_metric_and_load_knows_its_score(cli):
    flags = "--learner", "Logistic", "--cost-matrix", "0 1; 50 0", "--threshold", "auto", "--format", "json"
    [fitted] = json.loads(cli("tune", planted("a.csv"), *flags).out)
    opening = " ".join(cli("score", MODEL, planted("new.csv", seed=1)).out.split())
    assert opening.startswith("The model was tuned for its mean cost")
    assert 'Always answering "yes" would score' in opening
    assert wekatune.load(MODEL).best_score_ == -fitted["cv_score"]


def test_a_model_that_a_constant_answer_beats_is_warned_of(cli, tuned):
    assert "scores worse" not in tuned.err
    done = cli("tune", "a.csv", "--learner", "IBk", "--ignore", "strong")
    assert 'scores worse than always answering "no". Try --method auto.' in done.err
    done = cli("tune", "a.csv", "--learner", "Logistic", "--cost-matrix", "0 1; 50 0")
    assert 'scores worse than always answering "yes"' in done.err


def test_any_metric_comes_with_the_errors_interval_and_the_rivals(tuned):
    said = " ".join(tuned.out.split())
    assert re.search(r"AUC is 0\.\d+.* wrong \(95% interval .* the baseline LB gets .* and Naive Bayes", said)


@pytest.mark.parametrize(
    ("importances", "named"),
    [
        ({"a": (0.3, True), "b": (0.05, True), "c": (0.002, True)}, "It relies most on a, b."),
        ({"a": (0.3, True), "b": (0.05, False), "c": (0.04, True)}, "It relies most on a, c."),
        ({"a": (0.02, False), "b": (0, True)}, "No single column clearly matters to it."),
    ],
)
def test_no_column_is_named_that_is_slight_or_doubtful(importances, named):
    ranked = [Importance(column, mean, 0.01, is_clear) for column, (mean, is_clear) in importances.items()]
    assert relies_on(Explanation("error", 100, 5, ranked, [])) == named


def test_probabilities_come_with_the_rule_that_labels_them(cli):
    cli("tune", planted("a.csv"), "--learner", "Logistic", "--threshold", "0.2")
    assert "yes where the probability of that is at least 0.2" in cli("predict", MODEL, "a.csv", "--probabilities").err


def test_the_pages_command_runs_where_names_start_with_a_dash(cli):
    cli("tune", "--learner", "Logistic", "--out=-run", "--", planted("-a.csv"))
    [command] = re.findall(r"wekatune (predict .*--top.*)", Path("-run/report.md").read_text())
    cli(*shlex.split(command))
    assert "yes" in pd.read_excel("list.xlsx", engine="openpyxl")["predicted"].tolist()
