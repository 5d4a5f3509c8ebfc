"""`l5` on the evaluation suite: two Dask workers beside two threads, and a simulation of many more workers."""

import logging
from collections.abc import Sequence

from distributed import LocalCluster

from benchmarks.contest import assert_alike, enter, suite
from benchmarks.measure import CORES, EVALUATION, Figures, compile_kernel, new_folder
from benchmarks.simulation import simulate
from wekatune.search.choice import Rules
from wekatune.search.method import load_method

SIMULATED_WORKERS = (2, 8, 16, 32, 64, 128, 256)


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


def run(only: Sequence[str] = ()) -> Figures:
    compile_kernel()
    l5, folds = load_method("l5"), list(suite(EVALUATION, only).values())
    for engine in ("compiled", "staged"):
        rules, out = Rules(engine=engine), new_folder()
        threads = enter(l5, folds, rules, out=out)
        yield {"engine": engine, "on": "threads", "seconds": threads.seconds}

        with workers_on_this_machine() as cluster:
            dask = enter(l5, folds, rules, out=new_folder(), scheduler=cluster.scheduler_address)
        assert_alike(threads.fits, dask.fits)
        yield {"engine": engine, "on": "Dask", "seconds": dask.seconds, "over threads": dask.seconds / threads.seconds}

        for workers in SIMULATED_WORKERS:
            seconds, tasks = simulate(out, l5, folds, rules, workers)
            busy = sum(tasks) / seconds / workers
            yield {"engine": engine, "simulated workers": workers, "seconds": seconds, "share busy": busy}
        yield {"engine": engine, "tasks": len(tasks), "their CPU seconds": sum(tasks), "the longest": max(tasks)}
