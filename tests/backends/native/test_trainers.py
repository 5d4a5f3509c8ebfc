"""The two trainers beside the libraries' own answers, and on data whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tests.support import invented, with_values
from wekatune.backends.native.lightgbm import LightGBMTrainer
from wekatune.backends.native.ridge import PENALTIES, RidgeTrainer
from wekatune.backends.protocol import Conditions
from wekatune.backends.registry import NATIVE
from wekatune.core.dataset import Attribute, Dataset, Rows, as_sparse
from wekatune.core.errors import InputError
from wekatune.core.learner import LIGHTGBM, RIDGE, Learner
from wekatune.core.task import Task
from wekatune.predictors.encoding import encode


def after(rounds, trainer):
    for _ in range(rounds):
        trainer.advance()
    return trainer


def table(columns, classes, labels=None):
    attributes = [Attribute(f"x{number}", labels) for number in range(columns.shape[1])]
    attributes.append(Attribute("class", ("a", "b")))
    return Dataset(
        tuple(attributes), np.column_stack([columns, classes]) * 1.0, np.ones(len(classes)), columns.shape[1]
    )


def error(trainer, test):
    return (trainer.probabilities().argmax(axis=1) != test.classes).mean()


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("sparse", [False, True])
def test_the_arrays_predict_as_lightgbm_does(classes, sparse):
    random = np.random.default_rng(0)
    train = invented(400, classes=classes)
    train = with_values(train, ((train.classes == 0) & (random.random(400) < 0.5), 0), np.nan)
    test = invented(300, seed=1, classes=classes)
    test = with_values(test, random.random(test.values.shape) < 0.1, np.nan)  # also where training had no gap
    test = with_values(test, (slice(0, 4), 0), [0, -1e305, 1e305, 1e-40])
    if sparse:
        train, test = (replace(part, values=as_sparse(part.values)) for part in (train, test))
    trainer = after(30, LightGBMTrainer({"min_data_in_leaf": "3"}, train, test))
    inputs = encode(test)
    own = trainer._booster.predict(inputs.toarray() if sparse else inputs)
    ours = trainer.probabilities()
    np.testing.assert_allclose(ours[:, 0] if classes == 2 else ours, own, atol=1e-12)


def test_growing_ends_at_the_limit_of_leaves():
    trainer = after(500, LightGBMTrainer({"max_leaves": "1000", "num_leaves": "8"}, invented(600), invented()))
    assert 1000 <= trainer.predictor().trees.leaf_count < 1300


def test_trees_learn_from_many_labels_and_are_not_fooled_by_rare_ones():
    def drawn(seed):
        random = np.random.default_rng(seed)
        telling, unique = random.integers(400, size=4000), random.integers(4000, size=4000)
        classes = (telling % 2) ^ (random.random(4000) < 0.1)
        return table(np.column_stack([telling, unique]), classes, labels=tuple(map(str, range(4000))))

    test = drawn(1)
    assert error(after(40, LightGBMTrainer({"num_leaves": "8"}, drawn(0), test)), test) < 0.12


@pytest.mark.parametrize("rounds", [2, 7])
def test_the_ridge_is_scikit_learns(rounds):
    train = replace(invented(200), weights=np.arange(200) % 2 + 0.5)
    inputs = encode(train)
    means = np.average(inputs[:, :2], axis=0, weights=train.weights)
    inputs[:, :2] /= np.sqrt(np.average((inputs[:, :2] - means) ** 2, axis=0, weights=train.weights))
    theirs = LogisticRegression(C=1 / PENALTIES[rounds - 1], tol=1e-10).fit(inputs, train.classes, train.weights)
    ours = after(rounds, RidgeTrainer({}, train, train)).probabilities()
    np.testing.assert_allclose(ours, theirs.predict_proba(inputs), atol=0.005)


def test_nearly_no_penalty_finds_a_small_difference_between_columns_that_are_nearly_alike():
    def drawn(seed):
        random = np.random.default_rng(seed)
        classes = random.integers(2, size=400)
        columns = random.normal(0, 1000, (400, 1)) + random.normal(0, 0.1, (400, 30))
        columns[:, 0] += classes
        return table(columns, classes)

    test = drawn(1)
    assert error(after(6, RidgeTrainer({}, drawn(0), test)), test) > 0.3
    assert error(after(len(PENALTIES), RidgeTrainer({}, drawn(0), test)), test) < 0.02


def errors_by_stage(name, options, drawn):
    backend = NATIVE[name]
    train, test = Rows.of(drawn(0)), Rows.of(drawn(1))
    task = Task(
        backend.parse(f"{name} {options}"), train, test, backend.trainer.CHECKPOINTS, "rounds", stops_early=True
    )
    reached = [outcome for outcome in backend.perform(task, Conditions()) if outcome.probabilities.size]
    return [(outcome.probabilities.argmax(axis=1) != test.classes).mean() for outcome in reached]


def test_the_ridge_goes_on_through_penalties_that_gain_nothing():
    def drawn(seed):
        before, change = np.random.default_rng(seed).normal(size=(2, 300))
        return table(np.column_stack([300 * before, 300 * before + 3 * change]), change > 0)

    errors = errors_by_stage(RIDGE, "", drawn)
    assert min(errors[:5]) > 0.3
    assert min(errors) < 0.03


def test_trees_learn_how_the_only_two_columns_act_together():
    def drawn(seed):
        columns = np.random.default_rng(seed).normal(size=(300, 2))
        return table(columns, columns.prod(axis=1) > 0)

    assert min(errors_by_stage(LIGHTGBM, "-feature_fraction 0.6 -min_data_in_leaf 2 -extra_trees true", drawn)) < 0.06


def test_extreme_numbers_cost_the_ridge_its_place_and_nothing_else():
    def outcome(train, test):
        task = Task(Learner(RIDGE, (("rounds", "9"),)), Rows.of(train), Rows.of(test))
        return NATIVE[RIDGE].perform(task, Conditions())[0]

    plain = invented()
    huge = with_values(plain, (slice(0, 9), 0), -np.finfo(float).max)
    tiny = with_values(plain, (slice(None), 1), plain.column(1) * 1e-170)
    assert "too large" in outcome(huge, plain).refusal
    for train, test in [(plain, huge), (tiny, tiny)]:
        np.testing.assert_allclose(outcome(train, test).probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("name", NATIVE)
def test_weights_count(name):
    dataset = invented(300, noise=3)
    dataset = replace(dataset, weights=np.where(dataset.classes == 2, 20.0, 1))
    task = Task(Learner(name, (("rounds", "5"),)), Rows.of(dataset), Rows.of(dataset))
    [outcome] = NATIVE[name].perform(task, Conditions())
    assert outcome.probabilities[:, 2].mean() > 0.7


@pytest.mark.parametrize("name", NATIVE)
def test_a_fit_that_stops_early_has_the_same_stages_until_then_under_other_keys(name):
    backend = NATIVE[name]
    noise = np.random.default_rng(0).normal(size=(2, 100, 120))
    rows = [Rows.of(table(columns, np.arange(100) % 2)) for columns in noise]
    whole = Task(Learner(name), *rows, backend.trainer.CHECKPOINTS[:14], "rounds")
    early = replace(whole, stops_early=True)
    reached = [outcome for outcome in backend.perform(early, Conditions()) if outcome.probabilities.size]
    assert 2 < len(reached) < 14
    for ours, of_whole in zip(reached, backend.perform(whole, Conditions()), strict=False):
        np.testing.assert_array_equal(ours.probabilities, of_whole.probabilities)
    assert not set(backend.keys(early)) & set(backend.keys(whole))


@pytest.mark.parametrize(
    ("scheme", "cause"),
    [
        ("LightGBM -linear_tree true", "unknown field `linear_tree`"),
        ("LightGBM -num_leaves 1", ">= 2"),
        ("LightGBM -extra_trees", "a dash and a value"),
        ("RidgeLogistic -R 3", "unknown field `R`"),
    ],
)
def test_wrong_options_are_refused(scheme, cause):
    with pytest.raises(InputError, match=cause):
        NATIVE[scheme.split()[0]].parse(scheme)


@pytest.mark.parametrize("name", [LIGHTGBM, RIDGE])
def test_names_that_weka_could_not_hold_are_refused_before_any_model_is_saved(name):
    dataset = invented()
    rows = Rows.of(replace(dataset, attributes=(Attribute("colour=red"), *dataset.attributes[1:])))
    [outcome] = NATIVE[name].perform(Task(Learner(name), rows, rows), Conditions())
    assert "colour=red" in outcome.refusal
