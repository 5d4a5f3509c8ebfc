"""How far a run has come."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Progress:
    done: int = 0
    """Tasks that were performed."""
    reused: int = 0
    """Tasks that the store answered."""
    by_backend: Counter[str] = field(default_factory=Counter)
    """Tasks of both kinds, by the name of the back end that gave their outcomes."""
    planned_effort: int = 0
    done_effort: int = 0
    planned_steps: int = 0
    """Work that reveals its tasks bit by bit counts steps of its own, which then measure the progress."""
    done_steps: int = 0

    @property
    def share(self) -> float:
        if self.planned_steps:
            return self.done_steps / self.planned_steps
        return self.done_effort / (self.planned_effort or 1)


Listener = Callable[[Progress], None]
"""Is told after each task."""
