"""Each part of the kernel beside its counterpart in Weka."""

import jpype
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.kernel.tables import tables
from tests.support import invented
from wekatune.backends.compiled.kernel import boosting, growing, j48, pruning, sampling, sorting
from wekatune.backends.compiled.kernel.table import Sample, table_of
from wekatune.backends.weka import arithmetic, fitting, instances
from wekatune.backends.weka.jvm import java
from wekatune.backends.weka.learners import create, parse
from wekatune.core.dataset import Attribute, Dataset, Rows

QUARTER = pruning.Confidence(0.25, arithmetic.normal_quantile(0.75))
tied_weights = st.lists(st.sampled_from([0.1, 0.25, 1.0, 1.0, 7.0]), min_size=1, max_size=80).map(np.array)


def private(thing, name):
    field = thing.getClass().getDeclaredField(name)
    field.setAccessible(True)
    return field.get(thing)


def numbered(weights):
    values = np.column_stack([np.arange(len(weights)), np.zeros(len(weights))])
    return instances.to_instances(Dataset((Attribute("row"), Attribute("class", ("a",))), values, weights, 1))


def laid_out(dataset, least=2):
    table = table_of(Rows.of(dataset), Rows.of(dataset))
    sample = Sample(np.arange(len(dataset), dtype=np.uint32), dataset.weights, False)
    return table, sample, j48.new_j48(table, least, QUARTER)


def our_nodes(tree, dataset, at=0):
    node = tree.nodes[at]
    test = (dataset.features[node["attribute"]], node["threshold"]) if node["branches"] else (-1, np.nan)
    yield (*test, *tree.counts[at])
    for child in range(node["child"], node["child"] + node["branches"]):
        yield from our_nodes(tree, dataset, child)


def wekas_nodes(node, dataset):
    split = node.getLocalModel()
    numeric = not node.isLeaf() and dataset.attributes[split.attIndex()].labels is None
    counts = (split.distribution().perClass(at) for at in range(len(dataset.labels)))
    yield (-1 if node.isLeaf() else split.attIndex(), split.splitPoint() if numeric else np.nan, *counts)
    for child in () if node.isLeaf() else node.getSons():
        yield from wekas_nodes(child, dataset)


def assert_same_tree(tree, learner, dataset, *, faithful):
    root = private(fitting.fit(parse(learner), instances.to_instances(dataset)), "m_root")
    ours, wekas = list(our_nodes(tree, dataset)), list(wekas_nodes(root, dataset))
    np.testing.assert_allclose(ours, wekas, rtol=0 if faithful else 1e-12)


@given(tied_weights)
def test_sorting_leaves_ties_as_weka_does(keys):
    rows = np.arange(len(keys), dtype=np.uint32)
    sorting.sort_as_weka(keys.copy(), rows, np.empty(sorting.STACK_SIZE, np.int64))
    assert rows.tolist() == list(java("weka.core.Utils").sort(jpype.JDouble[:](keys)))


@given(tied_weights, st.integers(0, 99))
def test_the_heaviest_rows(weights, percent):
    booster, data = create(parse("AdaBoostM1")), numbered(weights)
    select = booster.getClass().getDeclaredMethod("selectWeightQuantile", data.getClass(), jpype.JDouble.class_)
    select.setAccessible(True)
    wekas = instances.column(select.invoke(booster, data, java("java.lang.Double")(percent / 100)), 0)
    sampler = sampling.new_sampler(len(weights), 1)
    assert sampler.pool[: sampling.pool_heaviest(sampler, weights, percent)].tolist() == wekas.tolist()


@given(tied_weights, st.integers(-(2**31), 2**31 - 1))
def test_resampling_draws_wekas_rows(weights, seed):
    sampler, generator = sampling.new_sampler(len(weights), seed), java("java.util.Random")(seed)
    for _ in range(2):
        sampling.resample(sampler, np.arange(len(weights), dtype=np.uint32), weights)
        assert sampler.drawn.tolist() == instances.column(numbered(weights).resampleWithWeights(generator), 0).tolist()


@settings(max_examples=60)
@given(tables())
def test_each_attributes_gain_and_ratio(dataset):
    total = dataset.weights.sum()
    least = int(total / 3) + 1  # so that only the root is weighed
    assume(total >= 2 * least and np.count_nonzero(dataset.class_weights) > 1)
    table, sample, learner = laid_out(dataset, least)
    growing.grow(learner.tree, learner.grower, table, sample, learner.least, False)
    assume(all(node["total"] < 2 * least - 1e-6 for node in learner.tree.nodes[1 : learner.tree.used[0]]))
    for attribute, ours in zip(dataset.features, learner.grower.splitter.splits, strict=True):
        wekas = java("weka.classifiers.trees.j48.C45Split")(attribute, least, total, True)
        wekas.buildClassifier(instances.to_instances(dataset))
        assert ours["valid"] == wekas.checkModel()
        if ours["valid"]:
            assert (ours["gain"], ours["ratio"]) == pytest.approx((wekas.infoGain(), wekas.gainRatio()), abs=1e-12)


@pytest.mark.parametrize("faithful", [False, True])
@settings(max_examples=60)
@given(dataset=tables())
def test_growing_collapsing_and_pruning(dataset, faithful):
    table, sample, learner = laid_out(dataset)
    growing.grow(learner.tree, learner.grower, table, sample, learner.least, faithful)
    assert_same_tree(learner.tree, "J48 -U -O", dataset, faithful=faithful)
    pruning.collapse(learner.tree)
    assert_same_tree(learner.tree, "J48 -U", dataset, faithful=faithful)
    pruning.prune(learner.tree, learner.pruner, table)
    assert_same_tree(learner.tree, "J48", dataset, faithful=faithful)


@given(st.floats(0.01, 500), st.floats(0, 0.9))
def test_estimated_errors(total, rate):
    added = java("weka.classifiers.trees.j48.Stats").addErrs(total, rate * total, 0.25)
    assert pruning.estimated_errors(total, rate * total, QUARTER) == pytest.approx(rate * total + added, abs=1e-12)


@pytest.mark.parametrize("resamples", [True, False])
def test_each_rounds_say(resamples):
    dataset = invented(90)
    table, _, learner = laid_out(dataset)
    booster, odds = boosting.new_booster(table, dataset.weights, 90, resamples, 5), np.empty(6)
    assert boosting.boost(booster, learner, table, False, odds, np.empty((6, 90), np.int64)) == 6
    wekas = fitting.fit(parse(f"AdaBoostM1 {'-Q' * resamples} -P 90 -S 5 -I 6 -W J48"), instances.to_instances(dataset))
    assert arithmetic.log(odds).tolist() == list(private(wekas, "m_Betas"))
