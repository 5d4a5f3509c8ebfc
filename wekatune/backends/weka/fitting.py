"""Fits Weka classifiers, whole or a round at a time, and asks them for predictions."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import jpype
import numpy as np

from wekatune.backends.weka.handles import as_function, method, private_field
from wekatune.backends.weka.instances import weights
from wekatune.backends.weka.jvm import Java, java
from wekatune.backends.weka.learners import create, parse
from wekatune.backends.weka.stateless import is_stateless, stays_as_it_is
from wekatune.backends.weka.voting import VOTE, averaged, shared_members, vote_of
from wekatune.core.dataset import Floats
from wekatune.core.learner import Learner

FILTERED = "weka.classifiers.meta.FilteredClassifier"
PARAMETER_SELECTION = "weka.classifiers.meta.CVParameterSelection"
BOOSTERS = ("weka.classifiers.meta.AdaBoostM1", "weka.classifiers.meta.LogitBoost")
_NETWORK = "weka.classifiers.functions.MultilayerPerceptron"


def filtered(scheme: str, learner: Learner) -> Learner:
    return Learner(FILTERED, (("F", scheme),), learner)


def rounds_option(learner: Learner) -> str | None:
    """The option that counts rounds, for learners whose one fit can be scored after each of several counts."""
    if learner.name in BOOSTERS:
        return "I" if learner.base and is_stateless(learner.base) else None
    # With a validation set, the network goes back to its best epoch when it finishes.
    if learner.name == _NETWORK and learner.option("V") in (False, "0"):
        return "N"
    if learner.name == FILTERED and learner.base and (inner := rounds_option(learner.base)):
        return f"base.{inner}" if is_stateless(learner) else None
    return None


def fit(learner: Learner, train: Java) -> Java:
    classifier = _vote_of_shared_members(learner, train) or create(learner)
    classifier.buildClassifier(train)
    return classifier


def _vote_of_shared_members(learner: Learner, train: Java) -> Java | None:
    """Vote has no weights, so a member is listed several times. Weka would fit each copy anew."""
    members = [str(member) for flag, member in learner.options if flag == "B"]
    if learner.name != VOTE or not len(set(members)) < len(members) == len(learner.options):
        return None
    if not is_stateless(learner) or (weights(train) != 1).any():  # then Weka may resample for a member
        return None
    fitted = {member: fit(parse(member), java("weka.core.Instances")(train)) for member in set(members)}
    return vote_of([fitted[member] for member in members])


def fit_in_stages(
    learner: Learner, stages: Sequence[int], train: Java, out_of_time: Callable[[], bool]
) -> Iterator[Java]:
    """Yield the classifier as it would be if fitted with each of these rising counts of rounds.

    The first count is always reached. After that, it ends with the round in which time runs out.
    """
    option = rounds_option(learner)
    assert option is not None
    classifier = create(learner.with_setting({option: str(stages[-1])}))
    classifier.initializeClassifier(train)
    rounds, running = 0, True
    for stage in stages:
        while running and rounds < stage:
            if stage > stages[0] and out_of_time():
                return
            running = classifier.next()
            rounds += 1
        if stage == stages[-1]:
            classifier.done()
        elif not running and option.endswith("N"):
            # A booster that stops has its final model. A network that stops has diverged and started over.
            yield fit(learner.with_setting({option: str(stage)}), train)
            continue
        yield classifier


def probabilities(classifier: Java, test: Java) -> Floats:
    """One row of class probabilities for each test row, asked for in the way that Weka's Evaluation asks."""
    if test.isEmpty():
        return np.empty((0, test.numClasses()))
    if (members := shared_members(classifier)) and stays_as_it_is(*set(members)):
        answers = {member: probabilities(member, test) for member in set(members)}
        return averaged([answers[member] for member in members])
    if _answers_in_a_batch(classifier):
        return np.array(classifier.distributionsForInstances(test), dtype=np.float64)
    row_by_row = test.stream().flatMapToDouble(as_function(_distribution().bindTo(classifier)))
    return np.array(row_by_row.toArray(), dtype=np.float64).reshape(len(test), -1)


def _answers_in_a_batch(classifier: Java) -> bool:
    if not isinstance(classifier, java("weka.core.BatchPredictor")):
        return False
    return _batch_is_a_plain_loop(classifier.__class__) or bool(classifier.implementsMoreEfficientBatchPrediction())


@cache
def _batch_is_a_plain_loop(kind: Java) -> bool:
    """Such a batch gives the answers of single rows, and sooner than a stream does."""
    batch = kind.class_.getMethod("distributionsForInstances", java("weka.core.Instances").class_)
    return bool(batch.getDeclaringClass() == java("weka.classifiers.AbstractClassifier").class_)


@cache
def _distribution() -> Java:
    """Takes a classifier and a row, and gives a stream of probabilities."""
    predict = method("weka.classifiers.Classifier", "distributionForInstance", java("weka.core.Instance").class_)
    as_stream = method("java.util.Arrays", "stream", jpype.JDouble[:].class_)
    return java("java.lang.invoke.MethodHandles").filterReturnValue(predict, as_stream)


def selection(classifier: Java) -> tuple[list[str], float]:
    """The options that a fitted CVParameterSelection chose, and their error, which has no getter."""
    error = private_field(classifier, "m_BestPerformance")
    return [str(word) for word in classifier.getBestClassifierOptions()], float(error.getDouble(classifier))
