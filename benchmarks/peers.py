"""Stock CVParameterSelection uses one core. So that it has as many as we do, it gets one process on each."""

import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import wekatune
from benchmarks.measure import CORES

Job = Callable[[], dict[str, Any]]


def stock(train: Path, **options: Any) -> dict[str, Any]:
    return wekatune.tune(train, engine="stock", jobs=1, **options).table.iloc[0].to_dict()


def _pin(free_cores: Any) -> None:
    os.sched_setaffinity(0, [free_cores.get()])


def _timed(job: Job) -> dict[str, Any]:
    started = time.perf_counter()
    return job() | {"seconds": time.perf_counter() - started}


def one_process_a_core(jobs: list[Job]) -> tuple[float, list[dict[str, Any]]]:
    """The time from start to end, and each job's result."""
    context = multiprocessing.get_context("spawn")
    free_cores = context.Queue()
    for core in CORES:
        free_cores.put(core)
    started = time.perf_counter()
    with ProcessPoolExecutor(len(CORES), context, _pin, [free_cores]) as pool:
        results = list(pool.map(_timed, jobs))
        return time.perf_counter() - started, results
