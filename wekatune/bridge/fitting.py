"""Fits Weka classifiers, whole or a round at a time, and asks them for predictions."""

from collections.abc import Iterator, Sequence

import numpy as np

from wekatune.bridge.jvm import Java, java
from wekatune.bridge.learners import create, parse
from wekatune.dataset import Floats
from wekatune.learner import Learner

VOTE = "weka.classifiers.meta.Vote"
PARAMETER_SELECTION = "weka.classifiers.meta.CVParameterSelection"
_NETWORK = "weka.classifiers.functions.MultilayerPerceptron"
_BOOSTERS = ("weka.classifiers.meta.AdaBoostM1", "weka.classifiers.meta.LogitBoost")
_FILTERED = "weka.classifiers.meta.FilteredClassifier"


def rounds_option(learner: Learner) -> str | None:
    """The option that counts rounds, for learners whose first k rounds do not depend on that count."""
    if learner.name in _BOOSTERS:
        return "I"
    # With a validation set, the network goes back to its best epoch when it finishes.
    if learner.name == _NETWORK and learner.option("V") in (False, "0"):
        return "N"
    if learner.name == _FILTERED and learner.base and (inner := rounds_option(learner.base)):
        return f"base.{inner}"
    return None


def fit(learner: Learner, train: Java) -> Java:
    if learner.name == VOTE and {flag for flag, _ in learner.options} == {"B"}:
        return _fit_vote(learner, train)
    classifier = create(learner)
    classifier.buildClassifier(train)
    return classifier


def _fit_vote(learner: Learner, train: Java) -> Java:
    """Vote has no weights, so a member is listed several times. Weka would fit each copy anew."""
    members = [str(member) for _, member in learner.options]
    fitted = {member: fit(parse(member), java("weka.core.Instances")(train)) for member in set(members)}
    vote = java(VOTE)()
    vote.setClassifiers([])
    for member in members:
        vote.addPreBuiltClassifier(fitted[member])
    vote.buildClassifier(train)
    return vote


def fit_in_stages(learner: Learner, stages: Sequence[int], train: Java) -> Iterator[Java]:
    """Yield the classifier as it would be if fitted with each of these rising counts of rounds."""
    option = rounds_option(learner)
    assert option is not None
    classifier = create(learner.with_setting({option: str(stages[-1])}))
    classifier.initializeClassifier(train)
    rounds, running = 0, True
    for stage in stages:
        while running and rounds < stage:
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
    """One row of class probabilities for each test row."""
    if test.isEmpty():
        return np.empty((0, test.numClasses()))
    if isinstance(classifier, java("weka.core.BatchPredictor")):
        return np.array(classifier.distributionsForInstances(test), dtype=np.float64)
    return np.array([classifier.distributionForInstance(row) for row in test], dtype=np.float64)


def selection(classifier: Java) -> tuple[list[str], float]:
    """The options that a fitted CVParameterSelection chose, and their error, which has no getter."""
    error = classifier.getClass().getDeclaredField("m_BestPerformance")
    error.setAccessible(True)
    return [str(word) for word in classifier.getBestClassifierOptions()], float(error.getDouble(classifier))
