"""The unit of work: fit a learner on some rows, and predict others."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from wekatune.bridge import fitting, measures, serialization
from wekatune.bridge.instances import header, to_instances
from wekatune.bridge.jvm import Java, translated
from wekatune.dataset import Floats, Rows
from wekatune.errors import RefusedError
from wekatune.learner import Learner

Keep = Literal["predictions", "size", "model"]


@dataclass(frozen=True, eq=False)
class Outcome:
    probabilities: Floats = field(default_factory=lambda: np.empty((0, 0)))
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    facts: dict[str, Any] = field(default_factory=dict)
    """What `keep` asked for, beyond the model's bytes."""
    model: bytes | None = None
    refusal: str | None = None
    """Why there are no predictions."""


@dataclass(frozen=True, eq=False)
class Task:
    learner: Learner
    train: Rows
    test: Rows
    stages: tuple[int, ...] = ()
    """Rising counts of rounds to score in one run. Each has its own outcome."""
    keep: Keep = "predictions"
    series: str = ""
    """Tasks whose times are compared form a series, and are not answered by runs outside it."""
    seconds: float = math.inf
    """After this long it starts no further round, and gives the outcomes of the stages that it has reached."""

    @property
    def learners(self) -> list[Learner]:
        """The learner behind each outcome."""
        option = fitting.rounds_option(self.learner)
        if not (option and self.stages):
            return [self.learner]
        return [self.learner.with_setting({option: str(stage)}) for stage in self.stages]

    @property
    def effort(self) -> int:
        """A rough measure of the work, for ordering tasks and estimating the time left."""
        return len(self.train) * len(self.train.dataset.attributes)

    def only(self, positions: list[int]) -> "Task":
        return replace(self, stages=tuple(self.stages[at] for at in positions)) if self.stages else self


def perform(task: Task) -> list[Outcome]:
    """Run a task on this thread. Weka's refusal is an outcome too."""
    outcomes: list[Outcome] = []
    try:
        with translated():
            for outcome in _outcomes(task):
                outcomes.append(outcome)
    except RefusedError as error:
        outcomes += [Outcome(refusal=str(error))] * (len(task.learners) - len(outcomes))
    return outcomes


def _outcomes(task: Task) -> Iterator[Outcome]:
    train = to_instances(task.train.copy_out())
    test = to_instances(task.test.copy_out(), hide_class=True)
    deadline = time.monotonic() + task.seconds
    fit_seconds, started = 0.0, time.thread_time()
    for classifier in (
        fitting.fit_in_stages(task.learner, task.stages, train, lambda: time.monotonic() > deadline)
        if task.stages
        else [fitting.fit(task.learner, train)]
    ):
        fit_seconds += time.thread_time() - started
        facts, model = _kept(task, classifier)  # before predicting, which changes some models
        started = time.thread_time()
        probabilities = fitting.probabilities(classifier, test)
        yield Outcome(probabilities, fit_seconds, time.thread_time() - started, facts, model)
        started = time.thread_time()


def _kept(task: Task, classifier: Java) -> tuple[dict[str, Any], bytes | None]:
    facts: dict[str, Any] = {}
    if task.learner.name == fitting.PARAMETER_SELECTION:
        facts["options"], facts["cv_error"] = fitting.selection(classifier)
    if task.keep == "size":
        facts["bytes"] = len(serialization.dump(classifier))
        facts["structure"] = measures.structure(classifier)
    if task.keep != "model":
        return facts, None
    dataset = task.train.dataset
    model = serialization.dump(classifier, header(dataset.attributes, dataset.class_index))
    return facts | {"text": str(classifier)}, model
