"""The check whether random folds flatter."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekatune
from benchmarks import known_truth
from tests.support import FAULTS, planted, records, run
from wekatune.backends.native.backend import NativeBackend
from wekatune.data.splits import Source, load
from wekatune.experiment.dependence import find_dependence
from wekatune.options.groups import Roles

ESTIMATES = FAULTS / "estimates"
NEIGHBOUR = ["--learner", "IBk", "--folds", "2"]


def found(table, **roles):
    """The kind, the column, and whether that is hidden from the models."""
    split = load(Source("table", table, roles=Roles(**roles)))
    finding, _ = run(lambda runner: find_dependence(runner, split))
    return finding and (finding.dependence.kind, finding.dependence.column, finding.hides_column)


@pytest.mark.parametrize(
    ("name", "group", "time"),
    [("accounts", "account", ""), ("repeating-file-names", "Recording", ""), ("dated", "", "order_date")],
)
def test_coin_flips_score_as_coin_flips_with_no_flag(cli, name, group, time):
    done = cli("tune", ESTIMATES / f"{name}.csv", "--folds", "2", "--format", "csv")
    [row] = records(done.out)
    assert (row["group"], row["time"]) == (group, time)
    assert float(row["tuned_error"]) == pytest.approx(0.5, abs=0.15)
    assert "--ignore" not in done.err
    page = Path("reports/latest/report.md").read_text()
    assert "so the model was tried on" in page.partition("\n## ")[0]
    flattering = re.search(r"gets ([\d.]+)% wrong on random folds", page)[1]
    assert float(flattering) < 5


@pytest.mark.parametrize(("name", "flag"), [("accounts", "--group account"), ("dated", "--time order_date")])
def test_it_goes_on_as_if_the_flag_had_been_given_and_independent_turns_it_off(cli, name, flag):
    command = "tune", ESTIMATES / f"{name}.csv", *NEIGHBOUR, "--format", "csv"
    checked = cli(*command)
    assert flag in checked.err
    assert checked.out == cli(*command, *flag.split()).out
    [row] = records(cli(*command, "--independent").out)
    assert (row["group"], row["time"]) == ("", "")
    assert float(row["tuned_error"]) < 0.3


@pytest.mark.parametrize("name", ["date-as-group", "surnames", "spaced-id", "time", "churn", "noise"])
def test_rows_that_only_share_a_value_are_left_alone(name):
    assert found(ESTIMATES / f"{name}.csv") is None


@pytest.mark.parametrize("flags", [[], ["--time", "Dt_Customer"], ["--ignore", "Dt_Customer"]])
def test_no_word_of_groups_for_a_date_that_repeats(cli, flags):
    assert "--group" not in cli("tune", ESTIMATES / "date-as-group.csv", *NEIGHBOUR, *flags).err


def test_names_play_no_part_and_ignored_columns_count():
    accounts = pd.read_csv(ESTIMATES / "accounts.csv")
    assert found(accounts.rename(columns={"account": "x"})) == ("group", "x", True)
    assert found(accounts, ignore=["account"]) == ("group", "account", False)
    dated = pd.read_csv(ESTIMATES / "dated.csv").assign(amount=lambda table: 0.37 * table.index + 9)
    assert found(dated, ignore=["order_date"]) == ("time", "order_date", False)
    assert found(dated.assign(order_date=dated.order_date.mask(dated.index % 50 == 7)))[0] == "time"


@pytest.mark.parametrize("as_label", [str, int])
@pytest.mark.parametrize("branches", [8, 25, 50])
def test_a_branch_that_matters_stays_a_feature(branches, as_label):
    random = np.random.default_rng(0)
    branch = random.integers(branches, size=1000)
    left = random.normal(0, 3, branches)[branch] + random.logistic(size=1000) > 0
    labels = [f"B{each}" for each in branch] if as_label is str else branch
    assert found(pd.DataFrame({"branch": labels, "x": random.normal(size=1000), "left": left})) is None


def test_a_year_of_monthly_rows_with_one_class_is_a_group_and_blank_identifiers_are_warned_of(cli):
    random = np.random.default_rng(0)
    customer = np.repeat(np.arange(40), 12)
    table = pd.DataFrame({"who": [f"C{each}" for each in customer], "x": random.normal(size=480), "left": customer % 2})
    assert found(table) == ("group", "who", True)
    table.assign(who=table.who.mask(table.index % 16 == 0)).to_csv("a.csv", index=False)
    said = cli("tune", "a.csv", *NEIGHBOUR).err
    assert "the model does not use that column" in said
    assert "who is empty in 30 rows" in said


def test_dates_of_birth_are_no_time():
    random = np.random.default_rng(0)
    born = pd.Timestamp("1940-01-01") + pd.to_timedelta(random.integers(23_000, size=400), "D")
    table = pd.DataFrame({"born": born, "x": random.normal(size=400), "claims": born > "1992-01-01"})
    assert found(table) is None
    assert found(table.sort_values("born"))[0] == "time"


@pytest.mark.parametrize("seed", range(4))
def test_customers_are_the_cause_and_not_their_branch(seed):
    assert found(known_truth.repeated_units(np.random.default_rng(seed)).table) == ("group", "customer", True)


def test_a_measurement_that_groups_the_rows_is_kept_if_it_tells_the_class():
    random = np.random.default_rng(0)
    income, height = random.normal(size=(2, 300)).round(4)
    customers = pd.DataFrame({"income": income, "height": height, "left": 3 * income + random.logistic(size=300) > 0})
    visits = pd.concat([customers] * 4, ignore_index=True)
    visits.insert(2, "spent", random.normal(size=1200))
    assert found(visits) == ("group", "income", False)


def test_groups_are_found_in_a_table_too_large_to_check_whole():
    random = np.random.default_rng(0)
    customer = random.permutation(np.repeat(np.arange(10_000), 2))
    left = (random.random(10_000) < 0.5)[customer]
    table = pd.DataFrame({"who": [f"C{each}" for each in customer], "x": random.normal(size=20_000), "left": left})
    assert found(table) == ("group", "who", True)


def test_twins_stay_together_unless_chance_explains_them(cli):
    table = pd.read_csv(ESTIMATES / "noise.csv")
    pd.concat([table] * 3).to_csv("twins.csv", index=False)
    done = cli("tune", "twins.csv", *NEIGHBOUR, "--format", "csv")
    assert "exact twin" in done.err
    assert float(records(done.out)[0]["tuned_error"]) > 0.35
    assert found(pd.concat([table[["cat", "y"]].assign(high=table.x0.round())] * 3)[["cat", "high", "y"]]) is None


def test_it_works_without_lightgbm(monkeypatch):
    monkeypatch.setattr(NativeBackend, "load_failure", lambda self: "no OpenMP")
    assert found(ESTIMATES / "groups.csv") == ("group", "patient", True)


@pytest.mark.parametrize("command", ["compare --repeats 1", "tune b.csv", "tune --engine stock --grid K=1,2"])
def test_elsewhere_the_folds_stay_wekas_and_the_advice_runs_as_printed(cli, command):
    pd.read_csv(ESTIMATES / "groups.csv").rename(columns={"patient": "Member's ID"}).to_csv("a.csv", index=False)
    planted("b.csv", 60)
    done = cli(*command.split(), "a.csv", *NEIGHBOUR)
    advice = re.search(r"warning: a: the scores are too good.* Add (--group .*)\.\n", done.err)[1]
    page = Path("reports/latest/report.md").read_text()
    assert re.search("(## Warnings|What to beware of)[^#]*he scores are too good", page)
    assert "allowing for the groups" in " ".join(cli("tune", "a.csv", *NEIGHBOUR, *shlex.split(advice)).out.split())
    assert "too good" not in cli(*command.split(), "a.csv", *NEIGHBOUR, "--independent").err


def test_python_gets_the_advice_as_a_keyword(caplog):
    table = pd.read_csv(ESTIMATES / "groups.csv").rename(columns={"patient": "Member ID"})
    wekatune.compare(table, learner="IBk", folds=2, repeats=1)
    assert "Add group='Member ID'." in caplog.text
