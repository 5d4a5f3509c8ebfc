"""Cross-validates a blend's members on as many folds as the data needs, and gives votes to those that help."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from wekatune.core.dataset import Fold, Rows
from wekatune.core.errors import RefusedError
from wekatune.core.learner import VOTE, Learner
from wekatune.core.task import Task
from wekatune.execution.runner import Runner
from wekatune.metrics.measure import Metric
from wekatune.metrics.predictions import Predictions
from wekatune.predictors.vote import average
from wekatune.search.blend.members import Member, MemberSpec, adapt_members
from wekatune.search.blend.timing import TimeBudget
from wekatune.search.blend.weights import allot_votes, clearly_behind
from wekatune.search.choice import MEMBER, Choice, State, Trial
from wekatune.search.context import SearchContext

MOST_FOLDS = 5
"""The weights are coarse, so more folds would only cost time."""
_ENOUGH_ROWS = 1000
_ENOUGH_RARE_ROWS = 100
_FOLDS_BEFORE_DROPPING = 2


async def select_votes(
    context: SearchContext, name: str, specs: Sequence[MemberSpec], rows: Rows, metric: Metric
) -> Choice:
    folds = _enough_folds(context.folds(rows, MOST_FOLDS))
    labelled = rows.labelled()
    budget = TimeBudget(context.runner, await context.runner.share_of_cores(), len(labelled))
    members = adapt_members(specs, labelled.copy_out())

    def running() -> list[Member]:
        left = [member for member in members if member.is_running]
        if not left:
            causes = "; ".join(member.refusal for member in members if member.refusal)
            raise RefusedError(f"No member of {name} could be scored: {causes}.")
        return left

    await budget.choose_samples(running(), folds)
    runner = budget.runner_for_validation()
    await _validate(runner, running(), folds[:_FOLDS_BEFORE_DROPPING])
    if later_folds := folds[_FOLDS_BEFORE_DROPPING:]:
        _drop_those_behind(running(), folds)
        await _validate(runner, running(), later_folds)

    votes = _votes(running(), folds)
    while too_slow := budget.too_slow_to_refit(votes, folds[0]):
        too_slow.leave_out(State.OUT_OF_TIME)
        votes = _votes(running(), folds)
    budget.enlarge_samples(list(votes), folds[0])
    return _choice(members, votes, folds, metric)


def _enough_folds(folds: list[Fold]) -> list[Fold]:
    """As many as score enough rows, and enough of them outside the commonest class.

    They are taken from the last, which has the most training rows where folds follow time.
    """
    taken: list[Fold] = []
    for fold in reversed(folds):
        taken.append(fold)
        classes = np.concatenate([test.labelled().classes for _, test in taken])
        commonest = np.bincount(classes.astype(int), minlength=1).max()
        if len(classes) >= _ENOUGH_ROWS and len(classes) - commonest >= _ENOUGH_RARE_ROWS:
            break
    return taken


async def _validate(runner: Runner, members: list[Member], folds: list[Fold]) -> None:
    """The first member outlives the time limit, so that there is always a model."""

    async def score(member: Member, turn: int) -> None:
        tasks = [Task(member.learner, train, test) for train, test in folds]
        for [outcome] in await asyncio.gather(*(runner.outcomes(task, turn) for task in tasks)):
            if outcome is None:
                member.leave_out(State.OUT_OF_TIME, member.refusal)
            elif outcome.refusal:
                member.leave_out(State.REFUSED, outcome.refusal)
            else:
                member.outcomes.append(outcome)

    await asyncio.gather(*(score(member, turn) for turn, member in enumerate(members)))


def _drop_those_behind(members: list[Member], folds: list[Fold]) -> None:
    verdicts = clearly_behind([_predictions(member, folds) for member in members])
    for member, is_behind in zip(members, verdicts, strict=True):
        if is_behind:
            member.leave_out(State.DROPPED)


def _predictions(member: Member, folds: list[Fold]) -> Predictions:
    tests = [test for _, test in folds[: len(member.outcomes)]]
    return Predictions.pooled([outcome.probabilities for outcome in member.outcomes], tests)


def _votes(members: list[Member], folds: list[Fold]) -> dict[Member, int]:
    """The members that get any votes, with their count."""
    counts = allot_votes([_predictions(member, folds) for member in members])
    return {member: count for member, count in zip(members, counts, strict=True) if count}


def _choice(members: list[Member], votes: dict[Member, int], folds: list[Fold], metric: Metric) -> Choice:
    voters = [member for member, count in votes.items() for _ in range(count)]
    predictions = {member: _predictions(member, folds) for member in votes}
    averaged = average([predictions[voter].probabilities for voter in voters])
    together = replace(predictions[voters[0]], probabilities=averaged)
    dataset = folds[0][0].dataset
    can_be_fitted_apart = all(member.can_be_fitted_apart(dataset) for member in votes)
    return Choice(
        learner=Learner(VOTE, tuple(("B", str(voter.learner)) for voter in voters)),
        best=Trial.scored({}, together, metric),
        trials=tuple(_trial(member, folds, metric) for member in members),
        votes={member.spec.name: count for member, count in votes.items()},
        voters=tuple(voter.learner for voter in voters) if can_be_fitted_apart else (),
        out_of_fold=together,
    )


def _trial(member: Member, folds: list[Fold], metric: Metric) -> Trial:
    setting = {MEMBER: member.spec.name}
    if member.state not in (State.SCORED, State.DROPPED):
        return Trial(setting, member.state, refusal=member.refusal)
    return structs.replace(
        Trial.scored(setting, _predictions(member, folds), metric),
        state=member.state,
        dropped_after=None if member.is_running else len(member.outcomes),
        seconds=sum(outcome.fit_seconds + outcome.predict_seconds for outcome in member.outcomes),
        sample=member.sample,
        hurried=member.hurried,
    )
