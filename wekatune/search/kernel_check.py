"""Lets the compiled kernel speed a search up, and holds it to Weka's answers.

Weka always fits the chosen learner. The kernel repeats that one fit, and the two must agree to the last bit.
"""

import asyncio
from dataclasses import replace

import numpy as np

from wekatune.backends.registry import KERNEL
from wekatune.core.dataset import Dataset, Floats, Fold, Rows
from wekatune.core.learner import Learner
from wekatune.core.notices import log
from wekatune.core.task import Keep, Outcome, Task
from wekatune.execution.runner import Runner
from wekatune.search.choice import Choice
from wekatune.search.context import SearchContext
from wekatune.search.fit import Fit, Fitted, fit_by_member, fit_choice, fit_learner
from wekatune.search.method import Method
from wekatune.search.side_by_side import fit_side_by_side

_ROWS_TO_CHECK = 200
"""Where there are no test rows, the two are compared on this many training rows."""


async def search_with_kernel(context: SearchContext, method: Method, train: Rows, test: Rows, keep: Keep) -> Fit | None:
    """None if the kernel has differed from Weka on this dataset, now or in an earlier run."""
    runner = context.runner
    if not _is_trusted(runner, train.dataset):
        return None
    with_kernel = runner.using(KERNEL, *runner.backends).metered()
    choice = await method.search(context.on(with_kernel), train)
    labelled = train.labelled()
    if KERNEL.name not in with_kernel.usage.backends:
        return Fit(choice, await fit_choice(runner, choice, labelled, test, keep))
    fitted = await fit_by_member(choice, lambda learner: _fit_and_check(runner, learner, labelled, test, keep))
    return Fit(choice, fitted) if _is_trusted(runner, train.dataset) else None


async def refit(context: SearchContext, choice: Choice, rows: Rows) -> Fitted:
    """The model of a choice that was made on other rows."""
    runner = context.runner
    may_use_kernel = context.options.engine == "compiled" and _is_trusted(runner, rows.dataset)
    fit = fit_side_by_side if may_use_kernel else fit_learner
    return await fit_by_member(choice, lambda learner: fit(runner, learner, rows.labelled(), rows.first(0), "model"))


async def with_checked_kernel(runner: Runner, learner: Learner, fold: Fold) -> Runner:
    """For work that ends in no fit of Weka's. The kernel helps, unless it differs from Weka on this one fold."""
    train, test = fold
    check = Task(learner, train, test)
    if not KERNEL.takes(check) or not _is_trusted(runner, train.dataset):
        return runner
    by_weka, [by_kernel] = await asyncio.gather(runner.outcome(check), runner.using(KERNEL).outcomes(check))
    if _differs(by_kernel, by_weka.probabilities):
        _distrust(runner, learner, train.dataset)
        return runner
    return runner.using(KERNEL, *runner.backends)


async def _fit_and_check(runner: Runner, learner: Learner, train: Rows, test: Rows, keep: Keep) -> Fitted:
    rows_to_check = test if len(test) else train.first(_ROWS_TO_CHECK)
    check = Task(learner, train, rows_to_check)
    if not KERNEL.takes(check):
        return await fit_learner(runner, learner, train, test, keep)
    by_weka, [by_kernel] = await asyncio.gather(
        fit_side_by_side(runner, learner, train, rows_to_check, keep), runner.using(KERNEL).outcomes(check)
    )
    if _differs(by_kernel, by_weka.probabilities):
        _distrust(runner, learner, train.dataset)
    return replace(by_weka, probabilities=by_weka.probabilities[: len(test)])


def _differs(by_kernel: Outcome | None, wekas: Floats) -> bool:
    """A kernel that declined the task has not differed."""
    return by_kernel is not None and not np.array_equal(by_kernel.probabilities, wekas, equal_nan=True)


def _is_trusted(runner: Runner, dataset: Dataset) -> bool:
    return _distrust_mark(dataset) not in runner.marks


def _distrust(runner: Runner, learner: Learner, dataset: Dataset) -> None:
    if _is_trusted(runner, dataset):  # another fold's search may have found it out meanwhile
        log.warning(
            "The compiled kernel and Weka differ for %s, so this dataset is searched again with Weka alone. "
            "The results are Weka's. Please report this, with the data if you can.",
            learner.short,
        )
        runner.marks.add(_distrust_mark(dataset))


def _distrust_mark(dataset: Dataset) -> str:
    return f"{KERNEL.version()} differs on {dataset.digest}"
