"""What a person gets with no flag."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekatune
from tests.support import FAULTS, ROOT, customers, planted, records
from wekatune.data.splits import is_one_table
from wekatune.experiment.archive import load_runs
from wekatune.experiment.planning import plan_tuning
from wekatune.model.file import read_model
from wekatune.options.commands import TuneOptions
from wekatune.options.declaring import Options

OUT = Path("reports/latest")
QUICK = ["--method", "portable", "--folds", "3"]


def latest_result():
    return load_runs(OUT)[-1].results[0]


def test_one_table_gets_auto_and_probabilities_that_beat_the_constant(cli):
    done = cli("tune", FAULTS / "estimates/churn.csv", "--format", "csv")
    assert re.match(r"Method: auto.* --method l5\.\n", done.err)
    [row] = records(done.out)
    assert (row["method"], row["group"], row["time"], row["test_rows"]) == ("auto", "", "", "600")
    analysis = latest_result().analysis
    assert analysis.scores["brier"] < analysis.constant["brier"]
    assert analysis.scores["error"] < analysis.constant["error"] + 0.02
    assert "--calibrate" not in done.err


def test_a_suite_gets_l5(cli):
    Path("suite").mkdir()
    customers(Path("suite/a.csv"))
    done = cli("tune", "suite", "--folds", "2", "--format", "csv")
    assert re.match(r"Method: l5.* --method auto\.\n", done.err)
    assert records(done.out)[0]["method"] == "l5"


def test_what_counts_as_one_table(tmp_path):
    frame = pd.DataFrame({"a": [1]})
    assert all(map(is_one_table, [frame, [frame], "a.csv", [Path("a_train.arff")]]))
    assert not any(map(is_one_table, [tmp_path, [tmp_path], ["a.csv", "b.csv"], [frame, frame], []]))


@pytest.mark.parametrize("keywords", [{"grid": {"I": 5}}, {"budget": 2}, {"race": True}, {"engine": "compiled"}])
def test_an_option_of_a_grid_search_means_l5(keywords):
    assert plan_tuning(Options(TuneOptions, keywords), for_one_table=True).method.name.startswith("l5")


def test_the_estimator_is_auto_and_shows_its_threshold(tmp_path):
    X = pd.read_csv(planted(tmp_path / "a.csv", 200), index_col="id")
    y = X.pop("left")
    plain = wekatune.WekaTuneClassifier(folds=2).fit(X, y)
    assert "logistic" in plain.best_params_
    assert (plain.threshold_, plain.positive_class_) == (0.5, "yes")
    for keywords in ({"metric": "balanced-error"}, {"cost_matrix": [[0, 1], [9, 0]]}):
        fitted = wekatune.WekaTuneClassifier(method="portable", **keywords).fit(X, y)
        assert fitted.threshold_ < 0.4
        assert (fitted.predict(X) == "yes").tolist() == (fitted.predict_proba(X)[:, 1] >= fitted.threshold_).tolist()
    assert wekatune.WekaTuneClassifier("J48").fit(X, np.arange(200) % 3).threshold_ is None


@pytest.mark.parametrize("flags", [["--metric", "f1"], ["--cost-matrix", "0 1; 5 0"]])
def test_a_metric_or_costs_bring_their_rule_unless_the_learner_is_named(cli, flags):
    def rule(*method):
        done = cli("tune", planted("a.csv", 200), *method, *flags)
        return read_model(OUT / "models/a.model").metadata.decision.rule, done.out

    automatic, printed = rule(*QUICK)
    assert automatic is not None
    assert "--threshold" not in printed
    assert rule("--learner", "Logistic")[0] is None
    assert rule(*QUICK, "--threshold", "0.5")[0].threshold == 0.5


def test_an_automatic_blend_calibrates_only_where_that_helps(cli):
    def decision(learner, automatic="true"):
        Path("m.toml").write_text(f'automatic = {automatic}\n[[members]]\nname = "one"\nlearner = "{learner}"')
        cli("tune", planted("a.csv"), "--method", "m.toml", "--folds", "3")
        return latest_result().analysis.decision

    assert decision("IBk").calibration is not None
    assert decision("IBk", automatic="false").calibration is None
    assert decision("Logistic").calibration is None


def test_free_text_is_used_and_identifiers_are_not(cli):
    random = np.random.default_rng(0)
    likes = random.random(120) < 0.5
    filler = [" ".join(f"w{word}" for word in random.integers(60, size=5)) for _ in likes]
    reviews = [f"{words} {'great' if like else 'awful'}" for words, like in zip(filler, likes, strict=True)]
    rows = "".join(f"R{n},'{text}',{n % 7},{like}\n" for n, (text, like) in enumerate(zip(reviews, likes, strict=True)))
    header = "@relation a\n@attribute id string\n@attribute review string\n@attribute n real\n@attribute y {True,False}"
    Path("a.arff").write_text(f"{header}\n@data\n{rows}")
    Path("a.csv").write_text("id,review,n,y\n" + rows.replace("'", ""))
    for file in ("a.arff", "a.csv"):
        assert "the words in review are learnt from" in cli("tune", file, *QUICK).err
        result = latest_result()
        assert result.analysis.used == {"review": "text", "n": "numeric"}
        assert result.error(0) < 0.05

    cli("tune", "a.csv", "--learner", "J48")
    assert "review" in latest_result().analysis.left_out


@pytest.mark.parametrize(
    ("rows", "flags", "scored"),
    [
        (300, QUICK, 300),
        (1200, QUICK, 400),
        (300, [*QUICK, "--time-limit", "60s"], 100),
        (300, ["--learner", "J48"], 100),
    ],
)
def test_on_a_small_table_the_estimate_uses_every_row(cli, rows, flags, scored):
    done = cli("tune", planted("a.csv", rows), *flags)
    assert re.search(rf"of the {scored} [\w -]*rows of a wrong \(95% interval", " ".join(done.out.split()))
    assert len(pd.read_csv(OUT / "predictions/a.csv")) == scored


def test_a_compared_auto_is_calibrated_too(cli):
    for name in ("true", "false"):
        Path(f"{name}.toml").write_text(f'automatic = {name}\n[[members]]\nname = "one"\nlearner = "IBk"')
    contenders = "--method", "true.toml", "--method", "false.toml"
    done = cli(
        "compare",
        planted("a.csv"),
        *contenders,
        "--metric",
        "brier",
        "--folds",
        "2",
        "--repeats",
        "1",
        "--format",
        "json",
    )
    calibrated, plain = (row["mean"] for row in json.loads(done.out))
    assert calibrated < 0.9 * plain


def test_the_readme_begins_with_no_flag():
    _, _, first_example = (ROOT / "README.md").read_text().partition("```sh\n")
    assert first_example.startswith("wekatune tune examples/churn.csv\n")
