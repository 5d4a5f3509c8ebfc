"""Files written by each released format version. They are never remade, and must go on opening."""

import pickle
import re
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import wekatune
from tests.support import FORMATS, ROOT, records, shipped
from wekatune.estimator import PICKLE_VERSION
from wekatune.experiment.archive import load_runs
from wekatune.search.blend.method import Blend

VERSIONS = sorted(folder.name for folder in FORMATS.glob("v*"))
AUTO = [
    "--method",
    "auto.toml",
    "--folds",
    "3",
    "--calibrate",
    "--threshold",
    "auto",
    "--cost-matrix",
    "0 2; 3 0",
]
MODELS = [
    ("v1", "customers", ["customers.csv"], "expected-predict.csv"),
    ("v2", "customers", ["customers.csv", "--reasons"], "expected-predict.csv"),
    ("v2", "auto-1", ["customers.csv"], "expected-auto-1.csv"),
    ("v2", "reviews", ["reviews.csv"], "expected-reviews.csv"),
]


@pytest.fixture
def stored(cli, version):
    shutil.copytree(FORMATS / version, ".", dirs_exist_ok=True)


def assert_prints(done, expected):
    """Numbers may differ in their last digits, as between two builds of NumPy."""
    Path("printed.csv").write_text(done.out)
    added_since = ["method", "group", "time", "p_holm", "class"]
    printed = pd.read_csv("printed.csv").drop(columns=added_since, errors="ignore")
    pd.testing.assert_frame_equal(printed, pd.read_csv(expected), rtol=1e-9)


@pytest.mark.parametrize(
    ("version", "command", "expected"),
    [
        ("v1", ["tune", "customers.csv", "--method", "method.toml", "--folds", "2"], "expected-tune.csv"),
        ("v2", ["tune", "customers.csv", "--method", "method.toml", "--folds", "2"], "expected-tune.csv"),
        ("v2", ["tune", "customers.csv", *AUTO], "expected-auto.csv"),
        ("v2", ["compare", "experiment.toml"], "expected-compare.csv"),
    ],
)
def test_a_repeated_command_is_answered_from_the_store(cli, stored, version, command, expected):
    shutil.copy(ROOT / "benchmarks/weka-only.toml", "auto.toml")  # the members that it had then
    records_before = sorted(Path("runs").iterdir())
    done = cli(*command, "--out", ".", "--format", "csv")
    assert "Ran 0 tasks" in done.err
    assert ("is yours" in done.err) == (version == "v1")  # which kept no list of the files that it wrote
    assert sorted(Path("runs").iterdir()) == records_before
    assert_prints(done, expected)


@pytest.mark.parametrize(("version", "model", "arguments", "expected"), MODELS)
def test_a_model_predicts_as_it_did(cli, stored, model, arguments, expected):
    assert_prints(cli("predict", f"models/{model}.model", *arguments, "--probabilities"), expected)


def test_every_stored_model_is_tried():
    tried = {FORMATS / version / f"models/{model}.model" for version, model, *_ in MODELS}
    assert tried == set(FORMATS.rglob("*.model"))


@pytest.mark.parametrize("version", VERSIONS)
def test_records_and_profiles_are_shown(cli, stored):
    done = cli("report", "--out", ".")
    assert "warning" not in done.err
    text = Path("report.md").read_text()
    assert all(f"## {title}" in text for title in ("Results", "Which options matter", "Learner profiles"))
    assert len(load_runs(Path())) == len(list(Path("runs").iterdir())) - 1  # the other is the sweep


@pytest.mark.parametrize("version", ["v2"])
def test_the_page_has_every_figure_that_it_had(cli, stored):
    def table_rows():
        lines = [line for line in Path("report.md").read_text().splitlines() if line.startswith("| ")]
        return Counter(tuple(re.findall(r"\d[\d.,]*", line)) for line in lines)

    before = table_rows()
    cli("report", "--out", ".")
    assert table_rows() >= before
    assert "auto-1" in Path("report.md").read_text()


@pytest.mark.parametrize("version", ["v2"])
def test_a_method_file_with_members(cli, stored):
    done = cli("tune", "customers.csv", "--method", "members.toml", "--folds", "2", "--format", "csv")
    assert records(done.out)[0]["tuned_wrong"].isdecimal()
    assert "no effect" not in done.err


def test_the_first_releases_auto_stays_apart_from_todays(cli):
    out = Path(shutil.copytree(FORMATS / "auto-of-0.1", "out"))
    cli("tune", shipped("labor"), "--method", "auto", "--out", out)
    old, new = load_runs(out)
    assert [result.dataset for result in old.results] == ["glass", "labor", "vote"]
    assert "version 0.1" in old.title
    assert "version 0.1" not in new.title


def test_evaluate_blends_the_members_of_a_retired_vote_and_says_so(cli):
    out = Path(shutil.copytree(FORMATS / "auto-of-0.1", "out"))
    assert "Now they blend" in cli("evaluate", shipped("labor"), "--out", out).err
    old, new = (run.plan.method for run in load_runs(out))
    assert isinstance(new, Blend)
    assert (new.name, new.members) == ("auto-blended", old.members)


@pytest.mark.parametrize("version", VERSIONS)
def test_the_pickled_estimator(stored):
    estimator = pickle.loads(Path("estimator.pickle").read_bytes())
    rows = pd.read_csv("customers.csv").drop(columns="churned")
    expected = pd.read_csv("expected-estimator.csv")
    assert estimator.predict(rows).tolist() == expected.pop("predicted").tolist()
    np.testing.assert_allclose(estimator.predict_proba(rows), expected)
    assert clone(estimator).fit(rows, estimator.predict(rows)).best_params_.keys() == estimator.best_params_.keys()


def test_a_pickle_that_relied_on_the_old_default_keeps_it():
    estimator = wekatune.WekaTuneClassifier.__new__(wekatune.WekaTuneClassifier)
    estimator.__setstate__({"method": None, "learner": None, "grid": None})
    assert estimator.method == "l5"


def test_a_pickle_from_a_later_release_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("wekatune.estimator.PICKLE_VERSION", PICKLE_VERSION + 1)
        pickled = pickle.dumps(wekatune.WekaTuneClassifier())
    with pytest.raises(wekatune.InputError, match="newer wekatune"):
        pickle.loads(pickled)
