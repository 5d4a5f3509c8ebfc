"""Cross-validates many settings on shared folds, with one fit for those that differ only in their count of rounds."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wekatune.backends.weka.training import rounds_option
from wekatune.backends.weka.words import with_text_filter
from wekatune.core.dataset import Fold
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner
from wekatune.core.task import Outcome, Task
from wekatune.execution.runner import Runner
from wekatune.metrics.predictions import Predictions
from wekatune.search.grid.axes import Setting

Validation = Predictions | RefusedError | None
"""A setting's predictions on all folds, or Weka's refusal, or None if time ran out."""
_WHOLE = 0
"""In place of a count of rounds, for a learner that is not fitted in stages."""
_LEAP = 5
"""A count of rounds over this many times the one before gets a task of its own. Starting over then costs little,
and the short fits of all folds are finished and stored before the long ones begin."""


@dataclass(frozen=True)
class _Family:
    """Settings that one task scores together."""

    learner: Learner
    rounds: dict[int, int]
    """Each setting's count of rounds, by its position."""

    @property
    def stages(self) -> tuple[int, ...]:
        return tuple(sorted(set(self.rounds.values()) - {_WHOLE}))


async def cross_validate(
    runner: Runner,
    learner: Learner,
    settings: Sequence[Setting],
    folds: Sequence[Fold],
    record: Callable[[int, Validation], None],
) -> None:
    """Calls `record` with each setting's position and result as it arrives. The first outlives the time limit."""
    dataset = folds[0][0].dataset

    async def score(family: _Family, turn: int) -> None:
        to_fit = with_text_filter(family.learner, dataset)
        tasks = [Task(to_fit, train, test, family.stages, rounds_option(to_fit) or "") for train, test in folds]
        by_fold = await asyncio.gather(*(runner.outcomes(task, turn) for task in tasks))
        for position, rounds in family.rounds.items():
            stage = 0 if rounds == _WHOLE else family.stages.index(rounds)
            record(position, _pool([outcomes[stage] for outcomes in by_fold], folds))

    families = _families(learner, settings)
    await asyncio.gather(*(score(family, turn) for turn, family in enumerate(families)))


async def validations(
    runner: Runner, learner: Learner, settings: Sequence[Setting], folds: Sequence[Fold]
) -> list[Validation]:
    """Each setting's result, where they are few enough to hold."""
    results: list[Validation] = [None] * len(settings)
    await cross_validate(runner, learner, settings, folds, results.__setitem__)
    return results


def _pool(by_fold: Sequence[Outcome | None], folds: Sequence[Fold]) -> Validation:
    outcomes = [outcome for outcome in by_fold if outcome]
    for outcome in outcomes:
        if outcome.refusal:
            return RefusedError(outcome.refusal)
    if len(outcomes) < len(folds):
        return None
    return Predictions.pooled([outcome.probabilities for outcome in outcomes], [test for _, test in folds])


def _families(learner: Learner, settings: Sequence[Setting]) -> list[_Family]:
    members: dict[tuple[Learner, bool], dict[int, int]] = defaultdict(dict)
    for position, setting in enumerate(settings):
        shared, rounds = _without_rounds(learner.with_setting(setting), setting)
        members[shared, rounds == _WHOLE][position] = rounds
    families = [_Family(shared, rounds) for (shared, _), rounds in members.items()]
    return [part for family in families for part in _split_at_leaps(family)]


def _without_rounds(learner: Learner, setting: Setting) -> tuple[Learner, int]:
    """The learner apart from the count of rounds that the setting gives it, and that count."""
    option = rounds_option(learner)
    count = str(setting.get(option or ""))
    if option is None or not count.isdecimal() or int(count) == 0:
        return learner, _WHOLE
    return learner.with_setting({option: False}), int(count)


def _split_at_leaps(family: _Family) -> list[_Family]:
    parts: list[_Family] = []
    previous = 0
    for position in sorted(family.rounds, key=family.rounds.__getitem__):
        rounds = family.rounds[position]
        if not parts or rounds > _LEAP * previous:
            parts.append(_Family(family.learner, {}))
        parts[-1].rounds[position] = rounds
        previous = rounds
    return parts
