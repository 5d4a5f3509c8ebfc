"""Fits one contender on one fold."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from wekatune.core.dataset import Floats, Fold
from wekatune.core.task import Keep, Outcome
from wekatune.execution.runner import Runner
from wekatune.experiment.outside import Outsider, Place
from wekatune.model.decision import Decision
from wekatune.search.choice import Choice, Rules
from wekatune.search.method import Method
from wekatune.search.tuning import apply_method, tune_and_fit


@dataclass(frozen=True)
class Fit:
    outcome: Outcome
    choice: Choice | None
    """None for a contender from outside Weka."""
    training_seconds: float
    """With any search."""
    decision: Decision = Decision()  # noqa: RUF009 (it is frozen)

    @property
    def probabilities(self) -> Floats:
        return self.decision.probabilities(self.outcome.probabilities)


@dataclass(frozen=True)
class Fitter:
    runner: Runner
    rules: Rules
    dataset: str
    outsiders: Mapping[str, Outsider] = field(default_factory=dict)

    async def fit(
        self,
        method: Method,
        fold: Fold,
        *,
        place: Place = (1, 1),
        always_search: bool = False,
        keep: Keep = "predictions",
    ) -> Fit:
        """`always_search` cross-validates even a single setting, for its error."""
        if method.is_outside:
            outcome = await self.outsiders[method.name].predict(self.dataset, place, fold)
            return Fit(outcome, None, outcome.fit_seconds)
        meter = self.runner.metered()
        if always_search:
            choice, outcome = await tune_and_fit(meter, method, *fold, self.rules, keep)
        else:
            choice, outcome = await apply_method(meter, method, *fold, self.rules, keep)
        return Fit(outcome, choice, meter.cpu_seconds - outcome.predict_seconds)
