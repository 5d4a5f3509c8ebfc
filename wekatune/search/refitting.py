"""Fits the chosen learner. This is always Weka's work, and so the moment to check the kernel against it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace

import numpy as np

from wekatune.backends.compiled.coverage import recipe_of
from wekatune.backends.weka import voting
from wekatune.core.dataset import Rows
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner
from wekatune.core.notices import log
from wekatune.core.task import Facts, Keep, Outcome, Task
from wekatune.execution.runner import Runner
from wekatune.search.choice import Choice

_PROBE_ROWS = 200


async def fit(runner: Runner, learner: Learner, train: Rows, test: Rows, keep: Keep = "predictions") -> Outcome:
    outcome = await runner.one(Task(learner, train, test, keep=keep))
    if outcome.refusal:
        raise RefusedError(f"{learner.short}: {outcome.refusal.rstrip('.')}.")
    return outcome


async def fit_and_check(runner: Runner, choice: Choice, train: Rows, test: Rows, keep: Keep) -> Outcome | None:
    """None if the kernel, whose outcomes led to this choice, is not to be trusted with these rows' dataset."""
    return await _in_parts(choice, lambda learner: _checked(runner, learner, train, test, keep))


async def fit_choice(runner: Runner, choice: Choice, train: Rows, test: Rows, keep: Keep) -> Outcome:
    outcome = await _in_parts(choice, lambda learner: fit(runner, learner, train, test, keep))
    assert outcome is not None
    return outcome


async def _in_parts(choice: Choice, fit_one: Callable[[Learner], Awaitable[Outcome | None]]) -> Outcome | None:
    """A Vote's members are fitted side by side, and each once."""
    if not choice.voters:
        return await fit_one(choice.learner)
    members = list(dict.fromkeys(reversed(choice.voters)))  # the slow ones stand last, and should start first
    outcomes = await asyncio.gather(*map(fit_one, members))
    fitted = {member: outcome for member, outcome in zip(members, outcomes, strict=True) if outcome}
    if len(fitted) < len(members):
        return None
    models = [model for voter in choice.voters if (model := fitted[voter].model)]
    model = await asyncio.to_thread(voting.assembled, models) if models else None
    texts = (
        f"{count} of {len(choice.voters)} votes: {member.short}\n\n{fitted[member].facts.text}"
        for member, count in Counter(choice.voters).items()
    )
    return Outcome(
        voting.averaged([fitted[voter].probabilities for voter in choice.voters]),
        sum(each.fit_seconds for each in fitted.values()),
        sum(each.predict_seconds for each in fitted.values()),
        Facts("\n\n".join(texts)),
        model,
    )


async def _checked(runner: Runner, learner: Learner, train: Rows, test: Rows, keep: Keep) -> Outcome | None:
    if not recipe_of(learner):
        return await fit(runner, learner, train, test, keep)
    probe = test if len(test) else train.take(np.arange(min(len(train), _PROBE_ROWS)))
    wekas, kernels = await asyncio.gather(
        fit(runner, learner, train, probe, keep), runner.with_kernel(alone=True).one(Task(learner, train, probe))
    )
    if not runner.trusts_kernel(train.dataset):  # another search has found out meanwhile
        return None
    if np.array_equal(wekas.probabilities, kernels.probabilities, equal_nan=True):
        return replace(wekas, probabilities=wekas.probabilities[: len(test)])
    log.warning(
        "The compiled kernel and Weka differ for %s, so this dataset is searched again with Weka alone. "
        "The results are Weka's. Please report this, with the data if you can.",
        learner.short,
    )
    runner.distrust_kernel(train.dataset)
    return None
