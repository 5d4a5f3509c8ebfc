"""Fits a chosen learner, and has it predict the test rows."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from wekatune.backends.weka.conversion import SerializedPredictor
from wekatune.backends.weka.graphs import tree_of
from wekatune.core.dataset import Floats, Rows
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner
from wekatune.core.rounds import GrownTree
from wekatune.core.task import Keep, ModelFacts, Outcome, Task
from wekatune.core.tree import TreeNode
from wekatune.execution.runner import Runner
from wekatune.predictors.protocol import Predictor
from wekatune.predictors.vote import Vote, average
from wekatune.search.choice import Choice


@dataclass(frozen=True, eq=False)
class Fitted:
    """A learner that has been fitted."""

    probabilities: Floats
    """For the test rows."""
    predict_seconds: float
    facts: ModelFacts
    predictor: Predictor | None = None
    """None unless the model was to be kept."""
    fit_seconds: float = 0.0
    """The CPU time of this fit alone, without the search."""

    def tree(self) -> TreeNode | None:
        """For a kept model that is one tree of Weka's."""
        return tree_of(self.predictor.load()) if isinstance(self.predictor, SerializedPredictor) else None


@dataclass(frozen=True, eq=False)
class Fit:
    """A method that has been fitted: what it chose, and what came of that."""

    choice: Choice
    fitted: Fitted
    training_seconds: float = 0.0
    """The CPU time of the search and of the fit."""


async def fit_learner(
    runner: Runner, learner: Learner, train: Rows, test: Rows, keep: Keep, trees: tuple[GrownTree, ...] | None = None
) -> Fitted:
    outcome = await _outcome(runner, Task(learner, train, test, keep=keep, trees=trees))
    if outcome.refusal:
        raise RefusedError(f"{learner.short}: {outcome.refusal.rstrip('.')}.")
    predictor = SerializedPredictor(outcome.model) if outcome.model else None
    return Fitted(outcome.probabilities, outcome.predict_seconds, outcome.facts, predictor, outcome.fit_seconds)


async def _outcome(runner: Runner, task: Task) -> Outcome:
    """A store may have a fit's predictions and its model apart, as two tasks that each asked for just one."""
    predicting = replace(task, keep="predictions")
    if task.keep != "model" or runner.has_stored(task) or not runner.has_stored(predicting):
        return await runner.outcome(task)
    predicted = await runner.outcome(predicting)
    kept = await runner.uncounted().outcome(replace(task, test=task.train.first(0)))
    return predicted if predicted.refusal else replace(predicted, facts=kept.facts, model=kept.model)


async def fit_choice(runner: Runner, choice: Choice, train: Rows, test: Rows, keep: Keep) -> Fitted:
    return await fit_by_member(choice, lambda learner: fit_learner(runner, learner, train, test, keep))


async def fit_by_member(choice: Choice, fit_one: Callable[[Learner], Awaitable[Fitted]]) -> Fitted:
    """An ensemble's members are fitted side by side, and each once however many votes it has."""
    if not choice.voters:
        return await fit_one(choice.learner)
    members = list(dict.fromkeys(reversed(choice.voters)))  # the slow ones stand last, and should start first
    fitted = await asyncio.gather(*map(fit_one, members))
    return _vote_of(choice.voters, dict(zip(members, fitted, strict=True)))


def _vote_of(voters: Sequence[Learner], members: dict[Learner, Fitted]) -> Fitted:
    texts = [
        f"{votes} of {len(voters)} votes: {member.short}\n\n{members[member].facts.text}"
        for member, votes in Counter(voters).items()
    ]
    by_vote = [members[voter] for voter in voters]
    predictors = [fitted.predictor for fitted in by_vote if fitted.predictor]
    return Fitted(
        probabilities=average([fitted.probabilities for fitted in by_vote]),
        predict_seconds=sum(fitted.predict_seconds for fitted in members.values()),
        facts=ModelFacts(text="\n\n".join(texts)),
        predictor=Vote(predictors) if predictors else None,
        fit_seconds=sum(fitted.fit_seconds for fitted in members.values()),
    )
