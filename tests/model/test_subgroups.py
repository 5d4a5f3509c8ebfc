"""Subgroups and rules, on data whose truth is known."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekatune
from benchmarks.subgroups import PLANTED, table
from tests.support import records
from wekatune.data.reading import read_table
from wekatune.data.splits import Source, load
from wekatune.experiment.archive import load_runs
from wekatune.metrics.predictions import Predictions
from wekatune.model.subgroups import ScoredRows, weakest_subgroup

SCHEMA = load(Source("a", table(0))).schema


def named(frame, offset=0.0, groups=None):
    """What is named for the model that knows the rule of `table`."""
    rows = SCHEMA.encode(read_table(frame))
    chance = 1 / (1 + np.exp(offset - 3 * frame.score.to_numpy()))
    predictions = Predictions.of(np.column_stack([1 - chance, chance]), rows.classes, rows.weights, 1)
    return weakest_subgroup(ScoredRows(replace(rows, groups=groups), predictions, SCHEMA), {})


@pytest.mark.parametrize("offset", [0, 3], ids=["even classes", "a rare class"])
def test_without_a_weak_subgroup_hardly_any_table_gets_one(offset):
    assert sum(named(table(seed, 1000, offset=offset), offset) is not None for seed in range(100)) <= 10


def test_rows_that_repeat_a_case_count_once():
    repeated = np.repeat(np.arange(200), 8)
    assert sum(named(table(seed, 200).iloc[repeated], groups=repeated) is not None for seed in range(30)) <= 3


@pytest.mark.parametrize(("column", "weak"), PLANTED.items())
def test_a_planted_one_is_named(weak, column):
    assert [named(table(seed, weak=weak)).column for seed in range(10)] == [column] * 10


def test_the_page_names_it_unasked_even_in_a_column_that_the_model_does_not_use(cli):
    table(0, 3000, weak="senior == 1").to_csv("a.csv", index=False)
    printed = cli("tune", "a.csv", "--learner", "NaiveBayes", "--ignore", "senior").out
    first_screen = Path("reports/latest/report.md").read_text().split("\n## ")[0]
    for text in (first_screen, " ".join(printed.split())):
        assert re.search(r"wrong more often where senior is 1: for [45]\d% .* against 1\d%", text)


def test_scores_by_a_column_are_those_of_its_rows(cli):
    frame = table(1, 600, weak="senior == 1")
    frame.to_csv("a.csv", index=False)
    new = table(2, 500, weak="senior == 1").assign(shop=["north", "=south", "", "007"] * 125)
    new.loc[:9, "plan"] = "unseen"
    new.loc[20:24, "left"] = None
    new.to_csv("new.csv", index=False)
    tuned = wekatune.tune("a.csv", learner="NaiveBayes", by="Plan", out=".")
    held_out = tuned.predictions().assign(plan=lambda rows: frame.plan[rows.row - 1].to_numpy())
    expected = (held_out.actual != held_out.predicted).groupby(held_out.plan).mean()
    assert tuned.by.set_index("value").error.to_dict() == pytest.approx(expected.to_dict())
    assert "Scores by plan on a" in Path("report.md").read_text()

    predicted = pd.Series([row["predicted"] for row in records(cli("predict", "models/a.model", "new.csv").out)])
    wrong = (predicted != new.left)[new.left.notna()]
    for column in ("plan", "senior", "shop"):
        printed = cli("score", "models/a.model", "new.csv", "--by", column, "--format", "csv").out
        assert printed.startswith("value,rows,wrong,error,error_low,error_high,")
        values = new[column].astype(str).replace({"": "(missing)", "=south": "'=south"})
        found = {row["value"]: (int(row["rows"]), int(row["wrong"])) for row in records(printed)}
        assert found == {value: (len(rows), rows.sum()) for value, rows in wrong.groupby(values)}
        assert all(
            float(row["error_low"]) <= float(row["error"]) <= float(row["error_high"]) for row in records(printed)
        )
    by_age = records(cli("score", "models/a.model", "new.csv", "--by", "age", "--format", "csv").out)
    low = int(re.fullmatch(r"under (\d+)", by_age[0]["value"])[1])
    assert (len(by_age), int(by_age[0]["rows"])) == (5, (new.age < low)[new.left.notna()].sum())
    new.assign(
        paid=[f"${1000 + 7 * row:,}" for row in range(500)], day=pd.date_range("2020-01-13", periods=500)
    ).to_csv("new.csv", index=False)
    for column, form in (("paid", r"under \$1\d00"), ("day", r"before 2020-\d\d-\d\d")):
        ranges = records(cli("score", "models/a.model", "new.csv", "--by", column, "--format", "csv").out)
        assert (len(ranges), bool(re.fullmatch(form, ranges[0]["value"]))) == (5, True)
    assert "Did you mean shop" in cli("score", "models/a.model", "new.csv", "--by", "shops", code=2).err


def test_rules_are_in_the_users_units_and_count_the_held_out_rows(tmp_path):
    random = np.random.default_rng(0)
    calls, bill = random.integers(9, size=1500), random.integers(10, 200, 1500)
    plan = random.choice(["basic", "plus", "pro", "trial"], 1500)
    chance = np.select([calls >= 4, (plan == "basic") & (bill >= 100)], [0.85, 0.6], 0.05)
    frame = pd.DataFrame({"calls": calls, "bill": [f"${each}" for each in bill], "plan": plan})
    frame["left"] = np.where(random.random(1500) < chance, "yes", "no")
    held_out = wekatune.tune(frame, learner="J48", positive="yes", out=tmp_path).predictions()
    found = load_runs(tmp_path)[0].results[0].analysis.rules

    first, second, *_ = found.rules
    many_calls = held_out[calls[held_out.row - 1] >= 4]
    assert (first.conditions, first.rows) == (["calls is 4 or more"], len(many_calls))
    assert first.rate.value == pytest.approx((many_calls.actual == "yes").mean())
    assert re.fullmatch(
        r'bill is \$(9\d|10\d) or more, calls is under 4, plan is "basic"', ", ".join(sorted(second.conditions))
    )
    assert sum(rule.rows for rule in found.rules) == len(held_out)
    assert 0.9 < found.agreement <= 1
    assert re.search(
        r'calls is 4 or more, the chance of "yes" is about 8\d%, against 1\d%', (tmp_path / "report.md").read_text()
    )


def test_noise_gets_no_rules(tmp_path):
    noise = table(0, 600, weak="age > 0")
    wekatune.tune(noise, learner="J48", out=tmp_path)
    assert load_runs(tmp_path)[0].results[0].analysis.rules is None
