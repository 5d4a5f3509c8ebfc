"""Fits Weka classifiers, whole or a round at a time."""

from collections.abc import Callable, Iterator, Sequence

import jpype

from wekatune.backends.weka import serialization
from wekatune.backends.weka.handles import get_private, set_private
from wekatune.backends.weka.jvm import Java, java
from wekatune.backends.weka.learners import create
from wekatune.backends.weka.stateless import is_stateless
from wekatune.core.learner import FILTERED, Learner
from wekatune.core.rounds import GrownTree

BOOSTERS = ("weka.classifiers.meta.AdaBoostM1", "weka.classifiers.meta.LogitBoost")
_NETWORK = "weka.classifiers.functions.MultilayerPerceptron"


def fit(learner: Learner, train: Java) -> Java:
    classifier = create(learner)
    classifier.buildClassifier(train)
    return classifier


def assemble(learner: Learner, trees: Sequence[GrownTree], train: Java) -> Java:
    """The AdaBoostM1 as it would be after growing these trees itself."""
    booster = create(learner)
    booster.initializeClassifier(train)
    members = get_private(booster, "m_Classifiers")
    vote_weights = get_private(booster, "m_Betas")
    for position, tree in enumerate(trees):
        members[position] = serialization.load(tree.model, serialization.ANY_CLASS).classifier
        vote_weights[position] = java("java.lang.Math").log(tree.odds)
    set_private(booster, "m_NumIterationsPerformed", jpype.JInt(len(trees)))
    booster.done()
    return booster


def rounds_option(learner: Learner) -> str | None:
    """The option that counts rounds, for learners whose one fit can be scored after each of several counts."""
    if learner.name in BOOSTERS:
        return "I" if learner.base and is_stateless(learner.base) else None
    if learner.name == _NETWORK:
        # With a validation set, the network goes back to its best epoch when it finishes.
        has_validation_set = learner.option("V") not in (False, "0")
        return None if has_validation_set else "N"
    if learner.name == FILTERED and learner.base:
        inner = rounds_option(learner.base)
        return f"base.{inner}" if inner and is_stateless(learner) else None
    return None


def fit_in_stages(
    learner: Learner, stages: Sequence[int], train: Java, out_of_time: Callable[[], bool]
) -> Iterator[Java]:
    """Yield the classifier as it would be if fitted with each of these rising counts of rounds.

    The first count is always reached. After that, it ends with the round in which time runs out.
    """
    option = rounds_option(learner)
    assert option is not None
    is_network = option.endswith("N")
    classifier = create(learner.with_setting({option: str(stages[-1])}))
    classifier.initializeClassifier(train)
    rounds = 0
    is_running = True
    for stage in stages:
        while is_running and rounds < stage:
            if stage > stages[0] and out_of_time():
                return
            is_running = classifier.next()
            rounds += 1
        if stage == stages[-1]:
            classifier.done()
            yield classifier
        elif is_network and not is_running:
            # A booster that stops has its final model, but a network that stops has diverged and started over.
            yield fit(learner.with_setting({option: str(stage)}), train)
        else:
            yield classifier


def selected_options(classifier: Java) -> tuple[list[str], float]:
    """The options that a fitted CVParameterSelection chose, and their cross-validation error."""
    options = [str(word) for word in classifier.getBestClassifierOptions()]
    return options, float(get_private(classifier, "m_BestPerformance"))
