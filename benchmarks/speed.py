"""The staged engine on the development suite, beside stock Weka, GridSearchCV, Dask and its own store."""

import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import peers
from benchmarks.measure import CORES, SUITE, Measured, full_search, new_folder, tune
from wekatune.backends.weka.jvm import weka_version
from wekatune.core.options import Options
from wekatune.core.task import Outcome, Task
from wekatune.data.batch import for_each
from wekatune.data.splits import find_sources, load
from wekatune.execution.keys import outcome_keys
from wekatune.execution.runner import Runner, complete
from wekatune.execution.store import FILE_NAME, Store
from wekatune.experiment.fitting import Fitter
from wekatune.experiment.planning import plan_tuning
from wekatune.experiment.tuning import tune_dataset

RESULT = ["nb_wrong", "baseline_wrong", "tuned_wrong", "cv_error", "P", "I"]


class Playback:
    """An executor that answers at once from an earlier run, which leaves only the overhead to time."""

    capacity = 2

    def __init__(self, earlier: Store) -> None:
        self._earlier = earlier

    async def run(self, task: Task) -> list[Outcome]:
        return [self._earlier.get(key) for key in outcome_keys(task, weka_version())]


def overheads(out: Path) -> tuple[float, float]:
    """The seconds that writing a store adds to the run, and the run's CPU seconds inside Weka."""
    plan, seconds = plan_tuning(Options()), []
    with closing(Store(out / FILE_NAME)) as earlier:
        for store in (None, None, Store(new_folder() / FILE_NAME)):  # the first pass warms up
            runner, started = Runner(Playback(earlier), store), time.perf_counter()
            tuned, _ = complete(
                for_each(
                    find_sources([SUITE]),
                    lambda split, runner=runner: tune_dataset(Fitter(runner, plan.rules, split.name), split, plan),
                )
            )
            seconds.append(time.perf_counter() - started)
    return seconds[2] - seconds[1], sum(each.final.training_seconds for each in tuned)


def on_dask() -> Measured:
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        return tune(SUITE, "--scheduler", cluster.scheduler_address)


def numeric_and_whole() -> list[Path]:
    """sklearn-weka-plugin refuses missing values, and learns its labels anew from each fold."""
    sources = {source.train: load(source).train for source in find_sources([SUITE])}
    return [
        file
        for file, data in sources.items()
        if not np.isnan(data.values).any() and not any(data.attributes[at].labels for at in data.features)
    ]


def run() -> list[dict[str, str]]:
    staged, out = full_search(1)
    repeated = tune(SUITE, out=out)
    store_seconds, weka_seconds = overheads(out)
    one_core = tune(SUITE, cores=CORES[:1])
    dask = on_dask()
    side_by_side, results = peers.one_process_a_core(peers.stock, list(SUITE.glob("*_train.arff")))
    stock = pd.DataFrame(results).set_index("dataset").loc[staged.table.index]
    for other in (repeated.table, one_core.table, dask.table, stock):
        np.testing.assert_allclose(other[RESULT].astype(float), staged.table[RESULT], atol=1e-12)
    plain = numeric_and_whole()
    ours_on_plain, (grid_search, _) = tune(*plain), peers.one_process_a_core(peers.grid_search, plain)
    in_turn = stock.seconds.sum()
    rows = [
        ("stock, one dataset after another", in_turn, "the sum of the datasets' times in the next row"),
        ("stock, one process a core", side_by_side, f"staged is {side_by_side / staged.seconds:.2f} times as fast"),
        ("staged, 2 cores", staged.seconds, f"{in_turn / staged.seconds:.2f} times stock; peak {staged.peak_mb} MB"),
        ("staged, 1 core", one_core.seconds, f"{in_turn / one_core.seconds:.2f} times stock"),
        ("staged, 2 Dask workers", dask.seconds, f"{dask.seconds / staged.seconds - 1:+.1%} against threads"),
        ("staged, repeated", repeated.seconds, f"{repeated.seconds / staged.seconds:.1%} of the first run"),
        ("writing the store", store_seconds, f"{store_seconds / staged.seconds:.1%} of the run"),
        ("CPU time in Weka's learners", weka_seconds, f"{weka_seconds / staged.cpu_seconds:.0%} of the process's"),
        (f"staged, {len(plain)} numeric splits", ours_on_plain.seconds, ""),
        ("GridSearchCV, the same", grid_search, f"staged is {grid_search / ours_on_plain.seconds:.2f} times as fast"),
    ]
    return [{"run": name, "seconds": f"{seconds:.1f}", "comparison": note} for name, seconds, note in rows]
