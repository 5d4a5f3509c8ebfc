"""`l5` on the evaluation suite: two Dask workers beside two threads, and a simulation of many more workers."""

import logging
import time
from collections.abc import Sequence

import dask
from distributed import LocalCluster

from benchmarks.contest import Showing, assert_alike, enter, suite
from benchmarks.measure import CORES, EVALUATION, Figures, compile_kernel, new_folder
from benchmarks.simulation import simulate
from wekatune.search.choice import Rules
from wekatune.search.method import load_method

SIMULATED_WORKERS = (2, 8, 16, 32, 64, 128, 256)
LESS_SELF_MONITORING = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"}
"""As docs/long-runs.md advises."""


def workers_on_this_machine() -> LocalCluster:
    """The scheduler shares their cores."""
    return LocalCluster(
        n_workers=len(CORES),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        memory_limit=0,
        silence_logs=logging.ERROR,
    )


def times(showing: Showing) -> dict[str, float]:
    tasks = showing.training_seconds
    return {"seconds": showing.seconds, "CPU seconds of the tasks": tasks, "of the command": showing.cpu_seconds}


def run(only: Sequence[str] = ()) -> Figures:
    compile_kernel()
    l5, folds = load_method("l5"), list(suite(EVALUATION, only).values())
    for engine in ("compiled", "staged"):
        rules, out = Rules(engine=engine), new_folder()
        threads = enter(l5, folds, rules, out=out)
        yield {"engine": engine, "on": "threads", **times(threads)}

        with dask.config.set(LESS_SELF_MONITORING), workers_on_this_machine() as cluster:
            used = time.process_time()
            workers = enter(l5, folds, rules, out=new_folder(), scheduler=cluster.scheduler_address)
            cost = {"of the scheduler": time.process_time() - used, "over threads": workers.seconds / threads.seconds}
        assert_alike(threads.fits, workers.fits)
        yield {"engine": engine, "on": "Dask", **times(workers), **cost}

        for count in SIMULATED_WORKERS:
            seconds, tasks = simulate(out, l5, folds, rules, count)
            busy = sum(tasks) / seconds / count
            yield {"engine": engine, "simulated workers": count, "seconds": seconds, "share busy": busy}
        yield {"engine": engine, "tasks": len(tasks), "their CPU seconds": sum(tasks), "the longest": max(tasks)}
