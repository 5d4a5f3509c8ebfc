"""What a search is told, and what it answers."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

import msgspec

from wekatune.core.learner import Learner
from wekatune.core.metrics import Metric, Predictions, error
from wekatune.core.options import Engine, Options
from wekatune.resampling import Resampling, SearchFolds
from wekatune.search.costs import costs_from


class Rules(msgspec.Struct, frozen=True):
    """How any method's search is run."""

    folds: int = 10
    seed: int = 1
    engine: Engine = "compiled"
    race: bool = False
    costs: list[list[float]] | None = None
    """Rows are actual classes and columns predicted ones, in the order of the labels."""

    @classmethod
    def of(cls, options: Options, earlier: "Rules | None" = None) -> Self:
        """What the options leave open is as it was `earlier`."""
        earlier = earlier or Rules()
        return cls(
            options.folds or earlier.folds,
            earlier.seed if options.seed is None else options.seed,
            options.engine or Rules().engine,
            options.race or earlier.race,
            earlier.costs if options.cost_matrix is None else costs_from(options.cost_matrix),
        )

    def agrees_with(self, other: "Rules") -> bool:
        """Whether both give the same results, which the engine does not change."""
        return msgspec.structs.replace(self, engine=other.engine) == other

    def resampling(self, most_folds: int | None = None) -> Resampling:
        return SearchFolds(min(self.folds, most_folds or self.folds), self.seed)


class State(StrEnum):
    SCORED = "scored"
    DROPPED = "dropped"
    """It fell out of a race, and its figures cover the folds until then."""
    REFUSED = "refused"
    OUT_OF_TIME = "out of time"
    UNTRIED = "untried"
    """There was nothing to choose between, so it was fitted without cross-validation. Or it is a member of a blend
    that is not meant for data of this size."""


class Trial(msgspec.Struct, frozen=True, omit_defaults=True):
    """One setting's cross-validation."""

    setting: dict[str, str]
    state: State
    error: float | None = None
    score: float | None = None
    """By the metric that chooses."""
    dropped_after: int | None = None
    """The folds it had run when it fell out of a race."""
    refusal: str | None = None
    seconds: float | None = None
    """The CPU time that a member of a blend took."""
    sample: int | None = None
    """The rows that it was fitted on, if not on all."""
    hurried: bool = False
    """The time limit made that sample smaller."""

    @classmethod
    def scored(cls, setting: dict[str, str], predictions: Predictions, metric: Metric) -> Self:
        return cls(setting, State.SCORED, error(predictions), metric.score(predictions))

    @classmethod
    def unscored(cls, setting: dict[str, str], refusal: object) -> Self:
        """Refused for this reason, or out of time if there is none."""
        return cls(setting, State.REFUSED, refusal=str(refusal)) if refusal else cls(setting, State.OUT_OF_TIME)

    @property
    def complete(self) -> bool:
        return self.state is State.SCORED


@dataclass(frozen=True)
class Choice:
    learner: Learner
    best: Trial
    trials: tuple[Trial, ...] = ()
    votes: dict[str, int] = field(default_factory=dict)
    """By member, where the learner combines several."""
    out_of_fold: Predictions | None = field(default=None, compare=False)
    """The chosen learner's, where the search still had them."""
    voters: tuple[Learner, ...] = ()
    """One for each vote, where they can be fitted apart."""
    compiled: bool = field(default=False, compare=False)
    """Whether the kernel took part in the search, and agreed with Weka at the refit."""

    @property
    def summary(self) -> str:
        """`P=80 I=40`, or the members' votes."""
        return " ".join(f"{name}={value}" for name, value in (self.votes or self.best.setting).items())

    @property
    def partial(self) -> bool:
        return any(trial.state is State.OUT_OF_TIME or trial.hurried for trial in self.trials)
