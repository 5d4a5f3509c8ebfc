"""An output folder keeps its users' files, and every run that was not simply repeated."""

import re
from pathlib import Path

import pytest

from tests.support import customers

TREE = ["--learner", "J48", "--folds", "2", "--out", "."]


@pytest.fixture(autouse=True)
def table(cli):
    customers(Path("a.csv"))


def contents(*patterns):
    return {path: path.read_bytes() for pattern in patterns for path in Path().glob(pattern) if path.is_file()}


def test_no_file_of_the_users_is_replaced(cli):
    cli("tune", "a.csv", *TREE, "--out", "elsewhere")
    ours = [path.relative_to("elsewhere") for path in contents("elsewhere/report.*", "elsewhere/[cmpt]*/*")]
    assert len(ours) > 15
    for path in ours:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    for _ in range(2):
        log = cli("tune", "a.csv", *TREE).err
        assert {path.read_text() for path in ours} == {"mine"}
        assert "report.md is yours, so it stays. The new one is report.wekatune.md" in log
    assert len(contents("report.*", "[cmpt]*/*")) == 2 * len(ours)
    assert "Model, refitted on all rows: models/a.wekatune.model" in log
    assert all(
        Path(link).read_bytes() != b"mine" for link in re.findall(r"\]\((.*)\)", Path("report.wekatune.md").read_text())
    )


def test_a_file_that_the_user_edited_or_gave_as_input_stays(cli):
    cli("tune", "a.csv", *TREE)
    Path("report.md").write_text(Path("report.md").read_text() + "My notes.")
    before = contents("report.md", "predictions/a.csv")
    cli("tune", "predictions/a.csv", *TREE, "--class", "actual")
    assert contents("report.md", "predictions/a.csv") == before


def discretised(package):
    return ["--learner", f"FilteredClassifier -F weka.filters.{package}.attribute.Discretize -W J48"]


@pytest.mark.parametrize(
    ("command", "first", "second", "titles"),
    [
        ("tune", ["--seed", "1"], ["--seed", "2"], ["J48 (seed 1)", "J48 (seed 2)"]),
        ("tune", ["--grid", "M=2,3"], ["--grid", "M=4,5"], ["J48 tuned (M=2,3)", "J48 tuned (M=4,5)"]),
        (
            "tune",
            ["--cost-matrix", "0 1; 5 0"],
            ["--cost-matrix", "0 5; 1 0"],
            ["(costs 0 1; 5 0)", "(costs 0 5; 1 0)"],
        ),
        ("tune", discretised("supervised"), discretised("unsupervised"), [" supervised.attr", " unsupervised.attr"]),
        ("tune", [], ["--ignore", "plan"], ["J48 (run J48)", "J48 (run J48-2)"]),
        ("tune", ["--grid", "M=2,3"], ["--grid", "M=2,3", "--engine", "stock"], ["J48 tuned (stock)"]),
        ("tune", ["--grid", "M=2,3"], ["--grid", "M=2,3", "--fresh", "--time-limit", ".0001"], ["tuned (partial)"]),
        ("sweep", ["--grid", "M=2,3"], ["--grid", "M=2,3", "--ignore", "plan"], ["J48 (data "]),
        ("profile", [], ["--ignore", "plan"], ["J48 (data "]),
        ("sweep", ["--grid", "M=2,3"], ["--grid", "C=0.1,0.2"], ["J48 (M=2,3)", "J48 (C=0.1,0.2)"]),
        ("profile", ["--seed", "1"], ["--seed", "2"], ["J48 (seed 1)", "J48 (seed 2)"]),
    ],
)
def test_runs_that_differ_are_kept_and_told_apart_and_a_repeat_is_not(cli, command, first, second, titles):
    for arguments in (first, second, first):
        cli(command, "a.csv", *TREE, *arguments)
    assert len(contents("runs/*", "profiles/*")) == 2
    assert all(title in Path("report.md").read_text() for title in titles)


def test_a_run_on_more_datasets_takes_the_earlier_ones_place(cli):
    customers(Path("b.csv"), 30)
    cli("tune", "a.csv", *TREE)
    cli("tune", "a.csv", "b.csv", *TREE)
    assert list(contents("runs/*")) == [Path("runs/J48.tune.json")]


def test_file_names_are_short_and_plain(cli):
    learner = ["--learner", 'SMO -C 2.5 -K "weka.classifiers.functions.supportVector.PolyKernel -E 2 -L" -N 1 -L 0.01']
    for command in ("tune", "sweep"):
        cli(command, "a.csv", *learner, "--grid", "K.E=1,2", "--folds", "2", "--out", ".")
    Path("a.csv").rename("con.csv")
    cli("profile", "con.csv", *learner, "--folds", "2", "--out", ".")
    cli("tune", "con.csv", *TREE)
    names = [path.name for path in contents("*/*")]
    assert [name for name in names if not re.fullmatch(r"(?!con\.)[\w-]{1,60}(\.tune|\.sweep)?\.\w+", name)] == []


def test_fixed_takes_the_run_whose_grid_is_named(cli):
    for grid in ("M=2,3", "M=20,30"):
        cli("tune", "a.csv", *TREE, "--grid", grid)
    fixed = "evaluate", "a.csv", "--fixed", "--learner", "J48", "--out", "."
    assert re.search(r"J48 -M [23] has the best", cli(*fixed, "--grid", "M=2,3").err)
    assert "needs a search of this grid" in cli(*fixed, "--grid", "M=7,8", code=2).err


def test_a_folder_without_a_ledger_keeps_every_file(cli):
    cli("tune", "a.csv", *TREE)
    Path(".wekatune-written").unlink()
    before = contents("report.*", "[cmpt]*/*")
    cli("tune", "a.csv", *TREE, "--seed", "2")
    assert before.items() < contents("report.*", "[cmpt]*/*").items()
    assert "seed 2" in Path("report.wekatune.md").read_text()
