"""`l5` on 10,000 rows beside stock, and one task at ten times the rows."""

import time
from collections.abc import Callable

from benchmarks.contest import enter, stock
from benchmarks.measure import CORES, Figures, compile_kernel
from benchmarks.tables import invented
from wekatune.backends.compiled import tasks as compiled
from wekatune.backends.weka import tasks as weka
from wekatune.backends.weka.learners import parse
from wekatune.core.dataset import Rows
from wekatune.core.task import Task
from wekatune.data.splits import Source, load
from wekatune.resampling import SearchFolds
from wekatune.search.method import compose, load_method

STOCKS_PART = [{"P": [110 - high, high], "I": [30]} for high in range(100, 50, -10)]
"""A fifth of the grid: every P, at the mean I. In pairs, since Weka does not cross-validate a lone setting."""
FOLDS = 10


def task_seconds(perform: Callable[[Task], object], rows: int, rounds: int) -> float:
    fold = SearchFolds(FOLDS).cut(Rows.of(load(Source("", invented(rows))).train))[0]
    started = time.perf_counter()
    assert perform(Task(parse("AdaBoostM1 -Q -W J48"), *fold, stages=(rounds,)))
    return time.perf_counter() - started


def search(rows: int) -> Figures:
    fold = tuple(Rows.of(load(Source("", file)).train) for file in (invented(rows), invented(rows // 10, seed=1)))
    ours = enter(load_method("l5"), [fold])
    refit = ours.fits[0].outcome.fit_seconds
    yield {"run": f"compiled, {rows} rows", **ours.times, "of which Weka's refit": refit, "MB": ours.peak_mb}

    parts = stock([(compose("l5", axes=each), fold) for each in STOCKS_PART])
    timed = sum(each.seconds for each in parts) / len(CORES)
    whole = 5 * timed * FOLDS / (FOLDS + 1)  # less, amply, each part's refit
    yield {"run": "stock, I = 30 only", "seconds": timed, "whole grid": whole, "times": whole / ours.seconds}


def growth(rows: int) -> Figures:
    for name, perform, rounds in (("the kernel", compiled.perform, 50), ("Weka", weka.perform, 2)):
        _, small, large = (task_seconds(perform, size, rounds) for size in (rows, rows, 10 * rows))  # one to warm up
        seconds = {f"{rows} rows": small, f"{10 * rows} rows": large}
        yield {"task": f"{name}, {rounds} rounds", **seconds, "times": large / small}


def run(rows: int = 10_000) -> Figures:
    compile_kernel()
    yield from search(rows)
    yield from growth(rows)
