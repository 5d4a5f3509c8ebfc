"""Chooses a grid's setting as Weka's CVParameterSelection does, from far fewer fits."""

from collections.abc import Sequence
from dataclasses import dataclass

from wekatune.core.dataset import Fold, Rows
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner
from wekatune.execution.runner import Runner
from wekatune.metrics.measure import Metric
from wekatune.metrics.predictions import Predictions
from wekatune.search.choice import Trial
from wekatune.search.context import SearchContext
from wekatune.search.grid.axes import Setting, describe
from wekatune.search.grid.cross_validation import cross_validate
from wekatune.search.grid.racing import race


@dataclass(frozen=True)
class Selection:
    trials: list[Trial]
    best: int
    """The position of the chosen setting."""
    out_of_fold: Predictions


async def select_setting(
    context: SearchContext, learner: Learner, settings: Sequence[Setting], rows: Rows, metric: Metric
) -> Selection:
    search = race if context.options.race else _score_all
    trials, finalists = await search(context.runner, learner, settings, context.folds(rows), metric)
    if not finalists:
        cause = next((trial.refusal for trial in trials if trial.refusal), "time ran out")
        raise RefusedError(f"No setting of {learner.short} could be scored: {cause.rstrip('.')}.")
    best = min(finalists, key=lambda position: _rank(trials[position], position, metric))
    return Selection(trials, best, finalists[best])


def _rank(trial: Trial, position: int, metric: Metric) -> tuple[float, int]:
    """As in Weka, the earliest setting wins a tie."""
    return trial.loss(metric), position


async def _score_all(
    runner: Runner, learner: Learner, settings: Sequence[Setting], folds: Sequence[Fold], metric: Metric
) -> tuple[list[Trial], dict[int, Predictions]]:
    """Each setting's trial, and the predictions of the best by its position. A large grid could not hold them all."""
    trials: dict[int, Trial] = {}
    leader: dict[int, Predictions] = {}

    def record(position: int, result: Predictions | RefusedError | None) -> None:
        nonlocal leader
        setting = describe(settings[position])
        if not isinstance(result, Predictions):
            trials[position] = Trial.unscored(setting, result)
            return
        trials[position] = Trial.scored(setting, result, metric)
        rivals = leader | {position: result}
        best = min(rivals, key=lambda rival: _rank(trials[rival], rival, metric))
        leader = {best: rivals[best]}

    await cross_validate(runner, learner, settings, folds, record)
    return [trials[position] for position in range(len(settings))], leader
