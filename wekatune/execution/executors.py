"""Where tasks run on this machine: on threads, or in processes that can be ended."""

import asyncio
import math
import multiprocessing
import os
import queue
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

from pebble import ProcessExpired, ProcessPool

from wekatune.backends.protocol import Stop
from wekatune.backends.weka import jvm
from wekatune.core.errors import LostTaskError
from wekatune.core.task import Outcome, task_seconds
from wekatune.execution.job import Job

Value = TypeVar("Value")
_SECONDS_TO_END = 0.2
_SECONDS_IN_HAND = 0.3
"""Each thread has about this much work waiting. With more, an urgent job would wait longer for its turn."""
_SECONDS_TO_START = 0.002
"""A job takes about this much longer than its fit and its predictions."""
_WEIGHT_OF_THE_LATEST = 0.1
"""In the running mean of the jobs' times."""


@dataclass(frozen=True)
class _Queued:
    """A job that waits for a thread, or is running on one."""

    job: Job
    future: Future[list[Outcome]] = field(default_factory=Future)
    stop: Stop = field(default_factory=Stop)


class Threads:
    """Back ends release the GIL while they work, so threads run them in parallel, in one JVM.

    They are daemons, unlike those of the standard pool: some learners ignore interrupts, and an abandoned task
    must hold up neither the tasks after it nor the exit.
    """

    def __init__(self, jobs: int) -> None:
        self.capacity = self.cores = jobs
        self._inbox: queue.SimpleQueue[_Queued | None] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._not_yet_started = jobs
        self._usual_seconds = _SECONDS_IN_HAND

    async def perform(self, job: Job) -> list[Outcome]:
        queued = _Queued(job)
        self._inbox.put(queued)
        if self._not_yet_started:
            self._not_yet_started -= 1
            self._start_thread()
        try:
            outcomes = await asyncio.wrap_future(queued.future)
        except asyncio.CancelledError:
            self._abandon(queued)
            raise
        self._adapt_capacity(job, outcomes)
        return outcomes

    def _adapt_capacity(self, job: Job, outcomes: list[Outcome]) -> None:
        """Short jobs are taken ahead, so that the threads go on while the main thread saves and scores.

        A job under a time limit must not wait, since it is told how long it has when it is handed over.
        """
        if outcomes:
            self._usual_seconds += (task_seconds(outcomes) - self._usual_seconds) * _WEIGHT_OF_THE_LATEST
        ahead = int(_SECONDS_IN_HAND / (self._usual_seconds + _SECONDS_TO_START)) if job.seconds == math.inf else 0
        self.capacity = self.cores * (1 + ahead)

    def _abandon(self, queued: _Queued) -> None:
        """If it is running, a new thread stands in, and one leaves once it has ended."""
        if not queued.future.cancel():
            queued.stop.set()
            self._start_thread()
            queued.future.add_done_callback(lambda _: self._inbox.put(None))

    def _start_thread(self) -> None:
        thread = threading.Thread(target=self._work, daemon=True)
        self._threads.append(thread)
        thread.start()

    def _work(self) -> None:
        while queued := self._inbox.get():
            if not queued.future.set_running_or_notify_cancel():
                continue
            try:
                outcomes = queued.job.perform(queued.stop)
            except Exception as error:
                queued.future.set_exception(error)
            else:
                queued.future.set_result(outcomes)
        jvm.detach_thread()

    def close(self) -> None:
        """It waits for the idle threads, since one that takes leave of Java while Python exits can crash it."""
        for _ in self._threads:
            self._inbox.put(None)
        deadline = time.monotonic() + _SECONDS_TO_END
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))


async def beside_the_loop(work: Callable[[], Value]) -> Value:
    """Do slow work that is no task, while tasks go on being handed out. Ctrl-C does not wait for its thread."""
    result: Future[Value] = Future()
    result.set_running_or_notify_cancel()

    def work_and_detach() -> Value:
        try:
            return work()
        finally:
            jvm.detach_thread()

    def run() -> None:
        try:
            result.set_result(work_and_detach())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)


class Processes:
    """One JVM a process. A task that outlasts `cap` seconds ends with its process, as a TimeoutError."""

    def __init__(self, jobs: int, cap: float | None) -> None:
        self.capacity = self.cores = jobs
        self._cap = cap
        self._pool = ProcessPool(jobs, initializer=_prepare_worker, context=multiprocessing.get_context("spawn"))

    async def perform(self, job: Job) -> list[Outcome]:
        try:
            return await asyncio.wrap_future(self._pool.schedule(job.perform, timeout=self._cap))
        except ProcessExpired as error:
            raise LostTaskError(
                f"A worker process died while fitting {job.task.learner.short} ({error}). "
                "If memory ran out, lower --jobs or --memory."
            ) from error

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()


def _prepare_worker() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a Python handler would wait for Java to return
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    jvm.start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
