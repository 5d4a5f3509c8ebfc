"""Puts a runner together from what the user grants: cores, a cluster, time, a folder."""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wekatune.core.errors import counted
from wekatune.core.folder import OutputFolder
from wekatune.core.notices import log, no_effect
from wekatune.execution import store
from wekatune.execution.cluster import Cluster
from wekatune.execution.executors import Executor, Processes, Threads, usable_cores
from wekatune.execution.runner import Progress, Runner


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
                OutputFolder(self.out)  # so that no work is done for a folder that cannot take it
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
                log.info(
                    "Ran %s; %d came from the store.",
                    counted(runner.progress.done, "task"),
                    runner.progress.reused,
                )

    def _executor(self) -> Executor:
        if self.scheduler:
            return Cluster(self.scheduler)
        jobs = self.jobs or usable_cores()
        return Processes(jobs, self.task_cap) if self.task_cap else Threads(jobs)
