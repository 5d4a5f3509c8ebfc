"""What a search answers: the chosen learner, and how each candidate fared."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

import msgspec

from wekatune.core.learner import Learner
from wekatune.metrics.measure import Metric
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import error

MEMBER = "member"
"""In an ensemble's trials, the one key of the setting. Its value is the member's name."""


class State(StrEnum):
    SCORED = "scored"
    DROPPED = "dropped"
    """It fell behind early, and its figures cover the folds until then."""
    REFUSED = "refused"
    OUT_OF_TIME = "out of time"
    UNTRIED = "untried"
    """It was not cross-validated: there was nothing to choose between, or it is a member for data of another size."""


class Trial(msgspec.Struct, frozen=True, omit_defaults=True):
    """The cross-validation of one setting of a grid, or of one member of an ensemble."""

    setting: dict[str, str]
    state: State
    error: float | None = None
    score: float | None = None
    """By the metric that chooses."""
    dropped_after: int | None = None
    """The folds that it had run when it was dropped."""
    refusal: str | None = None
    seconds: float | None = None
    """The CPU time that a member took."""
    sample: int | None = None
    """The rows that a member was fitted on, if not on all."""
    hurried: bool = False
    """Whether the time limit made that sample smaller."""

    @classmethod
    def scored(cls, setting: dict[str, str], predictions: Predictions, metric: Metric) -> Self:
        return cls(setting, State.SCORED, error(predictions), metric.score(predictions))

    @classmethod
    def unscored(cls, setting: dict[str, str], refusal: Exception | None) -> Self:
        """A trial that was refused, or else ran out of time."""
        if refusal is None:
            return cls(setting, State.OUT_OF_TIME)
        return cls(setting, State.REFUSED, refusal=str(refusal))

    @property
    def name(self) -> str:
        """The member's name, or the setting as in `P=80 I=40`."""
        return self.setting.get(MEMBER) or _spelled_out(self.setting)

    @property
    def complete(self) -> bool:
        return self.state is State.SCORED

    def loss(self, metric: Metric) -> float:
        """The score as something to minimise. A trial without a score is the worst."""
        return metric.loss(float("nan") if self.score is None else self.score)


@dataclass(frozen=True)
class Choice:
    learner: Learner
    best: Trial
    trials: tuple[Trial, ...] = ()
    votes: dict[str, int] = field(default_factory=dict)
    """By member, where the learner is an ensemble."""
    voters: tuple[Learner, ...] = ()
    """A member for each vote, where the members can be fitted apart."""
    out_of_fold: Predictions | None = field(default=None, compare=False)
    """The chosen learner's predictions in the search, each by a model that had not seen the row."""

    @classmethod
    def untried(cls, learner: Learner, setting: dict[str, str]) -> Self:
        return cls(learner, Trial(setting, State.UNTRIED))

    @property
    def summary(self) -> str:
        """`P=80 I=40`, or the members' votes."""
        return _spelled_out(self.votes or self.best.setting)

    @property
    def partial(self) -> bool:
        """Whether the time limit cut the search short."""
        return any(trial.state is State.OUT_OF_TIME or trial.hurried for trial in self.trials)


def _spelled_out(values: Mapping[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())
