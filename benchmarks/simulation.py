"""Replays a stored run on any number of workers, with the real search and queue and a clock that jumps ahead.

A task takes the CPU time that the store has for it. Sending it, and each worker's start, take none.
"""

import asyncio
import selectors
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.contest import fit_all
from wekatune.backends.compiled import cache
from wekatune.backends.weka import jvm
from wekatune.core.dataset import Fold
from wekatune.core.task import Outcome, Task, task_seconds
from wekatune.execution import store
from wekatune.execution.keys import key_for, outcome_keys
from wekatune.execution.runner import Runner
from wekatune.search.choice import Rules
from wekatune.search.method import Method


class _Clock(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> list:
        assert timeout is not None, "nothing is left to wait for"
        self.now += timeout
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._clock = _Clock()
        super().__init__(self._clock)

    def time(self) -> float:
        return self._clock.now


class _Replay:
    """An executor that answers from the store, and takes as long as the task did."""

    def __init__(self, stored: store.Store, workers: int) -> None:
        self.capacity = self.cores = workers
        self.task_seconds: list[float] = []
        self._stored = stored

    async def run(self, task: Task) -> list[Outcome]:
        kernel = cache.version() if task.backlog else ""
        keys = outcome_keys(task, jvm.weka_version())
        outcomes = [self._stored.get(key_for(kernel, key)) or self._stored.get(key) for key in keys]
        self.task_seconds.append(seconds := task_seconds(outcomes))
        await asyncio.sleep(seconds)
        return outcomes

    def close(self) -> None:
        self._stored.close()


def simulate(out: Path, method: Method, folds: Sequence[Fold], rules: Rules, workers: int) -> tuple[float, list[float]]:
    """The seconds from start to end, and those of each task."""
    replay = _Replay(store.Store(out / store.FILE_NAME), workers)
    with closing(replay), asyncio.Runner(loop_factory=_Loop) as loop:
        loop.run(fit_all(Runner(replay), method, folds, rules))
        return loop.get_loop().time(), replay.task_seconds
