"""Validates a blend's members on as many folds as the data needs, and makes a Vote of those that help."""

import asyncio
from dataclasses import replace
from itertools import compress

import numpy as np
from msgspec import structs

from wekatune.backends.weka import learners, voting
from wekatune.backends.weka.stateless import is_stateless
from wekatune.core.dataset import Fold, Rows
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner
from wekatune.core.metrics import Metric, Predictions, find_metric
from wekatune.core.task import Task
from wekatune.execution.runner import Runner
from wekatune.search.blending.entrants import Entrant, entrants
from wekatune.search.blending.timing import Timetable
from wekatune.search.blending.weights import allot_votes, clearly_behind
from wekatune.search.choice import Choice, Rules, State, Trial
from wekatune.search.method import Method

MOST_FOLDS = 5
"""The weights are coarse, so more would only cost time."""
_ENOUGH_ROWS, _ENOUGH_RARE_ROWS = 1000, 100
"""No further fold is run once so many rows are scored, and so many of them are not of the commonest class."""
_FOLDS_BEFORE_DROPPING = 2


async def blend(runner: Runner, method: Method, rows: Rows, rules: Rules) -> Choice:
    folds, rows = _enough(rules.resampling(MOST_FOLDS).cut(rows)), rows.labelled()
    timetable = Timetable(runner, await runner.claim_cores(), len(rows))
    everyone = entrants(method.members, rows.copy_out())

    def still_in() -> list[Entrant]:
        if found := [each for each in everyone if each.is_in]:
            return found
        causes = "; ".join(each.refusal for each in everyone if each.refusal)
        raise RefusedError(f"No member of {method.name} could be scored: {causes}.")

    await timetable.choose_samples(still_in(), folds)
    runner = timetable.validating_runner()
    await _validate(runner, still_in(), folds[:_FOLDS_BEFORE_DROPPING])
    if later := folds[_FOLDS_BEFORE_DROPPING:]:
        for entrant in compress(field := still_in(), clearly_behind([_predictions(each, folds) for each in field])):
            entrant.state = State.DROPPED
        await _validate(runner, still_in(), later)
    while too_slow := timetable.too_slow_to_refit(votes := _votes(still_in(), folds), folds[0]):
        too_slow.state = State.OUT_OF_TIME
    timetable.enlarge_samples(list(votes), folds[0])
    return _choice(everyone, votes, folds, find_metric(method.metric, rules.costs))


def _enough(folds: list[Fold]) -> list[Fold]:
    """From the last, which by time is the one with most to learn from."""
    taken: list[Fold] = []
    for fold in reversed(folds):
        taken.append(fold)
        sizes = np.bincount(np.concatenate([test.labelled().classes for _, test in taken]).astype(int), minlength=1)
        if sizes.sum() >= _ENOUGH_ROWS and sizes.sum() - sizes.max() >= _ENOUGH_RARE_ROWS:
            break
    return taken


async def _validate(runner: Runner, field: list[Entrant], folds: list[Fold]) -> None:
    """The first member outlives the time limit."""

    async def score(entrant: Entrant, turn: int) -> None:
        for [outcome] in await asyncio.gather(*(runner.run(Task(entrant.learner, *fold), turn) for fold in folds)):
            if outcome is None:
                entrant.state = State.OUT_OF_TIME
            elif outcome.refusal:
                entrant.refuse(outcome.refusal)
            else:
                entrant.outcomes.append(outcome)

    await asyncio.gather(*(score(entrant, turn) for turn, entrant in enumerate(field)))


def _predictions(entrant: Entrant, folds: list[Fold]) -> Predictions:
    tests = [test for _, test in folds[: len(entrant.outcomes)]]
    return Predictions.pooled([each.probabilities for each in entrant.outcomes], tests)


def _votes(field: list[Entrant], folds: list[Fold]) -> dict[Entrant, int]:
    counts = allot_votes([_predictions(each, folds) for each in field])
    return {entrant: count for entrant, count in zip(field, counts, strict=True) if count}


def _choice(everyone: list[Entrant], votes: dict[Entrant, int], folds: list[Fold], metric: Metric) -> Choice:
    voters = [entrant for entrant, count in votes.items() for _ in range(count)]
    scored = {each: _predictions(each, folds) for each in votes}
    together = replace(scored[voters[0]], probabilities=voting.averaged([scored[e].probabilities for e in voters]))
    weighted = folds[0][0].dataset.weighted
    apart = all(_can_be_fitted_apart(each.learner, weighted=weighted) for each in votes)
    return Choice(
        Learner(voting.VOTE, tuple(("B", str(each.learner)) for each in voters)),
        Trial.scored({}, together, metric),
        tuple(_trial(each, folds, metric) for each in everyone),
        {each.member.name: count for each, count in votes.items()},
        together,
        tuple(each.learner for each in voters) if apart else (),
    )


def _can_be_fitted_apart(learner: Learner, *, weighted: bool) -> bool:
    """A Vote resamples weighted rows for a member that cannot take them."""
    return is_stateless(learner) and (not weighted or learners.capabilities(learner)["row_weights"])


def _trial(entrant: Entrant, folds: list[Fold], metric: Metric) -> Trial:
    setting = {"member": entrant.member.name}
    if entrant.state not in (State.SCORED, State.DROPPED):
        return Trial(setting, entrant.state, refusal=entrant.refusal)
    return structs.replace(
        Trial.scored(setting, _predictions(entrant, folds), metric),
        state=entrant.state,
        dropped_after=None if entrant.is_in else len(entrant.outcomes),
        seconds=sum(each.fit_seconds + each.predict_seconds for each in entrant.outcomes),
        sample=entrant.sample,
        hurried=entrant.hurried,
    )
