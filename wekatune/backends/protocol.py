"""What a back end is: something that performs tasks, and can say which outcomes in a store are its own."""

import hashlib
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from wekatune.core.learner import Learner
from wekatune.core.task import Outcome, Task


class Stop:
    """Tells a running task that nobody waits for it any longer. Any thread may set it.

    A task that may be stopped must not run on the main thread, where JPype takes an interrupt for Ctrl-C.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_set = False
        self._action: Callable[[], None] | None = None

    def is_set(self) -> bool:
        return self._is_set

    def set(self) -> None:
        with self._lock:
            self._is_set = True
            if self._action:
                self._action()

    @contextmanager
    def calling(self, action: Callable[[], None]) -> Iterator[None]:
        """For work that cannot poll `is_set`: call `action` if the stop is set inside this block."""
        with self._lock:
            self._action = action
        try:
            yield
        finally:
            with self._lock:
                self._action = None


@dataclass(frozen=True)
class Conditions:
    """What a back end is told beside the task. None of it may change an outcome, only whether there is one."""

    seconds: float = math.inf
    """After this long it starts no further round, and gives the outcomes of the stages that it has reached."""
    backlog: int = 0
    """The effort of all waiting tasks of this kind. A back end that is slow to start can tell from it if that pays."""
    has_fallback: bool = False
    """Whether another back end will perform the task if this one declines."""
    stop: Stop = field(default_factory=Stop)


class Backend(Protocol):
    """A back end is sent to workers with each task, so it holds no state."""

    @property
    def name(self) -> str:
        """Run records give each back end's share of the tasks under this name."""

    def version(self, learner: Learner | None = None) -> str:
        """The software that would fit this learner. A cluster's workers must have the same."""

    def takes(self, task: Task) -> bool:
        """Whether the task is of a kind that it knows. This is asked of every task, so it must be quick."""

    def keys(self, task: Task) -> list[bytes]:
        """The store's key for each of the task's outcomes. It changes with anything that could change the outcome."""

    def perform(self, task: Task, conditions: Conditions) -> list[Outcome] | None:
        """An outcome for each stage, or None if it declines after all. A learner's refusal is an outcome too."""


def outcome_keys(task: Task, version: str, other_inputs: str = "") -> list[bytes]:
    """A checksum for each outcome. The rows' digests stand for the data's content and for the seed of the folds."""
    shared = f"{version}\n{task.train.digest}\n{task.test.digest}\n{task.keep}{task.series}{other_inputs}"
    return [hashlib.sha256(f"{shared}\n{learner}".encode()).digest() for learner in task.learners]
