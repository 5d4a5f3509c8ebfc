"""Gathers short jobs into batches, since a trip through Dask's scheduler costs about as much as one of them."""

import asyncio
import math
from collections.abc import Callable, Hashable
from concurrent.futures import Future

from wekatune.core.task import Outcome, task_seconds
from wekatune.execution.job import Job

Waiting = tuple[Job, Future[list[Outcome]]]
_BATCH_SECONDS = 0.4
_MOST_JOBS = 16
_GATHERING_SECONDS = 0.005
"""The jobs that follow a finished batch arrive within this."""


class Batcher:
    def __init__(self, send: Callable[[list[Waiting]], None]) -> None:
        self.usual_size = 1
        """How many jobs like the latest one fit into a batch."""
        self._send = send
        self._open: list[Waiting] = []
        self._open_seconds = 0.0
        self._seconds_taken: dict[Hashable, float] = {}

    def add(self, job: Job, result: Future[list[Outcome]]) -> None:
        """A job goes alone unless one like it was short. So does one under a time limit, which must not wait."""
        seconds = self._seconds_taken.get(_kind(job), math.inf)
        if seconds > _BATCH_SECONDS / 2 or job.seconds < math.inf:
            self._send([(job, result)])
            return
        self.usual_size = min(int(_BATCH_SECONDS / max(seconds, 1e-9)), _MOST_JOBS)
        if not self._open:
            asyncio.get_running_loop().call_later(_GATHERING_SECONDS, self._flush)
        self._open.append((job, result))
        self._open_seconds += seconds
        if self._open_seconds >= _BATCH_SECONDS or len(self._open) == _MOST_JOBS:
            self._flush()

    def note(self, job: Job, outcomes: list[Outcome]) -> None:
        if outcomes:
            self._seconds_taken[_kind(job)] = task_seconds(outcomes)

    def _flush(self) -> None:
        batch = [(job, result) for job, result in self._open if not result.cancelled()]
        self._open = []
        self._open_seconds = 0.0
        if batch:
            self._send(batch)


def _kind(job: Job) -> Hashable:
    """Jobs of one kind take about as long as each other. Their options and folds may differ."""
    task = job.task
    return (
        task.train.dataset.digest,
        task.learner.name,
        task.stages,
        task.keep,
        tuple(each.name for each in job.backends),
    )
