"""Measures a method's own time: its search, its refit and its predictions.

Starting Python and Java, reading files, the baselines and the page are left out, as they are for every rival.
The public functions of wekatune include those, so this module calls the search itself.
"""

import asyncio
import multiprocessing
import os
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing.queues import Queue
from pathlib import Path

import numpy as np

from benchmarks.common import CORES, Figures
from wekatune.core.dataset import Fold
from wekatune.execution.event_loop import complete
from wekatune.execution.resources import open_runner
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import error
from wekatune.options.groups import Resources, SearchOptions
from wekatune.search.context import SearchContext
from wekatune.search.fit import Fit
from wekatune.search.method import Method
from wekatune.search.tuning import fit_method, tune_and_fit

_SPAWN = multiprocessing.get_context("spawn")
_DEFAULT_SEARCH = SearchOptions()
_DEFAULT_RESOURCES = Resources()


@dataclass(frozen=True)
class TimedFits:
    """A method's fit on each of some folds, and what they took together."""

    fits: list[Fit]
    started: float
    ended: float
    cpu_seconds: float
    """Of the whole process, so with Java's compiler and garbage collector."""
    peak_mb: int

    @property
    def seconds(self) -> float:
        return self.ended - self.started

    @property
    def times(self) -> Figures:
        return {"seconds": self.seconds, "CPU seconds": self.cpu_seconds}

    @property
    def training_seconds(self) -> float:
        """The CPU time of the searches and the refits."""
        return sum(fit.training_seconds for fit in self.fits)

    @property
    def refit_seconds(self) -> float:
        """The CPU time of the refits alone."""
        return sum(fit.fitted.fit_seconds for fit in self.fits)

    def errors(self, folds: Sequence[Fold]) -> list[float]:
        errors = []
        for fit, (_, test) in zip(self.fits, folds, strict=True):
            predictions = Predictions.pooled([fit.fitted.probabilities], [test])
            errors.append(error(predictions))
        return errors


def assert_same_fits(first: Sequence[Fit], second: Sequence[Fit]) -> None:
    """Check for the same choices at the same cross-validation errors, and the same predictions."""
    for one, other in zip(first, second, strict=True):
        assert one.choice.best.setting == other.choice.best.setting
        assert one.choice.best.error is not None and other.choice.best.error is not None
        np.testing.assert_allclose(one.choice.best.error, other.choice.best.error, atol=1e-12)
        np.testing.assert_array_equal(one.fitted.probabilities, other.fitted.probabilities)


def time_in_new_process(
    method: Method,
    folds: Sequence[Fold],
    search: SearchOptions = _DEFAULT_SEARCH,
    resources: Resources = _DEFAULT_RESOURCES,
) -> TimedFits:
    """The new process keeps a method from finding Java warmed up by another."""
    with ProcessPoolExecutor(1, _SPAWN) as process:
        return process.submit(time_in_this_process, method, folds, search, resources).result()


def time_in_this_process(
    method: Method,
    folds: Sequence[Fold],
    search: SearchOptions = _DEFAULT_SEARCH,
    resources: Resources = _DEFAULT_RESOURCES,
) -> TimedFits:
    with open_runner(resources) as runner:
        method.check()  # this starts Java and lists Weka's classes, which must not be timed
        started = time.monotonic()
        cpu_at_start = time.process_time()
        fits = complete(fit_folds(SearchContext(runner, search), method, folds))
        ended = time.monotonic()
        cpu_seconds = time.process_time() - cpu_at_start
    return TimedFits(fits, started, ended, cpu_seconds, _peak_mb())


async def fit_folds(context: SearchContext, method: Method, folds: Sequence[Fold]) -> list[Fit]:
    fit = tune_and_fit if method.tunes_itself else fit_method
    return await asyncio.gather(*(fit(context, method, train, test) for train, test in folds))


def _peak_mb() -> int:
    """Unlike `getrusage`, this leaves out the memory that the parent had when it started this process."""
    lines = Path("/proc/self/status").read_text().splitlines()
    [line] = [line for line in lines if line.startswith("VmHWM:")]
    kilobytes = int(line.split()[1])
    return kilobytes // 1024


def time_stock(searches: Sequence[tuple[Method, Fold]]) -> list[TimedFits]:
    """Time Weka's CVParameterSelection. It uses one core, so to be fair it gets a process on each of ours."""
    free_cores = _SPAWN.Queue()
    for core in CORES:
        free_cores.put(core)
    stock = SearchOptions(engine="stock")
    one_thread = Resources(jobs=1)
    with ProcessPoolExecutor(len(CORES), _SPAWN, initializer=_take_core, initargs=(free_cores,)) as pool:
        futures = [pool.submit(time_in_this_process, method, [fold], stock, one_thread) for method, fold in searches]
        return [future.result() for future in futures]


def _take_core(free_cores: "Queue[int]") -> None:
    os.sched_setaffinity(0, [free_cores.get()])
