"""The unit of work: fit a learner on some rows, and predict others."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

import msgspec
import numpy as np

from wekatune.core.dataset import Floats, Rows
from wekatune.core.learner import Learner
from wekatune.core.rounds import GrownTree

Keep = Literal["predictions", "size", "model", "part", "rounds"]
"""What a task returns of its model: nothing but the predictions, also its size, or also the model itself.

A part is a model without its text. In place of a model, the kernel can give the rounds that Weka would go through.
"""


class ModelFacts(msgspec.Struct, frozen=True, omit_defaults=True):
    """What is known of a fitted model, as far as its task asked."""

    text: str = ""
    """The model as Weka prints it."""
    bytes: int = 0
    structure: tuple[float, str] | None = None
    """Its size in a unit of its own, such as tree nodes."""
    options: list[str] = []
    """The options that a CVParameterSelection chose."""
    cv_error: float | None = None
    """The error at which it chose them."""


@dataclass(frozen=True, eq=False)
class Outcome:
    probabilities: Floats = field(default_factory=lambda: np.empty((0, 0)))
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    facts: ModelFacts = field(default_factory=ModelFacts)
    model: bytes | None = None
    refusal: str | None = None
    """Why there are no predictions."""
    backend: str = ""
    """The name of the back end that gave it."""


def task_seconds(outcomes: Sequence[Outcome]) -> float:
    """The CPU time of the task that gave these outcomes. Each stage's fit includes those before it."""
    return outcomes[-1].fit_seconds + sum(outcome.predict_seconds for outcome in outcomes)


@dataclass(frozen=True, eq=False)
class Task:
    learner: Learner
    train: Rows
    test: Rows
    stages: tuple[int, ...] = ()
    """Rising counts of rounds to score in one fit. Each count has an outcome of its own."""
    rounds_option: str = "I"
    """The learner's option that counts rounds."""
    keep: Keep = "predictions"
    stops_early: bool = False
    """Whether a fit may end once the test rows' score stops improving. Its later stages then have no probabilities."""
    series: str = ""
    """Tasks whose times are compared form a series. The store answers them only from the same series."""
    trees: tuple[GrownTree, ...] | None = None
    """Those of an AdaBoostM1 that is only to be put together. The store's key shows that there are some, not which."""

    @property
    def learners(self) -> list[Learner]:
        """The learner behind each outcome."""
        if not self.stages:
            return [self.learner]
        return [_after_rounds(self.learner, self.rounds_option, stage) for stage in self.stages]

    @property
    def effort(self) -> int:
        """A rough measure of the work, for ordering tasks and estimating the time left."""
        return self.train.cells

    def is_as_much_work_as(self, other: "Task") -> bool:
        """The same learner, on at least as many rows of the same dataset. Folds may differ by a row."""
        is_alike = self.learners == other.learners and self.train.dataset is other.train.dataset
        return is_alike and len(self.train) >= len(other.train) - 1

    def only(self, positions: list[int]) -> "Task":
        """The task that gives just these of its outcomes."""
        if not self.stages:
            return self
        return replace(self, stages=tuple(self.stages[position] for position in positions))


@lru_cache(maxsize=4096)
def _after_rounds(learner: Learner, option: str, rounds: int) -> Learner:
    """Every fold of every dataset asks for the same few."""
    return learner.with_setting({option: str(rounds)})
