"""Lets Weka grow the trees of one AdaBoostM1 side by side.

A round's sample depends on all earlier trees, so Weka alone must grow them in turn. The kernel finds every sample
beforehand. If Weka's trees then get the same training rows right as the kernel's did, Weka would have drawn just those
samples, and its trees are the ones that it would have grown alone.
"""

import asyncio
import math
from dataclasses import replace

import numpy as np

from wekatune.backends.registry import KERNEL
from wekatune.core.dataset import Dataset, Floats, Ints, Rows
from wekatune.core.learner import Learner
from wekatune.core.notices import log
from wekatune.core.rounds import GrownTree, Round, unpack
from wekatune.core.task import Keep, Task
from wekatune.execution.runner import Runner
from wekatune.metrics.predictions import likeliest_classes
from wekatune.search.fit import Fitted, fit_learner

_J48_MARGIN = 1e-6
_TASKS_A_FINAL_FIT = 100
"""A final fit takes Weka up to as long as this many tasks of a search, on as many cells, take the kernel."""


async def fit_side_by_side(runner: Runner, learner: Learner, train: Rows, test: Rows, keep: Keep) -> Fitted:
    """Weka alone fits any other learner, a small fit, and one where Weka and the kernel differ.

    So it does while other work keeps the cores busy, since passing the trees around takes time and memory.
    """
    runner = runner.metered()
    task = Task(learner, train, test, keep=keep)
    trees: tuple[GrownTree, ...] | None = None
    if runner.has_stored(replace(task, trees=())):
        trees = ()
    elif not runner.has_stored(task) and runner.effort_for_each_other_core < _TASKS_A_FINAL_FIT * task.effort:
        trees = await _grow_trees(runner, learner, train)
    fitted = await fit_learner(runner, learner, train, test, keep, trees)
    return replace(fitted, fit_seconds=runner.usage.cpu_seconds - fitted.predict_seconds)


async def _grow_trees(runner: Runner, learner: Learner, train: Rows) -> tuple[GrownTree, ...] | None:
    foreseeing = Task(learner, train, train.first(0), keep="rounds")
    if learner.base is None or not KERNEL.takes(foreseeing):
        return None
    [foreseen] = await runner.using(KERNEL).outcomes(foreseeing)
    if foreseen is None or foreseen.model is None:
        return None
    dataset = train.copy_out().without_weights()
    trees = await asyncio.gather(*(_grow(runner, learner.base, dataset, each) for each in unpack(foreseen.model)))
    if None in trees:
        log.debug("A tree of %s differs from the kernel's, so Weka grows them all in turn.", learner.short)
        return None
    return tuple(tree for tree in trees if tree and not math.isnan(tree.odds))


async def _grow(runner: Runner, j48: Learner, dataset: Dataset, foreseen: Round) -> GrownTree | None:
    """None unless it gets right just the rows that the kernel's tree did."""
    weighted = replace(dataset, weights=foreseen.weights) if len(foreseen.weights) else dataset
    outcome = await runner.outcome(Task(j48, Rows(weighted, foreseen.rows), Rows.of(dataset), keep="part"))
    if outcome.model is None:
        return None
    likeliest = likeliest_classes(outcome.probabilities)
    counted_alike = np.array_equal((likeliest == dataset.classes) | (likeliest < 0), foreseen.counted_right)
    weighed_alike = np.array_equal(_labels(outcome.probabilities) == dataset.classes, foreseen.weighed_right)
    return GrownTree(outcome.model, foreseen.odds) if counted_alike and weighed_alike else None


def _labels(probabilities: Floats) -> Ints:
    """J48's own answer: a later class must beat the best so far by a margin."""
    labels = np.zeros(len(probabilities), dtype=np.int64)
    highest = np.full(len(probabilities), -1.0)
    for label, column in enumerate(probabilities.T):
        is_higher = column - highest > _J48_MARGIN
        labels[is_higher] = label
        highest[is_higher] = column[is_higher]
    return labels
