"""Cross-validates a blend's members on as many folds as the data needs, and gives votes to those that help."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from wekatune.core.dataset import Fold, Rows
from wekatune.core.errors import RefusedError
from wekatune.core.learner import VOTE, Learner
from wekatune.metrics.measure import Metric
from wekatune.predictors.vote import average
from wekatune.search.blend.adapting import adapt_members, is_the_same_in_a_vote
from wekatune.search.blend.members import Member, MemberSpec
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
            refused = [member for member in members if member.state is State.REFUSED] or members
            causes = "; ".join(dict.fromkeys(member.refusal for member in refused if member.refusal))
            raise RefusedError(f"No member of {name} could be scored: {causes}.")
        return left

    await budget.choose_samples(running(), folds)
    await _validate(budget, running(), folds[:_FOLDS_BEFORE_DROPPING])
    if later_folds := folds[_FOLDS_BEFORE_DROPPING:]:
        _drop_those_behind(running())
        await _validate(budget, running(), later_folds)

    votes = _votes(running())
    while too_slow := budget.too_slow_to_refit(votes, folds[0]):
        too_slow.leave_out(State.OUT_OF_TIME)
        votes = _votes(running())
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


async def _validate(budget: TimeBudget, members: list[Member], folds: list[Fold]) -> None:
    """The first member outlives the time limit, so that there is always a model."""

    async def score(member: Member, turn: int) -> None:
        runner = budget.runner_for_validating(member)
        by_fold = await asyncio.gather(*(runner.outcomes(member.task(fold), turn) for fold in folds))
        for (_, test), by_stage in zip(folds, by_fold, strict=True):
            in_time = [outcome for outcome in by_stage if outcome]
            if not in_time:
                member.leave_out(State.OUT_OF_TIME, member.refusal)
            elif in_time[0].refusal:
                member.leave_out(State.REFUSED, in_time[0].refusal)
            else:
                member.hurried |= len(in_time) < len(by_stage)
                member.add_fold(test, in_time)

    await asyncio.gather(*(score(member, turn) for turn, member in enumerate(members)))


def _drop_those_behind(members: list[Member]) -> None:
    verdicts = clearly_behind([member.predictions for member in members])
    for member, is_behind in zip(members, verdicts, strict=True):
        if is_behind:
            member.leave_out(State.DROPPED)


def _votes(members: list[Member]) -> dict[Member, int]:
    """The members that get any votes, with their count."""
    counts = allot_votes([member.predictions for member in members])
    return {member: count for member, count in zip(members, counts, strict=True) if count}


def _choice(members: list[Member], votes: dict[Member, int], folds: list[Fold], metric: Metric) -> Choice:
    voters = [member for member, count in votes.items() for _ in range(count)]
    predictions = {member: member.predictions for member in votes}
    averaged = average([predictions[voter].probabilities for voter in voters])
    together = replace(predictions[voters[0]], probabilities=averaged)
    vote = Learner(VOTE, tuple(("B", str(voter.learner)) for voter in voters))
    dataset = folds[0][0].dataset
    # A vote of Weka's learners must equal the one that Weka would fit. Any other can only be fitted apart.
    is_fitted_apart = not vote.is_wekas or all(is_the_same_in_a_vote(member.learner, dataset) for member in votes)
    return Choice(
        learner=vote,
        best=Trial.scored({}, together, metric),
        trials=tuple(_trial(member, metric) for member in members),
        votes={member.spec.name: count for member, count in votes.items()},
        voters=tuple(voter.learner for voter in voters) if is_fitted_apart else (),
        out_of_fold=together,
    )


def _trial(member: Member, metric: Metric) -> Trial:
    setting = {MEMBER: member.spec.name}
    if member.state not in (State.SCORED, State.DROPPED):
        return Trial(setting, member.state, refusal=member.refusal)
    return structs.replace(
        Trial.scored(setting, member.predictions, metric),
        state=member.state,
        dropped_after=None if member.is_running else len(member.outcomes),
        seconds=member.seconds,
        sample=member.sample,
        hurried=member.hurried,
    )
