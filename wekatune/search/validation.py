"""Cross-validates many learners on shared folds, with one run for those that differ only in rounds."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from wekatune.backends.weka.fitting import rounds_option
from wekatune.backends.weka.words import suited_to
from wekatune.core.dataset import Fold
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner
from wekatune.core.metrics import Predictions
from wekatune.core.task import Task
from wekatune.execution.runner import Runner
from wekatune.search.grid import Setting

Summary = TypeVar("Summary")
_LEAP = 5
"""A count of rounds over this many times the one before gets a task of its own. Starting over then costs little,
and the short runs of all folds are finished and stored before the long ones begin."""


@dataclass(frozen=True)
class _Family:
    """Settings that one task scores together."""

    learner: Learner
    members: dict[int, int]
    """Each setting's position, and its count of rounds (0 where the learner is fitted whole)."""

    @property
    def stages(self) -> tuple[int, ...]:
        return tuple(sorted(set(self.members.values()) - {0}))


def _families(learner: Learner, settings: Sequence[Setting]) -> list[_Family]:
    families: dict[tuple[Learner, bool], _Family] = {}
    for position, setting in enumerate(settings):
        shared = learner.with_setting(setting)
        option = rounds_option(shared) or ""
        rounds = int(count) if (count := str(setting.get(option))).isdecimal() else 0
        if rounds:
            shared = shared.with_setting({option: False})
        families.setdefault((shared, bool(rounds)), _Family(shared, {})).members[position] = rounds
    return [part for family in families.values() for part in _cut_at_leaps(family)]


def _cut_at_leaps(family: _Family) -> list[_Family]:
    parts: list[_Family] = []
    previous = 0
    for position, rounds in sorted(family.members.items(), key=lambda member: member[1]):
        if not parts or rounds > _LEAP * previous:
            parts.append(_Family(family.learner, {}))
        parts[-1].members[position] = previous = rounds
    return parts


async def cross_validate(
    runner: Runner,
    learner: Learner,
    settings: Sequence[Setting],
    folds: Sequence[Fold],
    summarise: Callable[[Predictions], Summary],
    *,
    first_turn: int = 0,
) -> list[Summary | RefusedError | None]:
    """For each setting: its summary, Weka's refusal, or None if time ran out.

    The first setting outlives the time limit, unless `first_turn` is above 0. Predictions are summarised as
    they arrive, so that a large grid does not hold them all.
    """
    results: list[Summary | RefusedError | None] = [None] * len(settings)
    tests = [test for _, test in folds]

    async def score(family: _Family, turn: int) -> None:
        fitted = suited_to(folds[0][0].dataset, family.learner)
        tasks = (Task(fitted, *fold, family.stages, rounds_option(fitted) or "") for fold in folds)
        by_fold = await asyncio.gather(*(runner.run(task, turn) for task in tasks))
        for position, rounds in family.members.items():
            stage = family.stages.index(rounds) if rounds else 0
            outcomes = [outcome for each in by_fold if (outcome := each[stage])]
            if refusal := next((outcome.refusal for outcome in outcomes if outcome.refusal), None):
                results[position] = RefusedError(refusal)
            elif len(outcomes) == len(folds):
                results[position] = summarise(Predictions.pooled([each.probabilities for each in outcomes], tests))

    families = enumerate(_families(learner, settings), start=first_turn)
    await asyncio.gather(*(score(family, turn) for turn, family in families))
    return results
