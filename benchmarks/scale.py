"""`l5` on 10,000 rows beside Weka's own search, and how one task's time grows with ten times the rows."""

import time
from collections.abc import Iterator

from benchmarks.commands import compile_kernel
from benchmarks.common import CORES, Figures
from benchmarks.datasets import invented_file, load_rows
from benchmarks.own_time import time_in_new_process, time_stock
from wekatune.backends.protocol import Backend, Conditions
from wekatune.backends.registry import KERNEL, WEKA
from wekatune.backends.weka import learners
from wekatune.core.task import Task
from wekatune.options.groups import MethodOptions
from wekatune.resampling import SearchFolds
from wekatune.search.compose import compose
from wekatune.search.method_file import load_method

FOLDS = 10
# Weka's search is timed on a fifth of the grid: every P, at the middle one of the five values of I.
# The values of P come in pairs, since Weka does not cross-validate a lone setting.
STOCK_P_PAIRS = ((10, 100), (20, 90), (30, 80), (40, 70), (50, 60))
STOCK_I = 30
VALUES_OF_I = 5


def search_beside_stock(rows: int) -> Iterator[Figures]:
    train = load_rows(invented_file(rows))
    test = load_rows(invented_file(rows // 10, seed=1))
    fold = (train, test)
    ours = time_in_new_process(load_method("l5"), [fold])
    yield {
        "run": f"compiled, {rows} rows",
        **ours.times,
        "CPU seconds of the refit": ours.refit_seconds,
        "MB": ours.peak_mb,
    }

    methods = [compose(MethodOptions(method="l5", grid={"P": pair, "I": [STOCK_I]})) for pair in STOCK_P_PAIRS]
    by_pair = time_stock([(method, fold) for method in methods])
    seconds = sum(timed.seconds for timed in by_pair) / len(CORES)
    # Each pair ends with a refit, which the whole grid needs only once. Taking off a fold's time amply covers that.
    searching_seconds = seconds * FOLDS / (FOLDS + 1)
    whole_grid_seconds = VALUES_OF_I * searching_seconds
    yield {
        "run": f"stock, I = {STOCK_I} only",
        "seconds": seconds,
        "whole grid": whole_grid_seconds,
        "times": whole_grid_seconds / ours.seconds,
    }


def time_task(backend: Backend, rows: int, rounds: int) -> float:
    """Return the seconds that boosted J48 takes on one fold of a search."""
    train, test = SearchFolds(FOLDS).cut(load_rows(invented_file(rows)))[0]
    started = time.perf_counter()
    task = Task(learners.parse("AdaBoostM1 -Q -W J48"), train, test, stages=(rounds,))
    outcomes = backend.perform(task, Conditions())
    seconds = time.perf_counter() - started
    assert outcomes, f"{backend.name} declined the task"
    return seconds


def growth(name: str, backend: Backend, rows: int, rounds: int) -> Figures:
    time_task(backend, rows, rounds)  # to warm up
    small = time_task(backend, rows, rounds)
    large = time_task(backend, 10 * rows, rounds)
    return {
        "task": f"{name}, {rounds} rounds",
        f"{rows} rows": small,
        f"{10 * rows} rows": large,
        "times": large / small,
    }


def run(rows: int = 10_000) -> Iterator[Figures]:
    compile_kernel()
    yield from search_beside_stock(rows)
    yield growth("the kernel", KERNEL, rows, rounds=50)
    yield growth("Weka", WEKA, rows, rounds=2)
