import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support import (
    PROGRAM,
    SMALL_GRID,
    customers,
    invented,
    plain_weka,
    records,
    shipped,
    split,
    weka_cross_validation,
    with_values,
)
from wekatune.core.learner import PARAMETER_SELECTION
from wekatune.data.arff_output import write_arff

OUT = Path("reports/latest")
CONTRACT = (
    "dataset,train_rows,test_rows,features,nb_wrong,baseline_wrong,tuned_wrong,baseline_ratio,tuned_ratio,cv_error"
)


def write_split(name, train, test):
    write_arff(Path(f"suite/{name}_train.arff"), train, name)
    write_arff(Path(f"suite/{name}_test.arff"), test, name)


def test_csv_is_one_header_and_one_row_a_dataset(cli):
    done = cli("tune", shipped("labor"), shipped("vote"), *SMALL_GRID, "--format", "csv", "--quiet")
    header, *rows = done.out.splitlines()
    assert header.startswith(CONTRACT)
    assert header.endswith(",P,I,method,group,time")
    assert [row.split(",")[:6] for row in rows] == [
        ["labor", "38", "19", "16", "1", "5"],
        ["vote", "291", "144", "16", "12", "2"],
    ]
    assert done.err == ""
    record = json.loads((OUT / "runs/l5-custom.tune.json").read_text())
    assert record["results"][0]["checksums"][0] == split("labor").train.digest
    assert record["provenance"]["weka"].startswith("3.9")


def test_one_file_gets_an_honest_estimate_and_a_model_on_all_rows(cli, tmp_path):
    done = cli("tune", customers(tmp_path / "a.csv"), *SMALL_GRID)
    text = " ".join(done.out.split())
    assert re.search(r"of the 15 held-out rows of a wrong \(95% interval", text)
    assert all(part in text for part in ("Confusion matrix", "precision", "refitted on all 45 rows"))
    assert done.err.endswith("report.html\n")


def test_nested_folds_equal_wekas_cross_validation_of_its_own_search(cli):
    write_arff(Path("a.arff"), invented(), "a")
    [row] = records(cli("tune", "a.arff", *SMALL_GRID, "--outer-folds", "4", "--format", "csv").out)
    search = 'CVParameterSelection -X 3 -P "P 50 100 2" -P "I 2 4 2" -W AdaBoostM1 -- -Q -W J48'
    assert float(row["tuned_wrong"]) == weka_cross_validation(search, invented(), folds=4).incorrect()
    assert "corrected resampled t-test" in cli("tune", "a.arff", *SMALL_GRID, "--outer-folds", "4").out


def test_test_labels_change_the_score_and_nothing_else(cli):
    test = invented(seed=1)
    write_split("true", invented(), test)
    write_split("false", invented(), with_values(test, (slice(None), 3), (test.classes + 1) % 3))
    write_split("blank", invented(), with_values(test, (slice(None), 3), np.nan))
    table = {row["dataset"]: row for row in records(cli("evaluate", "suite", *SMALL_GRID, "--format", "csv").out)}
    assert table["blank"]["tuned_wrong"] == ""
    assert int(table["false"]["tuned_wrong"]) > int(table["true"]["tuned_wrong"])
    predictions = [pd.read_csv(OUT / f"predictions/{name}.csv").predicted.tolist() for name in table]
    assert predictions[0] == predictions[1] == predictions[2]


def test_undefined_ratios_skewed_parts_and_failures_are_each_reported(cli):
    write_split("easy", invented(noise=0.01), invented(seed=1, noise=0.01))
    write_split("fair", invented(), invented(seed=1))
    write_split("skewed", invented(), invented(120).take(np.arange(0, 120, 3)))
    Path("suite/broken.csv").write_text("x,c\n")
    done = cli("tune", "suite", *SMALL_GRID, code=2)
    assert "undefined" in done.out
    assert "1 dataset left out of the means" in done.out
    assert "broken failed" in done.out
    assert re.findall(r"differ sharply from the training part's in (.*?)\.", done.err) == ["skewed"]
    table = pd.read_csv(OUT / "tables/results-l5-custom-tune.csv")
    assert re.search(rf"mean +\S+ +{table.tuned_ratio.mean():.3f}", done.out)


def test_evaluate_applies_what_tune_recorded(cli):
    assert "l5, the default" in cli("evaluate", shipped("labor"), "--folds", "2", "--out", "empty").err
    assert "Run `wekatune tune`" in cli("evaluate", shipped("labor"), "--fixed", code=2).err
    cli("tune", shipped("labor"), shipped("vote"), shipped("glass"), "--learner", "IBk", "--grid", "K=1,5,25")
    done = cli("evaluate", shipped("ecoli"))
    assert "Applying IBk-tuned, which tune recorded" in done.err
    assert re.search(r"Table 3.*development +IBk tuned.*evaluation +IBk tuned", done.out, re.DOTALL)
    assert "wekatune data fetch" in " ".join(done.out.split())

    trials = pd.read_csv(OUT / "tables/trials-IBk-tuned-tune.csv")
    best = trials.groupby("dataset").cv_error.rank().groupby(trials.K).mean().idxmin()
    [row] = records(cli("evaluate", shipped("ecoli"), "--fixed", "--format", "csv").out)
    assert (row["K"], row["cv_error"]) == (str(best), "")


def test_baseline_budget_and_costs(cli):
    def row(*arguments):
        return records(cli("tune", shipped("diabetes"), "--learner", "IBk", "--format", "csv", *arguments).out)[0]

    assert row("--baseline", "NaiveBayes")["baseline_ratio"] == "1.0"
    row("--grid", "K=1:50:1", "--budget", "3")
    assert len(pd.read_csv(OUT / "tables/trials-IBk-tuned-tune.csv")) == 3
    assert row("--grid", "K=5,400", "--cost-matrix", "0 50; 1 0")["K"] == "400"  # never says positive
    assert row("--grid", "K=5,400", "--cost-matrix", "0 1; 50 0")["K"] == "5"


@pytest.mark.parametrize(("engine", "searches_by_weka"), [("stock", 1), ("staged", 0)])
def test_the_stock_engine_is_one_task_of_wekas_own_search(cli, performed, engine, searches_by_weka):
    cli("tune", shipped("labor"), *SMALL_GRID, "--engine", engine)
    assert sum(task.learner.name == PARAMETER_SELECTION for task in performed) == searches_by_weka
    assert any(task.stages for task in performed) == (engine == "staged")


def test_sweep_ranks_the_papers_options_and_shows_refusals(cli):
    rows = records(cli("sweep", shipped("labor"), "--format", "csv").out)
    assert {row["option"] for row in rows} == {"P", "I", "Q", "W", "base.C", "base.M", "base.N"}
    refused = {(row["option"], row["value"]): row["refusal"] for row in rows if row["refusal"]}
    assert "greater than 1" in refused["base.N", "1"]
    assert {option for option, _ in refused} == {"base.N"}
    effects = [float(row["effect"]) for row in rows if row["effect"]]
    assert effects == sorted(effects, reverse=True)
    [searched] = records(cli("tune", shipped("labor"), "--grid", "P=50", "--grid", "I=10", "--format", "csv").out)
    assert next(row["cv_error"] for row in rows if (row["option"], row["value"]) == ("P", "50")) == searched["cv_error"]


def test_an_option_without_effect_has_no_best_value(cli):
    printed = cli("sweep", shipped("labor"), "--learner", "J48", "--grid", "A=on,off").out
    assert re.search(r"1 +A +0\.00 +- +-", printed)


@pytest.mark.parametrize(
    ("flags", "seed"), [("", 42), ("--no-shuffle", None), ("--no-shuffle --shuffle", 42), ("--shuffle --seed 7", 7)]
)
def test_data_split_is_wekas_filters(cli, flags, seed):
    write_arff(Path("a.arff"), invented(50), "a")
    cli("data", "split", "a.arff", "--out", "suite", *flags.split())
    filters = "weka.filters.unsupervised.instance"
    shutil.copy("a.arff", "b.arff")
    if seed:
        plain_weka(f"{filters}.Randomize", "-S", seed, "-i", "a.arff", "-o", "b.arff")
    plain_weka(f"{filters}.RemovePercentage", "-P", 33, "-V", "-i", "b.arff", "-o", "weka.arff")
    ours, wekas = (pd.read_csv(name, comment="@", header=None) for name in ("suite/a_test.arff", "weka.arff"))
    pd.testing.assert_frame_equal(ours, wekas, atol=1e-6)
    assert records(cli("data", "show", "suite", "--format", "csv").out)[0]["test_rows"] == "17"
    assert "already exists" in cli("data", "split", "a.arff", "--out", "suite", code=2).err


def test_a_terminal_gets_a_bar_with_the_time_left(tmp_path):
    screen, terminal = pty.openpty()
    command = [*PROGRAM, "tune", shipped("vote"), "--method", "l5", "--out", tmp_path]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment) as process:
        shown = b""
        while b"report.html" not in shown and b"error" not in shown:
            shown += os.read(screen, 4096)
    assert process.returncode == 0
    assert b" s left" in shown
    assert b"ARPACK" not in shown


def test_on_the_studys_splits_the_terminal_has_the_papers_figures(cli):
    done = cli("tune", shipped("labor").parent, "--only", "labor,vote", "--method", "l5-printed").out
    assert re.search(r"labor .* = .* =\n", done[done.index("beside the paper's Table 1") :])
    assert re.search(r"development +L5 printed +0.9 +\d\.\d+ +only 2 of 24", done)
    assert Path("reports/latest/report.md").read_text().startswith("# The boosting study, replicated\n\nL5 printed")
    assert "the paper's Table" not in cli("tune", shipped("labor").parent, "--only", "labor", *SMALL_GRID).out
