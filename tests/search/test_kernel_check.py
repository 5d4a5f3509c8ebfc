"""The kernel inside a search: the store, the check at the refit, and a cluster."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import SMALL_GRID, composed, invented, run, shipped, split
from wekatune.backends.compiled import cache
from wekatune.backends.compiled import tasks as compiled
from wekatune.backends.weka.conversion import SerializedPredictor
from wekatune.core.dataset import Rows
from wekatune.options.groups import SearchOptions
from wekatune.search.context import SearchContext
from wekatune.search.tuning import tune_and_fit

METHOD = composed("l5", grid={"P": "50,100", "I": "3,6"})


@pytest.fixture(autouse=True)
def in_use(monkeypatch):
    """However small the job."""
    monkeypatch.setattr(cache, "_in_use", True)


def search(engine="compiled", dataset=None, method=METHOD, test_rows=9, **resources):
    rows = Rows.of(dataset or invented())

    def work(runner):
        context = SearchContext(runner, SearchOptions(folds=3, engine=engine))
        return tune_and_fit(context, method, rows, rows.first(test_rows), "model")

    fit, progress = run(work, **resources)
    assert isinstance(fit.fitted.predictor, SerializedPredictor), "Weka fits the model that is kept"
    assert len(fit.fitted.probabilities) == test_rows
    return fit.choice, progress


@pytest.mark.parametrize("metric", ["error", "auc", "log-loss"])
def test_every_grid_point_equals_the_staged_engines(metric):
    dataset, method = split("labor").train, composed("l5", metric=metric)
    (ours, progress), (staged, _) = (search(engine, dataset, method) for engine in ("compiled", "staged"))
    assert ours == staged
    assert progress.by_backend["compiled"] == progress.done - 1


def test_wekas_outcomes_serve_the_kernel_and_not_the_reverse(tmp_path):
    search("staged", out=tmp_path / "a")
    assert search(out=tmp_path / "a")[1].done == 0
    search(out=tmp_path / "b")
    assert search(out=tmp_path / "b")[1].done == 0
    assert search("staged", out=tmp_path / "b")[1].done == 6


def test_another_kernel_is_not_answered_from_the_store(tmp_path, monkeypatch):
    search(out=tmp_path)
    monkeypatch.setattr(cache, "version", lambda: "another")
    assert search(out=tmp_path)[1].done == 7


@pytest.mark.parametrize("test_rows", [9, 0])
def test_a_kernel_that_differs_is_found_out_and_dropped(tmp_path, monkeypatch, caplog, test_rows):
    def wrongly(task, conditions, rightly=compiled.perform):
        return [replace(each, probabilities=each.probabilities[:, ::-1]) for each in rightly(task, conditions)]

    monkeypatch.setattr(compiled, "perform", wrongly)
    choice, _ = search(out=tmp_path, test_rows=test_rows)
    assert "searched again with Weka" in caplog.text
    assert choice == search("staged")[0]
    again, progress = search(out=tmp_path, test_rows=test_rows)
    assert (again, progress.done, progress.by_backend["compiled"]) == (choice, 0, 0)
    assert search(dataset=invented(seed=1), out=tmp_path)[1].by_backend["compiled"]


def test_a_grid_that_it_covers_in_part():
    method = composed(learner="J48", grid={"B": "on,off", "M": "2,5"})
    choice, progress = search(method=method)
    assert choice == search("staged", method=method)[0]
    assert 6 <= progress.by_backend["compiled"] <= 7


@pytest.mark.parametrize("command", [["cv"], ["sweep", "--grid", "M=2,5"]])
def test_cv_and_sweep_use_it_unless_it_differs(cli, monkeypatch, command):
    def printed(out):
        return cli(*command, shipped("labor"), "--learner", "J48", "--folds", "3", "--format", "csv", "--out", out)

    def noting(task, conditions, rightly=compiled.perform):
        outcomes = rightly(task, conditions)
        by_kernel.append(task)
        return [replace(each, probabilities=each.probabilities[:, ::step]) for each in outcomes]

    monkeypatch.setattr(compiled, "perform", noting)
    by_kernel, step = [], 1
    expected = printed("right").out
    assert len(by_kernel) >= 3
    by_kernel, step = [], -1
    assert printed("wrong").out == expected
    assert len(by_kernel) == 1


def test_on_a_cluster(cluster, monkeypatch):
    cluster.add_workers(1)
    dataset, method = split("soybean").train, composed("l5")
    choice, progress = search(dataset=dataset, method=method, scheduler=cluster.client)
    assert progress.by_backend["compiled"] == progress.done - 1
    assert choice == search(dataset=dataset, method=method)[0]


@pytest.mark.parametrize(
    ("command", "share"),
    [(["tune"], 7 / 10), (["tune", "--engine", "staged"], 0), (["compare", "--repeats", "1", "--method", "l5"], 0)],
)
def test_the_record_says_which_back_end_worked(cli, command, share):
    cli(*command, shipped("labor"), *(SMALL_GRID if command[0] == "tune" else ["--method", "nb", "--folds", "2"]))
    [record] = Path("reports/latest/runs").iterdir()
    expected = {"weka": 1 - share, "compiled": share, "lightgbm": 0, "ridge": 0}
    assert json.loads(record.read_text())["backends"] == pytest.approx(expected)
