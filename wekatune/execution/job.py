"""A task on its way to a thread, a process or a cluster's worker, and what takes it there."""

import math
from dataclasses import dataclass, replace
from typing import Protocol

from wekatune.backends.protocol import Backend, Conditions, Stop
from wekatune.core.task import Outcome, Task


@dataclass(frozen=True)
class Job:
    task: Task
    backends: tuple[Backend, ...]
    """Those that take the task, in the order in which they are asked."""
    seconds: float = math.inf
    backlog: int = 0

    @property
    def versions(self) -> list[str]:
        """The software that would perform it in this process."""
        return [backend.version(self.task.learner) for backend in self.backends]

    def perform(self, stop: Stop | None = None) -> list[Outcome]:
        """Ask each back end in turn. There are no outcomes if all decline."""
        for backend in self.backends:
            has_fallback = backend is not self.backends[-1]
            conditions = Conditions(self.seconds, self.backlog, has_fallback, stop or Stop())
            outcomes = backend.perform(self.task, conditions)
            if outcomes is not None:
                return [replace(outcome, backend=backend.name) for outcome in outcomes]
        return []


class Executor(Protocol):
    @property
    def capacity(self) -> int:
        """How many jobs to hand over at a time."""

    @property
    def cores(self) -> int:
        """How many it works on at a time."""

    async def perform(self, job: Job) -> list[Outcome]: ...

    def close(self) -> None: ...
