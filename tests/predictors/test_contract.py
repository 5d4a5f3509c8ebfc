"""What every predictor must do. A new one needs only a line in MAKERS."""

import inspect
import pkgutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

import wekatune
from tests.support import invented, perform, with_values
from wekatune.backends.registry import NATIVE
from wekatune.backends.weka import conversion, serialization, training
from wekatune.backends.weka.conversion import SerializedPredictor
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.learners import parse
from wekatune.backends.weka.predictor import WekaPredictor
from wekatune.backends.weka.words import OnWords, WordFilter
from wekatune.core.dataset import Rows, as_sparse
from wekatune.core.learner import LIGHTGBM, RIDGE
from wekatune.core.task import Task
from wekatune.predictors.calibrated import Calibrated, Calibration
from wekatune.predictors.linear import Linear
from wekatune.predictors.protocol import Predictor
from wekatune.predictors.trees import BoostedTrees
from wekatune.predictors.vote import Vote

TRAIN = invented()
NEW = with_values(invented(45, seed=1), (slice(None, None, 7), [0, 2]), np.nan)


def in_java(learner="Logistic"):
    return WekaPredictor(training.fit(parse(learner), to_instances(TRAIN)))


def serialized(learner="Logistic"):
    rows = Rows.of(TRAIN)
    [outcome] = perform(Task(parse(learner), rows, rows.first(0), keep="model"))
    return SerializedPredictor(outcome.model)


def vote(learner="Logistic"):
    twice = serialized(learner)
    return Vote([twice, in_java("J48"), twice])


def calibrated(learner="Logistic"):
    return Calibrated(vote(learner), Calibration(floor=-2, slope=0.7, offsets=[0.3, 0, -0.1]))


def trained_natively(name, train=TRAIN):
    trainer = NATIVE[name].trainer({}, train, train)
    for _ in range(8):
        trainer.advance()
    return trainer.predictor()


def on_words():
    """These rows have no text, so the filter only passes them on. tests/backends/native has some with text."""
    words = WordFilter.fitted(TRAIN)
    return OnWords(words, trained_natively(RIDGE, words.apply(TRAIN)))


MAKERS = {
    WekaPredictor: in_java,
    SerializedPredictor: serialized,
    Vote: vote,
    Calibrated: calibrated,
    BoostedTrees: lambda: trained_natively(LIGHTGBM),
    Linear: lambda: trained_natively(RIDGE),
    OnWords: on_words,
}


@pytest.fixture(params=MAKERS.values(), ids=[kind.__name__ for kind in MAKERS])
def make(request):
    return request.param


def test_every_predictor_is_here():
    modules = [found.name for found in pkgutil.walk_packages(wekatune.__path__, "wekatune.")]
    homes = [name for name in modules if name.startswith(("wekatune.predictors", "wekatune.backends"))]
    classes = {kind for name in homes for _, kind in inspect.getmembers(import_module(name), inspect.isclass)}
    assert {kind for kind in classes if hasattr(kind, "is_stateless")} == {Predictor, *MAKERS}


def test_each_row_gets_a_distribution_that_favours_its_class(make):
    probabilities = make().probabilities(NEW)
    assert probabilities.shape == (45, 3)
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities.argmax(axis=1) == NEW.classes).mean() > 0.5


def test_no_rows_get_no_answers(make):
    assert make().probabilities(NEW.take(np.arange(0))).shape == (0, 3)


@pytest.mark.parametrize(
    "same_rows",
    [
        pytest.param(with_values(NEW, (slice(None), 3), 0), id="other classes"),
        pytest.param(with_values(NEW, (slice(None), 3), np.nan), id="no classes"),
        pytest.param(replace(NEW, values=as_sparse(NEW.values)), id="sparse"),
    ],
)
def test_only_the_inputs_count(make, same_rows):
    predictor = make()
    np.testing.assert_allclose(predictor.probabilities(same_rows), predictor.probabilities(NEW), atol=1e-14)


def test_a_rows_answer_depends_on_no_other_row_or_thread(make):
    predictor = make()
    assert predictor.is_stateless
    parts = [NEW.take(positions) for positions in np.array_split(np.arange(45), 9)]
    with ThreadPoolExecutor(4) as threads:
        in_parts = np.vstack(list(threads.map(predictor.probabilities, parts)))
    np.testing.assert_allclose(in_parts, predictor.probabilities(NEW), atol=1e-14)


@pytest.mark.parametrize("make", [in_java, serialized, vote, calibrated])
def test_it_says_so_where_predicting_changes_a_learner_inside_it(make):
    assert not make("IBk").is_stateless


def test_wekas_own_classes_give_the_same_and_are_read_back(make):
    predictor = make()
    expected = predictor.probabilities(NEW)
    saved = conversion.to_weka(predictor, TRAIN.attributes, TRAIN.class_index, rule=None)
    classifier = serialization.load(saved, "").classifier
    by_weka = [list(classifier.distributionForInstance(row)) for row in to_instances(NEW, hide_class=True)]
    np.testing.assert_allclose(by_weka, expected, atol=1e-12)

    read_back = conversion.from_weka(classifier, getattr(predictor, "calibration", None), has_rule=False)
    np.testing.assert_array_equal(read_back.probabilities(NEW), expected)
