"""A blend's members: as a method file declares them, and how each has fared on one dataset."""

from dataclasses import dataclass, field
from typing import Annotated

import msgspec

from wekatune.backends.native.backend import ROUNDS, SAMPLE, NativeBackend
from wekatune.backends.registry import NATIVE
from wekatune.core.dataset import Fold, Rows
from wekatune.core.learner import Learner, filtered, split_words
from wekatune.core.task import Outcome, Task, task_seconds
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import brier
from wekatune.search.choice import State

SAVED_MODEL_ROWS = 1.5
"""After a search on two thirds of a table, the saved model is fitted on this many times its rows."""
_FILTERS = "weka.filters.unsupervised"


class MemberSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A member as a method file declares it."""

    name: str
    learner: str
    # The sizes of data at which it is left out.
    max_rows: int | None = None
    max_inputs: int | None = None
    """Numeric columns, plus the labels of the nominal ones."""
    max_cells: int | None = None
    """Rows times columns times classes."""
    max_classes: int | None = None
    min_rows: int | None = None
    stand_in: bool = False
    """Whether it is used only where LightGBM cannot load."""
    # How it is adapted to the data.
    sample: Annotated[int, msgspec.Meta(ge=1)] | None = None
    """The most rows that it is fitted on."""
    labels: Annotated[int, msgspec.Meta(ge=2)] | None = None
    """The most labels of one column that it sees. The rarer ones are merged."""
    gamma: Annotated[float, msgspec.Meta(gt=0)] | None = None
    """An RBF kernel's option G becomes this, divided by the data's total variance."""
    growth: Annotated[float, msgspec.Meta(ge=1)] = 1.2
    """Its time grows with the rows to this power."""

    @property
    def native(self) -> NativeBackend | None:
        """What trains it, if Weka does not."""
        name, *_ = split_words(self.learner) or [""]
        return NATIVE.get(name)

    @property
    def trained_by(self) -> str:
        return self.native.library if self.native else "Weka"


@dataclass(frozen=True)
class Adapted:
    """A member's learner for one dataset."""

    spec: MemberSpec
    core: Learner
    filters: tuple[str, ...] = ()
    """Those that a row passes before any sample is drawn, in that order."""
    rows_with_text: int | None = None
    """The dataset's rows, if the core reads their text itself."""

    def on_sample(self, rows: int | None) -> Learner:
        """The learner that learns from at most so many rows."""
        learner = self.core
        if rows and self.spec.native:
            return learner.with_setting({SAMPLE: str(rows)})
        if rows and self.rows_with_text:  # ReservoirSample would pass such rows through ARFF, which rounds numbers
            percent = min(100 * rows / self.rows_with_text, 100)
            learner = filtered(f"{_FILTERS}.instance.Resample -no-replacement -Z {percent:.4g}", learner)
        elif rows:
            learner = filtered(f"{_FILTERS}.instance.ReservoirSample -Z {rows}", learner)
        for scheme in reversed(self.filters):
            learner = filtered(scheme, learner)
        return learner


@dataclass(eq=False)
class Member:
    """A member on one dataset, and how it has fared so far."""

    adapted: Adapted
    sample: int | None
    hurried: bool = False
    """Whether the time limit made its sample smaller, or cut its rounds short."""
    state: State = State.SCORED
    """In any other state it is out of the running."""
    refusal: str | None = None
    tests: list[Rows] = field(default_factory=list)
    """Those of the folds that it has run."""
    outcomes: list[list[Outcome]] = field(default_factory=list)
    """By fold, and then by stage. A learner of Weka's has one stage."""
    stage: int = 0
    """The one that is best over all those folds."""

    @property
    def spec(self) -> MemberSpec:
        return self.adapted.spec

    @property
    def is_running(self) -> bool:
        return self.state is State.SCORED

    def leave_out(self, state: State, cause: str | None = None) -> None:
        self.state = state
        self.refusal = cause

    def task(self, fold: Fold) -> Task:
        learner = self.adapted.on_sample(self.sample)
        if self.spec.native is None:
            return Task(learner, *fold)
        return Task(learner, *fold, self.spec.native.trainer.CHECKPOINTS, ROUNDS, stops_early=True)

    def add_fold(self, test: Rows, outcomes: list[Outcome]) -> None:
        """A fold that stopped early keeps its last predictions for the later stages, which other folds may prefer."""
        self.tests.append(test)
        self.outcomes.append(outcomes)
        in_time = min(len(by_stage) for by_stage in self.outcomes)
        stages = range(min(in_time, max(len(_reached(by_stage)) for by_stage in self.outcomes)))
        self.stage = min(stages, key=lambda stage: brier(self._predictions_at(stage))) if len(stages) > 1 else 0

    @property
    def predictions(self) -> Predictions:
        return self._predictions_at(self.stage)

    def outcome(self, fold: int, stage: int) -> Outcome:
        return _reached(self.outcomes[fold][: stage + 1])[-1]

    def _predictions_at(self, stage: int) -> Predictions:
        by_fold = [self.outcome(fold, stage).probabilities for fold in range(len(self.tests))]
        return Predictions.pooled(by_fold, self.tests)

    @property
    def seconds(self) -> float:
        return sum(task_seconds(by_stage) for by_stage in self.outcomes)

    @property
    def learner(self) -> Learner:
        """What to fit to all training rows."""
        learner = self.adapted.on_sample(self.sample)
        if self.spec.native is None:
            return learner
        trainer = self.spec.native.trainer
        return learner.with_setting({ROUNDS: str(round(trainer.CHECKPOINTS[self.stage] * trainer.REFIT_FACTOR))})


def _reached(by_stage: list[Outcome]) -> list[Outcome]:
    return [by_stage[0], *(outcome for outcome in by_stage[1:] if outcome.probabilities.size)]
