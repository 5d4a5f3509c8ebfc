"""Cross-validates many learners on shared folds, with one run for those that differ only in rounds."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from wekatune.bridge.fitting import rounds_option
from wekatune.bridge.sampling import Fold, selection_folds
from wekatune.dataset import Rows
from wekatune.errors import InputError, RefusedError, counted
from wekatune.learner import Learner
from wekatune.runs.runner import Runner
from wekatune.runs.task import Task
from wekatune.search.grid import Setting
from wekatune.search.metrics import Predictions

Summary = TypeVar("Summary")
_LEAP = 5
"""A count of rounds over this many times the one before gets a task of its own. Starting over then costs little,
and the short runs of all folds are finished and stored before the long ones begin."""


def check_enough_rows(rows: Rows, folds: int, flag: str = "--folds") -> None:
    if (count := len(rows.labelled())) < folds:
        remedy = f"Add rows, or pass {flag} {count}." if count > 1 else "Add rows."
        raise InputError(f"{counted(count, 'labelled training row')} cannot fill {folds} folds. {remedy}")


def search_folds(rows: Rows, count: int, seed: int) -> list[Fold]:
    check_enough_rows(rows, count)
    return selection_folds(rows, count, seed)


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
        by_fold = await asyncio.gather(*(runner.run(Task(family.learner, *f, family.stages), turn) for f in folds))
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
