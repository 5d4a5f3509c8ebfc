"""Fits Weka classifiers, whole or a round at a time."""

from collections.abc import Callable, Iterator, Sequence

from wekatune.backends.weka.handles import get_private
from wekatune.backends.weka.jvm import Java
from wekatune.backends.weka.learners import create
from wekatune.backends.weka.stateless import is_stateless
from wekatune.core.learner import FILTERED, Learner

BOOSTERS = ("weka.classifiers.meta.AdaBoostM1", "weka.classifiers.meta.LogitBoost")
_NETWORK = "weka.classifiers.functions.MultilayerPerceptron"


def fit(learner: Learner, train: Java) -> Java:
    classifier = create(learner)
    classifier.buildClassifier(train)
    return classifier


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
