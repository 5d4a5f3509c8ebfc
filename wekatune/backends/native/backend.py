"""Performs the tasks of a learner that Weka does not train."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module, metadata

import msgspec
import numpy as np

from wekatune.backends.native.trainer import Trainer
from wekatune.backends.protocol import Conditions, outcome_keys
from wekatune.backends.weka import conversion, words
from wekatune.backends.weka.jvm import weka_version
from wekatune.core.dataset import Dataset, Floats, Rows
from wekatune.core.errors import InputError, RefusedError
from wekatune.core.learner import Learner, split_words
from wekatune.core.task import ModelFacts, Outcome, Task
from wekatune.metrics.predictions import Predictions
from wekatune.metrics.registry import brier

ROUNDS = "rounds"
"""The option that counts them."""
SAMPLE = "sample"
"""The option for the most rows to learn from."""
_REVISION = 2
"""Raise it with any change to this package that can change an outcome, so that stores do not serve the old ones."""
_LEAST_PROGRESS = 0.1
"""In the squared error of all test rows together, where one that is surely wrong counts 1."""
_TOO_EXTREME = "some numbers are too large to compute with. If one stands for a missing value, name it in --missing"


@dataclass(frozen=True)
class NativeBackend:
    name: str
    """Also the name of the module with its trainer."""
    learner_name: str
    library: str
    """What does the fitting, by its proper name."""

    @property
    def trainer(self) -> type[Trainer]:
        return import_module(f"wekatune.backends.native.{self.name}").TRAINER  # type: ignore[no-any-return]

    def parse(self, scheme: str) -> Learner:
        """Every option has a value, as in `LightGBM -num_leaves 8`."""
        _, *arguments = split_words(scheme)
        flags = arguments[::2]
        if len(arguments) % 2 or not all(flag.startswith("-") for flag in flags):
            raise InputError(f"{scheme}: give each option a dash and a value, as in -num_leaves 8.")
        options = {flag.removeprefix("-"): value for flag, value in zip(flags, arguments[1::2], strict=True)}
        try:
            self.trainer.check(options)
        except msgspec.ValidationError as error:
            cause = str(error).replace("`$.", "`-")
            raise InputError(f"{scheme}: {cause}. The manual's page on methods lists the options.") from error
        return Learner(self.learner_name, tuple(options.items()))

    def load_failure(self) -> str | None:
        """Why its library does not work on this machine."""
        try:
            import_module(self.library.lower())
        except (ImportError, OSError) as error:
            return str(error).splitlines()[0]
        return None

    def version(self, learner: Learner | None = None) -> str:
        return f"{self.library} {metadata.version(self.library)}, revision {_REVISION}, for Weka {weka_version()}"

    def takes(self, task: Task) -> bool:
        return task.learner.name == self.learner_name

    def keys(self, task: Task) -> list[bytes]:
        return outcome_keys(task, self.version(), "\nstops early" if task.stops_early else "")

    def perform(self, task: Task, conditions: Conditions) -> list[Outcome]:
        try:
            with np.errstate(over="raise"):
                return list(self._outcomes(task, conditions))
        except FloatingPointError:
            return [Outcome(refusal=_TOO_EXTREME)] * len(task.learners)
        except RefusedError as error:
            return [Outcome(refusal=str(error))] * len(task.learners)

    def _outcomes(self, task: Task, conditions: Conditions) -> Iterator[Outcome]:
        started = time.thread_time()
        deadline = time.monotonic() + conditions.seconds
        options = {flag: str(value) for flag, value in task.learner.options}
        whole = options.pop(ROUNDS, None)
        stages = task.stages or (int(whole or 1),)
        train = _training_data(task.train, int(options.pop(SAMPLE, len(task.train))))
        test = task.test.copy_out()
        word_filter = None if train.texts is None else words.WordFilter.fitted(train)
        if word_filter:
            train = word_filter.apply(train)
            test = word_filter.apply(test)
        conversion.check_writable(train)
        trainer = self.trainer(options, train, test)
        stopping = _EarlyStopping(test, trainer.patience)

        for rounds in range(1, stages[-1] + 1):
            if conditions.stop.is_set() or (rounds > stages[0] and time.monotonic() > deadline):
                return
            trainer.advance()
            may_stop = task.stops_early and rounds in trainer.CHECKPOINTS
            if rounds not in stages and not may_stop:
                continue
            probabilities = trainer.probabilities()
            if rounds in stages:
                outcome = Outcome(probabilities, fit_seconds=time.thread_time() - started)
                yield outcome if task.keep == "predictions" else _with_model(outcome, task, trainer, word_filter)
            if may_stop and stopping.is_due(probabilities):
                not_reached = Outcome(fit_seconds=time.thread_time() - started)
                yield from (not_reached for stage in stages if stage > rounds)
                return


def _training_data(rows: Rows, most: int) -> Dataset:
    rows = rows.labelled()
    if len(rows) > most:
        rows = rows.take(np.sort(np.random.default_rng(1).permutation(len(rows))[:most]))
    dataset = rows.copy_out()
    if not dataset.weights.sum():
        raise RefusedError("no training row has a class and a weight")
    return replace(dataset, weights=dataset.weights / dataset.weights.mean())


def _with_model(outcome: Outcome, task: Task, trainer: Trainer, word_filter: words.WordFilter | None) -> Outcome:
    predictor = trainer.predictor()
    if word_filter:
        predictor = words.OnWords(word_filter, predictor)
    dataset = task.train.dataset
    model = conversion.to_weka(predictor, dataset.attributes, dataset.class_index, rule=None)
    if task.keep == "size":
        return replace(outcome, facts=ModelFacts(bytes=len(model)))
    return replace(outcome, facts=ModelFacts(text=trainer.description()), model=model)


class _EarlyStopping:
    def __init__(self, test: Dataset, patience: int) -> None:
        self._test = test
        self._patience = patience
        self._best = math.inf
        self._checks_since_best = 0

    def is_due(self, probabilities: Floats) -> bool:
        loss = brier(Predictions.of(probabilities, self._test.classes, self._test.weights))
        self._checks_since_best += 1
        if loss < self._best - _LEAST_PROGRESS / len(self._test):
            self._best = loss
            self._checks_since_best = 0
        return self._checks_since_best >= self._patience
