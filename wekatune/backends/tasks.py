"""Gives a task to the back end that should do it."""

from collections.abc import Callable

from wekatune.backends.compiled import cache
from wekatune.backends.weka import tasks as weka
from wekatune.core.task import Outcome, Task


def perform(task: Task, abandoned: Callable[[], bool] = lambda: False) -> list[Outcome]:
    """Weka is stopped by interrupting its thread, and the kernel by `abandoned`."""
    if task.backlog and cache.is_worth_using(task.backlog):
        from wekatune.backends.compiled import tasks as compiled

        if (outcomes := compiled.perform(task, abandoned)) is not None:
            return outcomes
    return weka.perform(task)
