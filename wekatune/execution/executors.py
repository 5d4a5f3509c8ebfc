"""Where tasks run on this machine: on threads, or in processes that can be ended."""

import asyncio
import multiprocessing
import os
import queue
import signal
import threading
from concurrent.futures import Future
from typing import Protocol

from pebble import ProcessExpired, ProcessPool

from wekatune.backends.tasks import perform
from wekatune.backends.weka import jvm
from wekatune.backends.weka.jvm import Java
from wekatune.core.errors import LostTaskError
from wekatune.core.task import Outcome, Task


class Executor(Protocol):
    @property
    def capacity(self) -> int:
        """How many tasks to hand over at a time."""

    @property
    def cores(self) -> int:
        """How many it works on at a time."""

    async def run(self, task: Task) -> list[Outcome]: ...

    def close(self) -> None: ...


class _Job:
    """A task on its way through a thread."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.future: Future[list[Outcome]] = Future()
        self._thread: Java = None
        self._lock = threading.Lock()
        self._abandoned = threading.Event()

    def perform(self) -> list[Outcome]:
        threads = jvm.java("java.lang.Thread")
        self._thread = threads.currentThread()
        try:
            return perform(self.task, self._abandoned.is_set)
        finally:
            with self._lock:
                self._thread = None
                threads.interrupted()  # clears the flag, which is not meant for the next task

    def interrupt(self) -> None:
        self._abandoned.set()
        with self._lock:
            if self._thread is not None:
                self._thread.interrupt()


class Threads:
    """Java and the kernel both release the GIL, so threads run them in parallel, in one JVM.

    They are daemons, unlike those of the standard pool: some learners ignore interrupts, and an abandoned task
    must hold up neither the tasks after it nor the exit.
    """

    def __init__(self, jobs: int) -> None:
        self.capacity = self.cores = jobs
        self._inbox: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)
        self._started = 0

    async def run(self, task: Task) -> list[Outcome]:
        job = _Job(task)
        self._inbox.put(job)
        if not self._idle.acquire(blocking=False):
            self._started += 1
            threading.Thread(target=self._work, daemon=True).start()
        try:
            return await asyncio.wrap_future(job.future)
        except asyncio.CancelledError:
            job.interrupt()
            raise

    def _work(self) -> None:
        while job := self._inbox.get():
            wanted = job.future.set_running_or_notify_cancel()
            try:
                outcomes = job.perform() if wanted else []
            except Exception as error:
                self._idle.release()
                job.future.set_exception(error)
            else:
                self._idle.release()
                if wanted:
                    job.future.set_result(outcomes)
        jvm.detach_thread()

    def close(self) -> None:
        for _ in range(self._started):
            self._inbox.put(None)


class Processes:
    """One JVM a process. A task that outlasts `cap` seconds ends with its process, as a TimeoutError."""

    def __init__(self, jobs: int, cap: float | None) -> None:
        self.capacity = self.cores = jobs
        self._cap = cap
        self._pool = ProcessPool(jobs, initializer=_prepare_worker, context=multiprocessing.get_context("spawn"))

    async def run(self, task: Task) -> list[Outcome]:
        try:
            return await asyncio.wrap_future(self._pool.schedule(perform, [task], timeout=self._cap))
        except ProcessExpired as error:
            raise LostTaskError(
                f"A worker process died while fitting {task.learner.short} ({error}). "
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


def usable_cores() -> int:
    """The cores that this process may use. Unlike Python's count, Java's honours a container's quota."""
    return int(jvm.java("java.lang.Runtime").getRuntime().availableProcessors())
