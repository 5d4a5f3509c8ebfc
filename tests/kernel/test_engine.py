"""The kernel inside a search: the store, the check at the refit, the cache, and a cluster."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.support import SMALL_GRID, invented, program, run, shipped, split
from wekatune.backends.compiled import cache
from wekatune.backends.compiled import tasks as compiled
from wekatune.core.dataset import Rows
from wekatune.search.choice import Rules
from wekatune.search.method import compose
from wekatune.search.tuning import tune_and_fit

METHOD = compose("l5", axes={"P": "50,100", "I": "3,6"})


@pytest.fixture(autouse=True)
def in_use(monkeypatch):
    """However small the job."""
    monkeypatch.setattr(cache, "_in_use", True)


def search(engine="compiled", dataset=None, method=METHOD, test_rows=9, **resources):
    rows = Rows.of(dataset or invented())
    test = rows.take(np.arange(test_rows))
    (choice, outcome), progress = run(
        lambda runner: tune_and_fit(runner, method, rows, test, Rules(3, engine=engine), "model"), **resources
    )
    assert outcome.model and not outcome.kernel and len(outcome.probabilities) == test_rows
    return choice, progress


@pytest.mark.parametrize("metric", ["error", "auc", "log-loss"])
def test_every_grid_point_equals_the_staged_engines(metric):
    dataset, method = split("labor").train, compose("l5", metric=metric)
    (ours, progress), (staged, _) = (search(engine, dataset, method) for engine in ("compiled", "staged"))
    assert ours == staged
    assert progress.compiled == progress.done - 1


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
    def wrongly(task, abandoned, rightly=compiled.perform):
        return [replace(each, probabilities=each.probabilities[:, ::-1]) for each in rightly(task)]

    monkeypatch.setattr(compiled, "perform", wrongly)
    choice, _ = search(out=tmp_path, test_rows=test_rows)
    assert "searched again with Weka" in caplog.text
    assert choice == search("staged")[0]
    again, progress = search(out=tmp_path, test_rows=test_rows)
    assert (again, progress.done, progress.compiled) == (choice, 0, 0)
    assert search(dataset=invented(seed=1), out=tmp_path)[1].compiled


def test_a_grid_that_it_covers_in_part():
    method = compose(learner="J48", axes={"B": "on,off", "M": "2,5"})
    choice, progress = search(method=method)
    assert choice == search("staged", method=method)[0]
    assert 6 <= progress.compiled <= 7


def test_on_a_cluster(cluster, monkeypatch):
    cluster.add_workers(1)
    dataset, method = split("soybean").train, compose("l5")
    choice, progress = search(dataset=dataset, method=method, scheduler=cluster.client)
    assert progress.compiled == progress.done - 1
    assert choice == search(dataset=dataset, method=method)[0]


@pytest.mark.parametrize(
    ("command", "share"),
    [(["tune"], 7 / 10), (["tune", "--engine", "staged"], 0), (["compare", "--repeats", "1", "--method", "l5"], 0)],
)
def test_the_record_says_which_back_end_worked(cli, command, share):
    cli(*command, shipped("labor"), *(SMALL_GRID if command[0] == "tune" else ["--method", "nb", "--folds", "2"]))
    [record] = Path("reports/latest/runs").iterdir()
    assert json.loads(record.read_text())["backends"] == pytest.approx({"weka": 1 - share, "compiled": share})


def decisions(tmp_path, *backlogs):
    """In a new process with an empty cache: whether it would use the kernel, and the compilers' flags."""
    script = f"""
from wekatune.backends.compiled import cache
import sys
print([cache.is_worth_using(each) for each in {backlogs}], "numba" in sys.modules)
for compiler in filter(None, cache._compilers.values()):
    print(compiler.args[4:], compiler.poll() is None)
    compiler.kill()
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    return done.stdout.splitlines(), done.stderr


def test_compiling_starts_only_where_it_pays_and_nothing_waits_for_it(tmp_path):
    assert decisions(tmp_path, 2)[0] == ["[False] False"]
    assert decisions(tmp_path, 10, 10, 500, 500)[0] == [
        "[False, False, False, False] False",
        "['--when-idle'] False",
        "[] True",
    ]
    assert decisions(tmp_path, 10)[0] == ["[False] False"]  # it has only just begun elsewhere


def test_a_cache_that_cannot_be_written_is_said_once(tmp_path):
    (tmp_path / "file").touch()
    printed, warned = decisions(tmp_path / "file", 10, 500)
    assert (printed, warned.count("NUMBA_CACHE_DIR")) == (["[False, False] False"], 1)


def test_the_cache_is_outside_the_package_and_a_new_process_uses_it(tmp_path):
    done = program("tune", shipped("soybean"), "--out", tmp_path, "--format", "csv", NUMBA_DEBUG_CACHE="1")
    assert f"data loaded from '{cache.folder()}" in done.stdout
    assert "data saved" not in done.stdout
    assert not list(Path(cache.__file__).parent.rglob("*.nbi"))
