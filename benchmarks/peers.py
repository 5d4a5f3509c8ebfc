"""The same search by other means, as one long-lived process a core, each taking the next dataset."""

import multiprocessing
import os
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import wekatune
from benchmarks.measure import CORES
from wekatune.data.splits import find_sources, load


def stock(train: Path) -> dict[str, Any]:
    return wekatune.tune(train, engine="stock", jobs=1).table.iloc[0].to_dict()


def grid_search(train: Path) -> dict[str, Any]:
    import sklweka.jvm
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklweka.classifiers import WekaEstimator

    class Peer(WekaEstimator):
        def set_params(self, **params: Any) -> "Peer":
            super().set_params(**params)
            return self  # the plugin returns None, which GridSearchCV cannot use

    sklweka.jvm.start(logging_level=40)
    split = load(find_sources([train])[0])
    X, y = split.train.values[:, split.train.features], np.char.mod("c%d", split.train.classes)
    options = [
        ["-Q", "-P", str(threshold), "-I", str(rounds), "-W", "weka.classifiers.trees.J48"]
        for threshold in range(10, 101, 10)
        for rounds in range(10, 51, 10)
    ]
    name = "weka.classifiers.meta.AdaBoostM1"
    search = GridSearchCV(
        Peer(classname=name, options=options[0]),
        {"classname": [name], "options": options},
        scoring=lambda fitted, rows, classes: (fitted.predict(rows) == classes).mean(),
        cv=StratifiedKFold(10, shuffle=True, random_state=1),
        error_score="raise",
    )
    with warnings.catch_warnings(action="ignore"):  # about classes with few rows
        search.fit(X, y)
    assert len(set(search.cv_results_["mean_test_score"])) > 1, "the options had no effect"
    return {"dataset": split.name}


def _pin(free_cores: Any) -> None:
    os.sched_setaffinity(0, [free_cores.get()])


def _timed(job: Callable[[Path], dict[str, Any]], train: Path) -> dict[str, Any]:
    started = time.perf_counter()
    return job(train) | {"seconds": time.perf_counter() - started}


def one_process_a_core(job: Callable[[Path], dict[str, Any]], files: list[Path]) -> tuple[float, list[dict[str, Any]]]:
    """The time from start to end, and each dataset's result. Large files go first, for an even finish."""
    context = multiprocessing.get_context("spawn")
    free_cores = context.Queue()
    for core in CORES:
        free_cores.put(core)
    started = time.perf_counter()
    with ProcessPoolExecutor(len(CORES), context, _pin, [free_cores]) as pool:
        running = [pool.submit(_timed, job, file) for file in sorted(files, key=lambda file: -file.stat().st_size)]
        results = [each.result() for each in running]
        seconds = time.perf_counter() - started
    print(f"{seconds:7.1f} s  {job.__name__}", file=sys.stderr)
    return seconds, results
