"""Performs tasks with Weka's own classes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from wekatune.backends.protocol import Conditions, outcome_keys
from wekatune.backends.weka import measures, packages, serialization, training
from wekatune.backends.weka.instances import header, sample_to_instances, to_instances
from wekatune.backends.weka.jvm import Java, java, translating_errors, weka_version
from wekatune.backends.weka.predictor import probabilities
from wekatune.backends.weka.stateless import is_stateless
from wekatune.core.errors import RefusedError
from wekatune.core.learner import FILTERED, LIGHTGBM, PARAMETER_SELECTION, RIDGE, VOTE, Learner
from wekatune.core.named_files import named_files_digest
from wekatune.core.task import ModelFacts, Outcome, Task


@dataclass(frozen=True)
class WekaBackend:
    name: str = "weka"

    def version(self, learner: Learner | None = None) -> str:
        with_packages = packages.versions(learner) if learner else ""
        return f"Weka {weka_version()}{with_packages}"

    def takes(self, task: Task) -> bool:
        return task.learner.name not in (LIGHTGBM, RIDGE)

    def keys(self, task: Task) -> list[bytes]:
        other_inputs = named_files_digest(task.learner) + packages.versions(task.learner)
        if _version_0_1_could_be_wrong(task):
            other_inputs += "\nrevised"
        if task.trees is not None:  # its time is not that of Weka's own fit, which `compare` may ask for
            other_inputs += "\nassembled"
        return outcome_keys(task, weka_version(), other_inputs)

    def perform(self, task: Task, conditions: Conditions) -> list[Outcome]:
        threads = java("java.lang.Thread")
        outcomes: list[Outcome] = []
        try:
            with conditions.stop.calling(threads.currentThread().interrupt), translating_errors():
                for outcome in _outcomes(task, deadline=time.monotonic() + conditions.seconds):
                    outcomes.append(outcome)
        except RefusedError as error:
            stages_left = len(task.learners) - len(outcomes)
            outcomes += [Outcome(refusal=str(error))] * stages_left
        finally:
            threads.interrupted()  # clears an interrupt that came late, so that it cannot hit the next task
        return outcomes


def _outcomes(task: Task, deadline: float) -> Iterator[Outcome]:
    train = sample_to_instances(task.train) if task.keep == "part" else to_instances(task.train.copy_out())
    test = to_instances(task.test.copy_out(), hide_class=True)
    fit_seconds = 0.0
    started = time.thread_time()
    for classifier in _classifiers(task, train, deadline):
        fit_seconds += time.thread_time() - started
        # Predicting changes some models, so they are described and saved first.
        facts = _facts(task, classifier)
        model = _serialized(task, classifier) if task.keep in ("model", "part") else None
        started = time.thread_time()
        answers = probabilities(classifier, test)
        yield Outcome(answers, fit_seconds, time.thread_time() - started, facts, model)
        started = time.thread_time()


def _classifiers(task: Task, train: Java, deadline: float) -> Iterator[Java]:
    """The fitted classifier behind each outcome."""
    if task.stages:
        yield from training.fit_in_stages(task.learner, task.stages, train, lambda: time.monotonic() > deadline)
    elif task.trees:
        yield training.assemble(task.learner, task.trees, train)
    else:
        yield training.fit(task.learner, train)


def _facts(task: Task, classifier: Java) -> ModelFacts:
    options: list[str] = []
    cv_error = None
    if task.learner.name == PARAMETER_SELECTION:
        options, cv_error = training.selected_options(classifier)
    return ModelFacts(
        text=str(classifier) if task.keep == "model" else "",
        bytes=len(serialization.dump(classifier)) if task.keep == "size" else 0,
        structure=measures.structure(classifier) if task.keep == "size" else None,
        options=options,
        cv_error=cv_error,
    )


def _serialized(task: Task, classifier: Java) -> bytes:
    dataset = task.train.dataset
    return serialization.dump(classifier, header(dataset.attributes, dataset.class_index))


def _version_0_1_could_be_wrong(task: Task) -> bool:
    """A store that wekatune 0.1 filled may hold outcomes unlike Weka's for these tasks, so they get other keys.

    That version predicted from one model at several counts of rounds, passed test rows through filters all at once,
    and fitted a Vote's members without resampling weighted rows.
    """
    learner = task.learner
    if learner.name == VOTE:
        members = [member for _, member in learner.options]
        repeats_a_member = len(set(members)) < len(members)
        return task.train.dataset.weighted or (repeats_a_member and not is_stateless(learner))
    if learner.name in training.BOOSTERS and learner.base:
        return task.keep == "predictions" and not is_stateless(learner.base)
    return FILTERED in str(learner) and not is_stateless(learner)
