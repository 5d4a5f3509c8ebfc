"""Measures a method's own time: its search, its refit and its predictions.

Starting Python and Java, reading files, the baselines and the page are left out, for us and for every peer.
Each contender gets a new process, so that none finds Java warmed up by another.
"""

import asyncio
import json
import multiprocessing
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import rivals
from benchmarks.measure import CORES, measure, new_folder
from wekatune.core.dataset import Fold, Rows
from wekatune.core.metrics import Predictions, error
from wekatune.core.task import Outcome
from wekatune.data.splits import find_sources, load
from wekatune.execution.resources import Resources
from wekatune.execution.runner import Runner, complete
from wekatune.experiment.fitting import Fit, Fitter
from wekatune.experiment.outside import frame_of
from wekatune.search.choice import Rules
from wekatune.search.method import Method

_THEIR_PYTHON = Path(__file__).parents[1] / ".venv-rivals/bin/python"
_SPAWN = multiprocessing.get_context("spawn")
_USUAL = Rules()


@dataclass(frozen=True)
class Showing:
    fits: list[Fit]
    started: float
    ended: float
    cpu_seconds: float
    """With Java's compiler and collector."""
    peak_mb: int

    @property
    def seconds(self) -> float:
        return self.ended - self.started

    @property
    def times(self) -> dict[str, float]:
        return {"seconds": self.seconds, "CPU seconds": self.cpu_seconds}

    @property
    def training_seconds(self) -> float:
        """The tasks' CPU time: the searches and the refits."""
        return sum(fit.training_seconds for fit in self.fits)

    def errors(self, folds: Sequence[Fold]) -> list[float]:
        return [
            error(Predictions.pooled([fit.probabilities], [test]))
            for fit, (_, test) in zip(self.fits, folds, strict=True)
        ]


def suite(folder: Path, only: Sequence[str] = ()) -> dict[str, Fold]:
    splits = map(load, find_sources([folder], only))
    return {split.name: (Rows.of(split.train), Rows.of(split.test)) for split in splits}


def assert_alike(first: Sequence[Fit], second: Sequence[Fit]) -> None:
    """The same choices at the same cross-validation errors, and the same predictions."""
    for one, other in zip(first, second, strict=True):
        assert one.choice.best.setting == other.choice.best.setting
        np.testing.assert_allclose(one.choice.best.error, other.choice.best.error, atol=1e-12)
        np.testing.assert_array_equal(one.probabilities, other.probabilities)


def enter(method: Method, folds: Sequence[Fold], rules: Rules = _USUAL, **resources: Any) -> Showing:
    if method.is_outside:
        return _theirs(method.name, folds)
    with ProcessPoolExecutor(1, _SPAWN) as new_process:
        return new_process.submit(here, method, folds, rules, **resources).result()


def here(method: Method, folds: Sequence[Fold], rules: Rules = _USUAL, **resources: Any) -> Showing:
    """Like `enter`, in this process."""
    with Resources(**resources).runner() as runner:
        method.check()  # Weka lists its classes for this, which is part of starting up
        started, used = time.monotonic(), time.process_time()
        fits = complete(fit_all(runner, method, folds, rules))
        ended, used = time.monotonic(), time.process_time() - used
    peak_kb = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return Showing(fits, started, ended, used, int(peak_kb) // 1024)


async def fit_all(runner: Runner, method: Method, folds: Sequence[Fold], rules: Rules) -> list[Fit]:
    return await asyncio.gather(
        *(Fitter(runner, rules, "").fit(method, fold, always_search=bool(method.grid)) for fold in folds)
    )


def stock(jobs: Sequence[tuple[Method, Fold]]) -> list[Showing]:
    """Weka's CVParameterSelection uses one core. So that it has as many as we do, it gets one process on each."""
    free_cores = _SPAWN.Queue()
    for core in CORES:
        free_cores.put(core)
    with ProcessPoolExecutor(len(CORES), _SPAWN, _pin, [free_cores]) as pool:
        running = [pool.submit(here, method, [fold], Rules(engine="stock"), jobs=1) for method, fold in jobs]
        return [each.result() for each in running]


def _pin(free_cores: Any) -> None:
    os.sched_setaffinity(0, [free_cores.get()])


def _theirs(name: str, folds: Sequence[Fold]) -> Showing:
    folder = new_folder()
    for at, (train, test) in enumerate(folds):
        labelled = frame_of(train.copy_out()).assign(**{rivals.LABEL: train.classes.astype(int)})
        labelled.to_parquet(folder / f"{at}.train.parquet")
        frame_of(test.copy_out()).to_parquet(folder / f"{at}.test.parquet")
    peak_mb = measure(_THEIR_PYTHON, rivals.__file__, name, folder).peak_mb
    times = pd.DataFrame(json.loads((folder / f"{at}.times.json").read_text()) for at in range(len(folds)))
    fits = []
    for at, (_, test) in enumerate(folds):
        classes = map(str, range(len(test.dataset.labels)))
        found = pd.read_parquet(folder / f"{at}.answers.parquet").reindex(columns=list(classes), fill_value=0)
        fits.append(Fit(Outcome(found.to_numpy(np.float64)), None, times.cpu_seconds[at]))
    return Showing(fits, times.started.min(), times.ended.max(), times.cpu_seconds.sum(), peak_mb)
