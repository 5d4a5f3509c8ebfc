"""The kernel as a back end. Numba is imported only once a task is worth it."""

from dataclasses import dataclass

from wekatune.backends.compiled import cache, coverage
from wekatune.backends.protocol import Backend, Conditions, outcome_keys
from wekatune.core.learner import Learner
from wekatune.core.task import Outcome, Task


@dataclass(frozen=True)
class CompiledBackend:
    weka: Backend
    """The Weka whose answers it gives."""
    name: str = "compiled"

    def version(self, learner: Learner | None = None) -> str:
        return f"kernel {cache.version()} for {self.weka.version()}"

    def takes(self, task: Task) -> bool:
        return coverage.covers(task)

    def keys(self, task: Task) -> list[bytes]:
        return outcome_keys(task, self.version())

    def perform(self, task: Task, conditions: Conditions) -> list[Outcome] | None:
        """It declines while Weka would be quicker than loading or compiling it, and where it cannot be sure."""
        seconds_for_weka = coverage.weka_seconds(task) * conditions.backlog / max(task.effort, 1)
        if not conditions.has_fallback:
            seconds_for_weka = max(seconds_for_weka, cache.WORTH_LOADING)
        if not cache.is_worth_using(seconds_for_weka):
            return None
        from wekatune.backends.compiled import tasks

        return tasks.perform(task, conditions)
