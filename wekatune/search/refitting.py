"""Fits the chosen learner. This is always Weka's work, and so the moment to check the kernel against it."""

import asyncio
from dataclasses import replace

import numpy as np

from wekatune.backends.compiled.coverage import recipe_of
from wekatune.core.dataset import Rows
from wekatune.core.errors import RefusedError
from wekatune.core.learner import Learner
from wekatune.core.notices import log
from wekatune.core.task import Keep, Outcome, Task
from wekatune.execution.runner import Runner

_PROBE_ROWS = 200


async def fit(runner: Runner, learner: Learner, train: Rows, test: Rows, keep: Keep = "predictions") -> Outcome:
    outcome = await runner.one(Task(learner, train, test, keep=keep))
    if outcome.refusal:
        raise RefusedError(f"{learner.short}: {outcome.refusal.rstrip('.')}.")
    return outcome


async def fit_and_check(runner: Runner, learner: Learner, train: Rows, test: Rows, keep: Keep) -> Outcome | None:
    """None if the kernel, whose outcomes led to this learner, is not to be trusted with these rows' dataset."""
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
