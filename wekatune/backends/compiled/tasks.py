"""Performs tasks with the kernel, by turning a task into arrays and the kernel's results into outcomes."""

import time

import numpy as np

from wekatune.backends.compiled.coverage import recipe_of
from wekatune.backends.compiled.kernel import ensemble
from wekatune.backends.compiled.kernel.recipe import Recipe
from wekatune.backends.compiled.kernel.table import FoldArrays
from wekatune.backends.protocol import Conditions
from wekatune.backends.weka import arithmetic
from wekatune.core.dataset import Rows
from wekatune.core.rounds import Round, pack
from wekatune.core.task import Outcome, Task

JAVA_ARITHMETIC = ensemble.Arithmetic(arithmetic.log, arithmetic.exp, arithmetic.normal_quantile)


def perform(task: Task, conditions: Conditions) -> list[Outcome] | None:
    """Return the outcome of each stage that was reached, or None if the kernel cannot be sure of Weka's answer."""
    recipe = recipe_of(task.learner)
    if recipe is None:
        return None
    deadline = time.monotonic() + conditions.seconds

    def should_stop(finished_stages: int) -> bool:
        """The time limit does not apply to the first stage."""
        return conditions.stop.is_set() or (finished_stages > 0 and time.monotonic() > deadline)

    if task.keep == "rounds":
        return _foresee(task, recipe, conditions)
    results = ensemble.predict(recipe, to_arrays(task.train, task.test), task.stages, JAVA_ARITHMETIC, should_stop)
    if results is None:
        return None
    return [Outcome(result.probabilities, result.cpu_seconds) for result in results]


def _foresee(task: Task, recipe: Recipe, conditions: Conditions) -> list[Outcome]:
    """Its outcome has no rounds where the kernel cannot give them. That is stored too, so it is not tried again."""
    started = time.thread_time()
    found = ensemble.foresee(recipe, to_arrays(task.train, task.test), JAVA_ARITHMETIC, conditions.stop.is_set)
    if conditions.stop.is_set():
        return []
    packed = pack([Round(each.rows.astype(np.int64), *each[1:]) for each in found]) if found else None
    return [Outcome(fit_seconds=time.thread_time() - started, model=packed)]


def to_arrays(train: Rows, test: Rows) -> FoldArrays:
    attributes = train.dataset.attributes
    return FoldArrays(
        label_counts=[None if attribute.labels is None else len(attribute.labels) for attribute in attributes],
        class_column=train.dataset.class_index,
        train_values=train.dataset.values,
        train_rows=train.index,
        weights=train.weights,
        test_values=test.dataset.values,
        test_rows=test.index,
    )
