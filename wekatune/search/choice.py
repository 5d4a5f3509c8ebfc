"""What a search is told, and what it answers."""

from dataclasses import dataclass
from typing import Literal

import msgspec

from wekatune.errors import InputError
from wekatune.learner import Learner

Engine = Literal["staged", "stock"]


class Rules(msgspec.Struct, frozen=True):
    """How any method's search is run."""

    folds: int = 10
    seed: int = 1
    engine: Engine = "staged"
    race: bool = False
    costs: list[list[float]] | None = None
    """Rows are actual classes and columns predicted ones, in the order of the labels."""

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise InputError(f"folds is {self.folds}. Cross-validation needs 2 or more.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"The seed is {self.seed}. Give a whole number from 0 to {2**31 - 1}.")
        if self.engine not in ("staged", "stock"):
            raise InputError(f"There is no engine {self.engine}. Choose staged or stock.")


class Trial(msgspec.Struct, frozen=True, omit_defaults=True):
    """One setting's cross-validation. Without a score or a refusal, time ran out first."""

    setting: dict[str, str]
    error: float | None = None
    score: float | None = None
    """By the metric that chooses."""
    dropped_after: int | None = None
    """The folds it had run when it fell out of a race. Its figures cover those only."""
    refusal: str | None = None

    @property
    def complete(self) -> bool:
        return self.score is not None and self.dropped_after is None


@dataclass(frozen=True)
class Choice:
    learner: Learner
    best: Trial
    trials: tuple[Trial, ...] = ()

    @property
    def partial(self) -> bool:
        return any(trial.score is None and trial.refusal is None for trial in self.trials)
