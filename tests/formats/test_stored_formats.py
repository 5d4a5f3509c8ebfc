"""Files written by each released format version. They are never remade, and must go on opening."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone


@pytest.fixture(params=sorted(Path(__file__).parent.glob("v*")), ids=lambda folder: folder.name)
def stored(request, cli):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def test_the_store_and_the_method_file(cli, stored):
    done = cli("tune", "customers.csv", "--method", "method.toml", "--folds", "2", "--out", ".", "--format", "csv")
    assert "Ran 0 tasks" in done.err
    # No warning is of its files, which are known as wekatune's own and replaced.
    [first, second] = [line for line in done.err.splitlines() if line.startswith("warning")]
    assert "probabilities" in first
    assert "scores worse" in second
    assert len(list(Path("runs").iterdir())) == 2
    assert done.out == Path("expected-tune.csv").read_text()


def test_the_model(cli, stored):
    done = cli("predict", "models/customers.model", "customers.csv", "--probabilities")
    assert done.out == Path("expected-predict.csv").read_text()


def test_records_and_profiles(cli, stored):
    cli("report", "--out", ".")
    text = Path("report.md").read_text()
    assert all(f"## {title}" in text for title in ("Results", "Which options matter", "Learner profiles"))


def test_the_pickled_estimator(stored):
    estimator = pickle.loads(Path("estimator.pickle").read_bytes())
    rows, expected = pd.read_csv("customers.csv").drop(columns="churned"), pd.read_csv("expected-estimator.csv")
    assert estimator.predict(rows).tolist() == expected.pop("predicted").tolist()
    np.testing.assert_allclose(estimator.predict_proba(rows), expected)
    assert clone(estimator).fit(rows, estimator.predict(rows)).best_params_.keys() == estimator.best_params_.keys()
