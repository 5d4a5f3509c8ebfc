"""Performs tasks with the kernel, by turning a task into arrays and the kernel's results into outcomes."""

import time
from dataclasses import dataclass, field
from functools import lru_cache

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
_FOLDS_KEPT = 16
_MOST_CELLS_TO_KEEP = 400_000


def perform(task: Task, conditions: Conditions) -> list[Outcome] | None:
    """Return the outcome of each stage that was reached, or None if the kernel cannot be sure of Weka's answer."""
    try:
        return _perform(task, conditions)
    except MemoryError:
        return None


def _perform(task: Task, conditions: Conditions) -> list[Outcome] | None:
    recipe = recipe_of(task.learner)
    if recipe is None:
        return None
    fold = _laid_out(task)
    if task.keep == "rounds":
        return _foresee(recipe, fold, conditions)
    if fold is None:
        return None
    deadline = time.monotonic() + conditions.seconds

    def should_stop(finished_stages: int) -> bool:
        """The time limit does not apply to the first stage."""
        return conditions.stop.is_set() or (finished_stages > 0 and time.monotonic() > deadline)

    results = ensemble.predict(recipe, fold, task.stages, JAVA_ARITHMETIC, should_stop)
    if results is None:
        return None
    return [Outcome(result.probabilities, result.cpu_seconds) for result in results]


def _foresee(recipe: Recipe, fold: ensemble.LaidOutFold | None, conditions: Conditions) -> list[Outcome]:
    """Its outcome has no rounds where the kernel cannot give them. That is stored too, so it is not tried again."""
    started = time.thread_time()
    found = ensemble.foresee(recipe, fold, JAVA_ARITHMETIC, conditions.stop.is_set) if fold else None
    if conditions.stop.is_set():
        return []
    packed = pack([Round(each.rows.astype(np.int64), *each[1:]) for each in found]) if found else None
    return [Outcome(fit_seconds=time.thread_time() - started, model=packed)]


def _laid_out(task: Task) -> ensemble.LaidOutFold | None:
    """Every setting of a search is fitted on the same folds. Only for a small one is laying it out worth sparing."""
    if task.train.cells + task.test.cells > _MOST_CELLS_TO_KEEP:
        return ensemble.prepare(to_arrays(task.train, task.test))
    return _kept(_Fold(task.train.digest + task.test.digest, task.train, task.test))


@dataclass(frozen=True)
class _Fold:
    """Equal by content, since a cluster's worker gets a new copy with each task."""

    digest: str
    train: Rows = field(compare=False)
    test: Rows = field(compare=False)


@lru_cache(maxsize=_FOLDS_KEPT)
def _kept(fold: _Fold) -> ensemble.LaidOutFold | None:
    return ensemble.prepare(to_arrays(fold.train, fold.test))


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
