"""Where tasks run on this machine: on threads, or in processes that can be ended."""

import asyncio
import multiprocessing
import os
import queue
import signal
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field

from pebble import ProcessExpired, ProcessPool

from wekatune.backends.protocol import Stop
from wekatune.backends.weka import jvm
from wekatune.core.errors import LostTaskError
from wekatune.core.task import Outcome
from wekatune.execution.job import Job

_SECONDS_TO_END = 0.2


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
        self._idle = threading.Semaphore(0)
        self._threads: list[threading.Thread] = []

    async def perform(self, job: Job) -> list[Outcome]:
        queued = _Queued(job)
        self._inbox.put(queued)
        if not self._idle.acquire(blocking=False):
            thread = threading.Thread(target=self._work, daemon=True)
            self._threads.append(thread)
            thread.start()
        try:
            return await asyncio.wrap_future(queued.future)
        except asyncio.CancelledError:
            queued.stop.set()
            raise

    def _work(self) -> None:
        """The thread counts as idle before it hands in a result, or the next job would start another thread."""
        while queued := self._inbox.get():
            if not queued.future.set_running_or_notify_cancel():
                self._idle.release()
                continue
            try:
                outcomes = queued.job.perform(queued.stop)
            except Exception as error:
                self._idle.release()
                queued.future.set_exception(error)
            else:
                self._idle.release()
                queued.future.set_result(outcomes)
        jvm.detach_thread()

    def close(self) -> None:
        """It waits for the idle threads, since one that takes leave of Java while Python exits can crash it."""
        for _ in self._threads:
            self._inbox.put(None)
        deadline = time.monotonic() + _SECONDS_TO_END
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))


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
