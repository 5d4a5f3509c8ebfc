"""The unit of work: fit a learner on some rows, and predict others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import msgspec
import numpy as np

from wekatune.core.dataset import Floats, Rows
from wekatune.core.learner import Learner

Keep = Literal["predictions", "size", "model"]


class Facts(msgspec.Struct, frozen=True, omit_defaults=True):
    """What is known of a fitted model, as far as its task asked."""

    text: str = ""
    """The model as Weka prints it."""
    bytes: int = 0
    structure: tuple[float, str] | None = None
    """Its size in its own unit, such as tree nodes."""
    options: list[str] = []
    """What a CVParameterSelection chose."""
    cv_error: float | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    probabilities: Floats = field(default_factory=lambda: np.empty((0, 0)))
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    facts: Facts = field(default_factory=Facts)
    model: bytes | None = None
    refusal: str | None = None
    """Why there are no predictions."""
    kernel: str = ""
    """The version of the compiled kernel that gave it, or nothing if Weka did."""


def task_seconds(outcomes: Sequence[Outcome]) -> float:
    """The CPU time of the task that gave them. Each stage's fit includes those before it."""
    return outcomes[-1].fit_seconds + sum(outcome.predict_seconds for outcome in outcomes)


@dataclass(frozen=True, eq=False)
class Task:
    learner: Learner
    train: Rows
    test: Rows
    stages: tuple[int, ...] = ()
    """Rising counts of rounds to score in one run. Each has its own outcome."""
    rounds_option: str = "I"
    """The learner's option that counts rounds."""
    keep: Keep = "predictions"
    series: str = ""
    """Tasks whose times are compared form a series, and are not answered by runs outside it."""
    seconds: float = math.inf
    """After this long it starts no further round, and gives the outcomes of the stages that it has reached."""
    backlog: float = 0.0
    """Above 0 if the compiled kernel may do it: the seconds that Weka would take for all such tasks that wait."""

    @property
    def learners(self) -> list[Learner]:
        """The learner behind each outcome."""
        return [self.learner.with_setting({self.rounds_option: str(stage)}) for stage in self.stages] or [self.learner]

    @property
    def effort(self) -> int:
        """A rough measure of the work, for ordering tasks and estimating the time left."""
        return self.train.cells

    def only(self, positions: list[int]) -> "Task":
        return replace(self, stages=tuple(self.stages[at] for at in positions)) if self.stages else self
