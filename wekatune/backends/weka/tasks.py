"""Performs tasks with Weka's own classes."""

import time
from collections.abc import Iterator

from wekatune.backends.weka import fitting, measures, serialization
from wekatune.backends.weka.instances import header, to_instances
from wekatune.backends.weka.jvm import Java, translated
from wekatune.core.errors import RefusedError
from wekatune.core.task import Facts, Outcome, Task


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


def _kept(task: Task, classifier: Java) -> tuple[Facts, bytes | None]:
    options, cv_error = (
        fitting.selection(classifier) if task.learner.name == fitting.PARAMETER_SELECTION else ([], None)
    )
    if task.keep == "size":
        size = len(serialization.dump(classifier))
        return Facts("", size, measures.structure(classifier), options, cv_error), None
    if task.keep == "model":
        dataset = task.train.dataset
        model = serialization.dump(classifier, header(dataset.attributes, dataset.class_index))
        return Facts(str(classifier), options=options, cv_error=cv_error), model
    return Facts(options=options, cv_error=cv_error), None
