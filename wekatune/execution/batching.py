"""Gathers short jobs into batches, since a trip through Dask's scheduler costs about as much as one of them."""

import asyncio
import math
from collections.abc import Callable, Hashable
from concurrent.futures import Future

from wekatune.core.task import Outcome, task_seconds
from wekatune.execution.job import Job

Waiting = tuple[Job, Future[list[Outcome]]]
_MOST_SECONDS = 1.5
_LEAST_SECONDS = 0.001
"""A job takes this long even if its fit takes no time."""
_MOST_JOBS = 50
_FEWEST_BATCHES_A_CORE = 8
"""Batches shrink as the work runs out, so that all cores finish together."""
_GATHERING_SECONDS = 0.005
"""The jobs that follow a finished batch arrive within this."""


class Batcher:
    def __init__(self, send: Callable[[list[Waiting]], None]) -> None:
        self.usual_size = 1
        """How many jobs like the latest one fit into a batch."""
        self._send = send
        self._open: list[Waiting] = []
        self._open_seconds = 0.0
        self._seconds_a_cell: dict[Hashable, float] = {}

    def add(self, job: Job, result: Future[list[Outcome]], cores: int) -> None:
        """A job goes alone unless one like it was short. So does one under a time limit, which must not wait."""
        seconds_a_cell = self._seconds_a_cell.get(_kind(job), math.inf)
        seconds = seconds_a_cell * max(job.task.effort, 1)
        batch_seconds = min(seconds_a_cell * max(job.backlog, 1) / cores / _FEWEST_BATCHES_A_CORE, _MOST_SECONDS)
        if seconds > batch_seconds / 2 or job.seconds < math.inf:
            self._send([(job, result)])
            return
        self.usual_size = min(int(batch_seconds / seconds), _MOST_JOBS)
        if not self._open:
            asyncio.get_running_loop().call_later(_GATHERING_SECONDS, self._flush)
        self._open.append((job, result))
        self._open_seconds += seconds
        if self._open_seconds >= batch_seconds or len(self._open) == _MOST_JOBS:
            self._flush()

    def note(self, job: Job, outcomes: list[Outcome]) -> None:
        if outcomes:
            self._seconds_a_cell[_kind(job)] = max(task_seconds(outcomes), _LEAST_SECONDS) / max(job.task.effort, 1)

    def _flush(self) -> None:
        batch = [(job, result) for job, result in self._open if not result.cancelled()]
        self._open = []
        self._open_seconds = 0.0
        if batch:
            self._send(batch)


def _kind(job: Job) -> Hashable:
    """Jobs of one kind take about as long for each cell. Their data, options and folds may differ."""
    task = job.task
    return task.learner.name, task.stages, task.keep, tuple(each.name for each in job.backends)
