import sqlite3
from contextlib import closing

import numpy as np
import pytest

from tests.support import composed, invented, run, with_values
from wekatune.backends.registry import WEKA
from wekatune.backends.weka.learners import parse
from wekatune.core.dataset import Rows
from wekatune.core.errors import WekatuneError
from wekatune.core.task import Outcome, Task
from wekatune.execution.store import Store
from wekatune.options.groups import SearchOptions
from wekatune.search.context import SearchContext


def tasks_run(out, dataset=None, seed=1, metric=None, fresh=False, **axes):
    method = composed("l5", grid={"P": "50,100", "I": "2,4"} | axes, metric=metric)
    rows = Rows.of(dataset or invented())
    search = SearchOptions(folds=3, seed=seed)
    _, progress = run(lambda runner: method.search(SearchContext(runner, search), rows), out=out, fresh=fresh)
    return progress.done


def test_only_what_is_missing_runs(tmp_path):
    assert tasks_run(tmp_path) == 6
    assert tasks_run(tmp_path) == 0
    assert tasks_run(tmp_path, metric="auc") == 0
    assert tasks_run(tmp_path, I="4") == 0
    assert tasks_run(tmp_path, P="50,75,100") == 3
    assert tasks_run(tmp_path, I="2,4,6") == 6
    assert tasks_run(tmp_path, seed=2) == 6
    assert tasks_run(tmp_path, with_values(invented(), (0, 1), 0.5)) == 6
    assert tasks_run(tmp_path, fresh=True) == 6


def test_another_weka_is_not_answered_from_the_store(tmp_path, monkeypatch):
    tasks_run(tmp_path)
    monkeypatch.setattr("wekatune.backends.weka.backend.weka_version", lambda: "3.8.0")
    assert tasks_run(tmp_path) == 6


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 99", "newer wekatune"), ("UPDATE outcomes SET outcome = x'789c00'", "damaged")],
)
def test_a_store_that_cannot_be_trusted_is_refused(tmp_path, statement, message):
    tasks_run(tmp_path)
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as db, db:
        db.execute(statement)
    with pytest.raises(WekatuneError, match=message):
        tasks_run(tmp_path)


def test_a_damaged_file_is_left_as_it_is(tmp_path):
    (tmp_path / "store.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(WekatuneError, match="Move it aside"):
        tasks_run(tmp_path)
    assert (tmp_path / "store.sqlite").read_bytes() == b"not a database" * 100


def test_a_full_disk_harms_nothing_saved(tmp_path):
    with closing(Store(tmp_path / "store.sqlite")) as store:
        store.put({b"kept": Outcome(np.eye(2), model=b"model")})
        store._db.execute("PRAGMA max_page_count = 4")
        with pytest.raises(WekatuneError, match="disk has room"):
            store.put({b"lost": Outcome(np.random.default_rng(0).random((9000, 2)))})
    with closing(Store(tmp_path / "store.sqlite")) as store:
        assert store.get(b"kept").model == b"model"
        assert store.get(b"lost") is None


def test_an_outcome_too_large_for_sqlite_is_not_kept_and_stops_nothing(tmp_path):
    with closing(Store(tmp_path / "store.sqlite")) as store:
        store._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10_000)
        store.put({b"large": Outcome(np.random.default_rng(0).random((9000, 2))), b"small": Outcome(np.eye(2))})
        assert store.get(b"large") is None
        assert store.get(b"small").probabilities.shape == (2, 2)


def test_somebody_elses_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as db:
        db.execute("CREATE TABLE sales (amount)")
    before = (tmp_path / "store.sqlite").read_bytes()
    with pytest.raises(WekatuneError, match="did not write"):
        tasks_run(tmp_path)
    assert (tmp_path / "store.sqlite").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("CostSensitiveClassifier -C m.cost", "m.cost"),
        ("CostSensitiveClassifier -C costs", "costs"),
        ("CostSensitiveClassifier -N .", "data.cost"),
        ('Vote -B J48 -B "CostSensitiveClassifier -C m.cost"', "m.cost"),
        (r'Stacking -B "Vote -B \"CostSensitiveClassifier -C \\\"my costs\\\"\""', "my costs"),
    ],
)
def test_a_file_that_an_option_names_is_part_of_the_key(tmp_path, monkeypatch, text, file):
    monkeypatch.chdir(tmp_path)
    rows, keys = Rows.of(invented()), set()
    for content in ("2 2\n0 1\n1 0", "2 2\n0 9\n1 0"):
        (tmp_path / file).write_text(content)
        keys.update(WEKA.keys(Task(parse(text), rows, rows)))
    assert len(keys) == 2
