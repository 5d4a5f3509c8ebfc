"""Each part of the kernel is compared with its counterpart in Weka."""

import jpype
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.backends.compiled.tables import tables
from tests.support import invented
from wekatune.backends.compiled.coverage import recipe_of
from wekatune.backends.compiled.kernel import boosting, growing, pruning, sampling, sorting
from wekatune.backends.compiled.kernel.j48 import new_j48
from wekatune.backends.compiled.kernel.table import Sample, lay_out
from wekatune.backends.compiled.kernel.tolerance import MARGIN
from wekatune.backends.compiled.kernel.tree import NODES
from wekatune.backends.compiled.tasks import to_arrays
from wekatune.backends.weka import arithmetic, instances, training
from wekatune.backends.weka.jvm import java
from wekatune.backends.weka.learners import create, parse
from wekatune.core.dataset import Attribute, Dataset, Rows

DEFAULT_CONFIDENCE = pruning.Confidence(0.25, arithmetic.normal_quantile(0.75))
LEAF = -1
tied_weights = st.lists(st.sampled_from([0.1, 0.25, 1.0, 1.0, 7.0, 90.0]), min_size=1, max_size=80).map(np.array)


def private_field(java_object, name):
    field = java_object.getClass().getDeclaredField(name)
    field.setAccessible(True)
    return field.get(java_object)


def numbered_instances(weights):
    """Return Weka instances with these weights, whose first attribute is the row's number."""
    values = np.column_stack([np.arange(len(weights)), np.zeros(len(weights))])
    attributes = (Attribute("row"), Attribute("class", ("a",)))
    return instances.to_instances(Dataset(attributes, values, weights, class_index=1))


def row_numbers(weka_instances):
    return instances.column(weka_instances, 0).tolist()


def prepare(dataset, min_weight=2):
    """Return the kernel's table, a sample of all its rows, and a J48 that is not yet fitted."""
    rows = Rows.of(dataset)
    table = lay_out(to_arrays(rows, rows))
    sample = Sample(np.arange(len(dataset), dtype=np.uint32), dataset.weights, resampled=False)
    # Some random tables outgrow the usual arrays, and nothing here would try again with larger ones.
    return table, sample, new_j48(table, min_weight, DEFAULT_CONFIDENCE, room=4)


def our_nodes(tree, dataset, index=0):
    """Yield each node's column, threshold and weights by class, depth first."""
    node = tree.nodes[index]
    if not node["branch_count"]:
        yield (LEAF, np.nan, *tree.counts[index])
        return
    yield (dataset.features[node["attribute"]], node["threshold"], *tree.counts[index])
    for branch in range(node["branch_count"]):
        yield from our_nodes(tree, dataset, node["first_child"] + branch)


def wekas_nodes(node, dataset):
    """Yield the same as `our_nodes`, for a tree of Weka's."""
    split = node.getLocalModel()
    counts = [split.distribution().perClass(label) for label in range(len(dataset.labels))]
    if node.isLeaf():
        yield (LEAF, np.nan, *counts)
        return
    is_numeric = dataset.attributes[split.attIndex()].labels is None
    threshold = split.splitPoint() if is_numeric else np.nan
    yield (split.attIndex(), threshold, *counts)
    for child in node.getSons():
        yield from wekas_nodes(child, dataset)


def assert_same_tree(tree, learner, dataset, *, exactly):
    model = training.fit(parse(learner), instances.to_instances(dataset))
    ours = list(our_nodes(tree, dataset))
    wekas = list(wekas_nodes(private_field(model, "m_root"), dataset))
    np.testing.assert_allclose(ours, wekas, rtol=0 if exactly else 1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_cut_points_that_creep_past_each_other(seed):
    """On so many rows, neighbouring cut points differ by about J48's margin, so the highest gain need not win."""
    random = np.random.default_rng(seed)
    rows = 100_000
    x = np.arange(rows, dtype=float)
    values = np.column_stack([x, random.random(rows) < 0.45 + 0.1 * x / rows])
    dataset = Dataset((Attribute("x"), Attribute("class", ("a", "b"))), values, np.ones(rows), class_index=1)
    table, sample, j48 = prepare(dataset, min_weight=rows // 3 + 1)
    growing.grow(j48.tree, j48.grower, table, sample, j48.min_weight, weka_order=False)
    assert_same_tree(j48.tree, f"J48 -U -O -M {rows // 3 + 1}", dataset, exactly=True)


@given(tied_weights)
def test_sorting_leaves_ties_as_weka_does(keys):
    rows = np.arange(len(keys), dtype=np.uint32)
    sorting.sort_as_weka(keys.copy(), rows, np.empty(sorting.STACK_SIZE, np.int64), -np.inf)
    assert rows.tolist() == list(java("weka.core.Utils").sort(jpype.JDouble[:](keys)))


@given(tied_weights, st.integers(0, 99))
def test_the_heaviest_rows(weights, percent):
    booster = create(parse("AdaBoostM1"))
    data = numbered_instances(weights)
    select = booster.getClass().getDeclaredMethod("selectWeightQuantile", data.getClass(), jpype.JDouble.class_)
    select.setAccessible(True)
    wekas = select.invoke(booster, data, java("java.lang.Double")(percent / 100))

    sampler = sampling.new_sampler(len(weights), seed=1)
    pool_size = sampling.pool_heaviest(sampler, weights, percent)
    assert sampler.pool[:pool_size].tolist() == row_numbers(wekas)


@given(tied_weights, st.integers(-(2**31), 2**31 - 1))
def test_resampling_draws_wekas_rows(weights, seed):
    sampler = sampling.new_sampler(len(weights), seed)
    generator = java("java.util.Random")(seed)
    for _ in range(2):
        sampling.resample(sampler, np.arange(len(weights), dtype=np.uint32), weights)
        wekas = numbered_instances(weights).resampleWithWeights(generator)
        assert sampler.drawn.tolist() == row_numbers(wekas)


@settings(max_examples=60)
@given(tables())
def test_each_attributes_gain_and_ratio(dataset):
    # The splitter keeps the scores of the last node only, so the minimum is set too high for any node but the root.
    total = dataset.weights.sum()
    min_weight = int(total / 3) + 1
    assume(total >= 2 * min_weight and np.count_nonzero(dataset.class_weights) > 1)
    table, sample, j48 = prepare(dataset, min_weight)
    growing.grow(j48.tree, j48.grower, table, sample, j48.min_weight, weka_order=False)
    children = j48.tree.nodes[1 : j48.tree.used[NODES]]
    assume(all(child["total"] < 2 * min_weight - MARGIN for child in children))

    for column, ours in zip(dataset.features, j48.grower.splitter.splits, strict=True):
        wekas = java("weka.classifiers.trees.j48.C45Split")(column, min_weight, total, True)
        wekas.buildClassifier(instances.to_instances(dataset))
        assert ours["valid"] == wekas.checkModel()
        if ours["valid"]:
            assert ours["gain"] == pytest.approx(wekas.infoGain(), abs=1e-12)
            assert ours["ratio"] == pytest.approx(wekas.gainRatio(), abs=1e-12)


@pytest.mark.parametrize("weka_order", [False, True])
@settings(max_examples=60)
@given(dataset=tables())
def test_growing_collapsing_and_pruning(dataset, weka_order):
    table, sample, j48 = prepare(dataset)
    growing.grow(j48.tree, j48.grower, table, sample, j48.min_weight, weka_order)
    assert_same_tree(j48.tree, "J48 -U -O", dataset, exactly=weka_order)
    pruning.collapse(j48.tree)
    assert_same_tree(j48.tree, "J48 -U", dataset, exactly=weka_order)
    pruning.prune(j48.tree, j48.pruner, table)
    assert_same_tree(j48.tree, "J48", dataset, exactly=weka_order)


@given(st.floats(0.01, 500), st.floats(0, 0.9))
def test_estimated_errors(total, error_rate):
    wrong = error_rate * total
    added = java("weka.classifiers.trees.j48.Stats").addErrs(total, wrong, DEFAULT_CONFIDENCE.level)
    assert pruning.estimated_errors(total, wrong, DEFAULT_CONFIDENCE) == pytest.approx(wrong + added, abs=1e-12)


@pytest.mark.parametrize("booster_text", ["AdaBoostM1 -Q", "AdaBoostM1"])
def test_each_rounds_vote_weight(booster_text):
    rounds = 6
    learner = parse(f"{booster_text} -P 90 -S 5 -I {rounds} -W J48")
    dataset = invented(90)
    table, _, j48 = prepare(dataset)
    booster = boosting.new_booster(table, dataset.weights, recipe_of(learner))
    odds = np.empty(rounds)
    votes = np.empty((rounds, len(dataset)), np.int64)
    assert boosting.boost(booster, j48, table, weka_order=False, odds=odds, votes=votes) == rounds

    model = training.fit(learner, instances.to_instances(dataset))
    assert arithmetic.log(odds).tolist() == list(private_field(model, "m_Betas"))
