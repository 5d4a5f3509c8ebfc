"""`l5` on the evaluation suite: two Dask workers beside two threads, and a simulation of many more workers."""

import logging
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import dask
from distributed import LocalCluster

from benchmarks.commands import compile_kernel
from benchmarks.common import CORES, EVALUATION, Figures, new_folder
from benchmarks.datasets import load_suite
from benchmarks.own_time import TimedFits, assert_same_fits, time_in_new_process
from benchmarks.simulation import simulate
from wekatune.core.dataset import Fold
from wekatune.options.groups import Resources, SearchOptions
from wekatune.search.method import Method
from wekatune.search.method_file import load_method

TURNS = 3
SIMULATED_WORKERS = (8, 16, 32, 64)
LESS_SELF_MONITORING = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"}
"""The settings that docs/long-runs.md advises."""


def local_cluster() -> LocalCluster:
    """Start a worker for each core. The scheduler runs in this process, and shares those cores."""
    return LocalCluster(
        n_workers=len(CORES),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        memory_limit=0,
        silence_logs=logging.ERROR,
    )


def times(timed: TimedFits) -> Figures:
    return {
        "seconds": timed.seconds,
        "CPU seconds of the tasks": timed.training_seconds,
        "of the command": timed.cpu_seconds,
    }


def on_dask(method: Method, folds: Sequence[Fold], search: SearchOptions) -> tuple[TimedFits, float]:
    """Also gives the scheduler's CPU seconds."""
    with dask.config.set(LESS_SELF_MONITORING), local_cluster() as cluster:
        resources = Resources(out=new_folder(), scheduler=cluster.scheduler_address)
        cpu_at_start = time.process_time()
        timed = time_in_new_process(method, folds, search, resources)
        return timed, time.process_time() - cpu_at_start


def simulations(out: Path, method: Method, folds: Sequence[Fold], search: SearchOptions) -> Iterator[Figures]:
    for workers in SIMULATED_WORKERS:
        seconds, task_seconds = simulate(out, method, folds, search, workers)
        share_busy = sum(task_seconds) / (seconds * workers)
        yield {"simulated workers": workers, "tasks": len(task_seconds), "seconds": seconds, "share busy": share_busy}


def run(only: Sequence[str] = ()) -> Iterator[Figures]:
    compile_kernel()
    l5 = load_method("l5")
    folds = list(load_suite(EVALUATION, only).values())
    search = SearchOptions(engine="compiled")
    seconds_on_threads = seconds_on_workers = 0.0
    for _ in range(TURNS):
        out = new_folder()
        on_threads = time_in_new_process(l5, folds, search, Resources(out=out))
        yield {"on": "threads", **times(on_threads)}
        on_workers, scheduler_seconds = on_dask(l5, folds, search)
        assert_same_fits(on_threads.fits, on_workers.fits)
        yield {"on": "Dask", **times(on_workers), "of the scheduler": scheduler_seconds}
        seconds_on_threads += on_threads.seconds
        seconds_on_workers += on_workers.seconds
    yield {"Dask over threads": seconds_on_workers / seconds_on_threads}
    yield from simulations(out, l5, folds, search)
