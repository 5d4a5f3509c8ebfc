"""Replays a stored run on any number of workers, with the real search and queue and a simulated clock.

A task takes the CPU time that the store has for it. Sending it, and starting a worker, take no time.
"""

import asyncio
import selectors
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.own_time import fit_folds
from wekatune.backends.registry import DEFAULT_BACKENDS
from wekatune.core.dataset import Fold
from wekatune.core.task import Outcome, task_seconds
from wekatune.execution.job import Job
from wekatune.execution.runner import Runner
from wekatune.execution.store import FILE_NAME, Store
from wekatune.options.groups import SearchOptions
from wekatune.search.context import SearchContext
from wekatune.search.method import Method


class Simulated(NamedTuple):
    seconds: float
    """From start to end."""
    task_seconds: list[float]
    """Of each task, in the order in which they started."""


def simulate(out: Path, method: Method, folds: Sequence[Fold], search: SearchOptions, workers: int) -> Simulated:
    """`out` is the folder of a real run with the same method, folds and options."""
    executor = _ReplayingExecutor(Store(out / FILE_NAME), workers)
    context = SearchContext(Runner(executor, DEFAULT_BACKENDS), search)
    with closing(executor), asyncio.Runner(loop_factory=_SimulatedLoop) as simulation:
        simulation.run(fit_folds(context, method, folds))
        return Simulated(simulation.get_loop().time(), executor.task_seconds)


class _Clock(selectors.SelectSelector):
    """An event loop waits by calling `select`. This one moves its time forward instead of waiting."""

    now = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        assert timeout is not None, "nothing is left to wait for"
        self.now += timeout
        return []


class _SimulatedLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._clock = _Clock()
        super().__init__(self._clock)

    def time(self) -> float:
        return self._clock.now


class _ReplayingExecutor:
    """Answers each job from the store, after as long as its task took."""

    def __init__(self, store: Store, workers: int) -> None:
        self.capacity = workers
        self.cores = workers
        self.task_seconds: list[float] = []
        self._store = store

    async def perform(self, job: Job) -> list[Outcome]:
        outcomes = self._stored_outcomes(job)
        seconds = task_seconds(outcomes)
        self.task_seconds.append(seconds)
        await asyncio.sleep(seconds)
        return outcomes

    def _stored_outcomes(self, job: Job) -> list[Outcome]:
        """Return the outcomes of the first back end that performed the task. One that none did is performed now."""
        for backend in job.backends:
            keys = backend.keys(job.task)
            stored = self._store.get_many(keys)
            if all(key in stored for key in keys):
                return [replace(stored[key], backend=backend.name) for key in keys]
        outcomes = job.perform()  # with cores to spare, a final fit is split into tasks that the real run did not have
        performer = next(backend for backend in job.backends if backend.name == outcomes[0].backend)
        self._store.put(dict(zip(performer.keys(job.task), outcomes, strict=True)))
        return outcomes

    def close(self) -> None:
        self._store.close()
