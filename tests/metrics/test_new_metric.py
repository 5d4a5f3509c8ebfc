"""A copy of the package gets one more metric, by an edit of the registry alone."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import FORMATS, copy_of_package, program, replace_in

NEW_METRIC = """
        Metric(
            name="hits",
            title="hit rate",
            meaning="the share of rows that are labelled rightly",
            score=lambda predictions: 1 - error(predictions),
            higher_is_better=True,
            format=PERCENT,
        ),"""


@pytest.fixture
def with_metric(tmp_path, monkeypatch):
    """Runs a command of that copy, in an empty folder."""
    package = copy_of_package(tmp_path / "edited")
    replace_in(package / "metrics/registry.py", "for metric in (", f"for metric in ({NEW_METRIC}")
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: program(*arguments, PYTHONPATH=str(package.parent)).stdout


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_stored_records_that_lack_it_render_as_before(with_metric, cli, version):
    for folder in ("with", "without"):
        shutil.copytree(FORMATS / version, folder)
    with_metric("report", "with")
    cli("report", "without")
    pages = {path.name: path.read_text() for path in Path("with").glob("report*.md")}
    assert pages == {path.name: path.read_text() for path in Path("without").glob("report*.md")}
    assert any("Confusion matrix" in page for page in pages.values())


def test_it_chooses_and_is_shown_beside_those_records(with_metric):
    shutil.copytree(FORMATS / "v2", ".", dirs_exist_ok=True)
    tune = "tune", "customers.csv", "--learner", "IBk", "--grid", "K=1,3,29", "--out", ".", "--format", "json"
    [by_hits] = json.loads(with_metric(*tune, "--metric", "hits"))
    assert by_hits["cv_score"] == pytest.approx(1 - by_hits["cv_error"])
    assert f"hit rate is {by_hits['test_score']:.1%}" in Path("report.md").read_text()
    [by_error] = json.loads(with_metric(*tune))
    assert by_hits["K"] == by_error["K"]
    assert "hit rate in percent" in with_metric("compare", "customers.csv", "--learner", "J48", "--metric", "hits")
