"""Performs tasks with the kernel, by turning a task into arrays and the kernel's results into outcomes."""

import time

from wekatune.backends.compiled.coverage import recipe_of
from wekatune.backends.compiled.kernel import ensemble
from wekatune.backends.compiled.kernel.table import FoldArrays
from wekatune.backends.protocol import Conditions
from wekatune.backends.weka import arithmetic
from wekatune.core.dataset import Rows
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

    results = ensemble.predict(recipe, to_arrays(task.train, task.test), task.stages, JAVA_ARITHMETIC, should_stop)
    if results is None:
        return None
    return [Outcome(result.probabilities, result.cpu_seconds) for result in results]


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
