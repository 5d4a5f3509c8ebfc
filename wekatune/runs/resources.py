"""Puts a runner together from what the user grants: cores, a cluster, time, a folder."""

import gc
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from wekatune.errors import InputError, counted, no_effect
from wekatune.files import make_folder
from wekatune.runs import store
from wekatune.runs.cluster import Cluster
from wekatune.runs.executors import Executor, Processes, Threads, usable_cores
from wekatune.runs.runner import Progress, Runner

_log = logging.getLogger(__name__)


def seconds(time: str | float | None, flag: str) -> float | None:
    """A time as users give it: a number of seconds, or text such as `10m`."""
    if time is None or (isinstance(time, Real) and time >= 0):
        return None if time is None else float(time)
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(s|m|min|h|)", str(time).strip().lower())
    if not match or not float(match[1]):
        raise InputError(f"{flag} {time}: give a time above zero, such as 90, 90s, 10m or 2h.")
    return float(match[1]) * {"m": 60, "min": 60, "h": 3600}.get(match[2], 1)


@dataclass(frozen=True)
class Resources:
    out: Path | None = None
    jobs: int | None = None
    scheduler: Any = None
    """A Dask scheduler's address, or a client."""
    fresh: bool = False
    time_limit: float | None = None
    task_cap: float | None = None
    listener: Callable[[Progress], None] = lambda progress: None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}. Give 1 or more, or leave it out to use every core.")
        if self.scheduler and self.task_cap:
            raise InputError("A cluster cannot end a running task. Drop --task-cap or --scheduler.")

    @contextmanager
    def runner(self) -> Iterator[Runner]:
        if self.scheduler and self.jobs:
            no_effect("--jobs", "the cluster's workers have their own threads")
        if self.fresh and not self.out:
            no_effect("--fresh", "without --out there is no store")
        with ExitStack() as stack:
            # JPype runs Python's collector after each of Java's, so spare it all that is already loaded.
            gc.freeze()
            stack.callback(gc.unfreeze)
            kept = None
            if self.out:
                make_folder(self.out)
                kept = stack.enter_context(closing(store.Store(self.out / store.FILE_NAME)))
            runner = Runner(
                stack.enter_context(closing(self._executor())),
                kept,
                fresh=self.fresh,
                time_limit=self.time_limit,
                task_cap=self.task_cap,
                listener=self.listener,
            )
            yield runner
            if runner.progress.reused:
                _log.info(
                    "Ran %s; %d came from the store.",
                    counted(runner.progress.done, "task"),
                    runner.progress.reused,
                )

    def _executor(self) -> Executor:
        if self.scheduler:
            return Cluster(self.scheduler)
        jobs = self.jobs or usable_cores()
        return Processes(jobs, self.task_cap) if self.task_cap else Threads(jobs)
