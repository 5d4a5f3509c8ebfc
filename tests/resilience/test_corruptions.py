from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekatune.core.dataset import Attribute, Dataset
from wekatune.resilience import corruptions
from wekatune.resilience.corruptions import CORRUPTIONS

LEVELS = st.sampled_from([0, 10, 20, 30, 40, 50])
SEEDS = st.integers(0, 2**31 - 1)


@st.composite
def datasets(draw):
    """Whole, with the class anywhere, and with weights that tell the rows apart."""
    sizes = draw(st.lists(st.sampled_from([0, 2, 5]), min_size=1, max_size=25))
    class_index = draw(st.integers(0, len(sizes)))
    sizes.insert(class_index, 3)
    rows = draw(st.integers(10, 40))
    random = np.random.default_rng(draw(SEEDS))
    values = np.column_stack([random.integers(size, size=rows) if size else random.normal(size=rows) for size in sizes])
    attributes = tuple(Attribute(f"a{at}", tuple("vwxyz"[:size]) or None) for at, size in enumerate(sizes))
    return Dataset(attributes, values.astype(float), np.arange(rows) + 1.0, class_index)


def by_name(dataset):
    return {
        attribute.name: column.tolist() for attribute, column in zip(dataset.attributes, dataset.values.T, strict=True)
    }


@pytest.mark.parametrize("name", CORRUPTIONS)
@given(datasets(), LEVELS, SEEDS)
def test_pure_seeded_and_harmless_at_level_0(name, dataset, level, seed):
    apply = CORRUPTIONS[name].apply
    before = dataset.values.copy()
    assert apply(dataset, level, seed).digest == apply(dataset, level, seed).digest
    assert apply(dataset, 0, seed).digest == dataset.digest
    np.testing.assert_array_equal(dataset.values, before)


@pytest.mark.parametrize("add", [corruptions.irrelevant, corruptions.redundant])
@given(datasets(), SEEDS)
def test_added_attributes_are_counted_as_published_and_nested(add, dataset, seed):
    versions = {level: add(dataset, level, seed) for level in range(0, 51, 10)}
    for level, version in versions.items():
        assert len(version.features) - len(dataset.features) == level * len(dataset.features) // (100 - level)
        assert version.attributes[version.class_index] == dataset.attributes[dataset.class_index]
    for lower, higher in pairwise([dataset, *versions.values()]):
        assert by_name(lower).items() <= by_name(higher).items()


@given(datasets(), LEVELS, SEEDS)
def test_irrelevant_attributes_keep_the_mix_of_kinds(dataset, level, seed):
    def nominal(each):
        return sum(each.attributes[column].labels is not None for column in each.features)

    worse = corruptions.irrelevant(dataset, level, seed)
    assert abs(nominal(worse) - nominal(dataset) / len(dataset.features) * len(worse.features)) <= 0.5 + 1e-9


@given(datasets(), SEEDS)
def test_redundant_attributes_are_copies_of_features(dataset, seed):
    originals = dataset.values[:, dataset.features].T.tolist()
    worse = corruptions.redundant(dataset, 50, seed)
    assert all(column in originals for column in worse.values[:, worse.features].T.tolist())


@pytest.mark.parametrize("name", ["label-noise", "attribute-noise", "missing"])
@given(datasets(), SEEDS)
def test_changed_cells_are_counted_placed_and_nested(name, dataset, seed):
    lower, higher = (CORRUPTIONS[name].apply(dataset, level, seed).values for level in (20, 50))
    changed = lower != dataset.values
    np.testing.assert_array_equal(higher[changed], lower[changed])
    open_to_change = [dataset.class_index] if name == "label-noise" else dataset.features
    assert not np.delete(higher != dataset.values, open_to_change, axis=1).any()
    hit = len(dataset) * len(open_to_change) * 20 // 100
    # A label that is drawn again may come out as it was.
    may_repeat = name == "attribute-noise" and any(dataset.attributes[at].labels for at in open_to_change)
    assert changed.sum() <= hit if may_repeat else changed.sum() == hit


@given(datasets(), SEEDS)
def test_size_removes_nested_rows(dataset, seed):
    more, fewer = (corruptions.size(dataset, level, seed) for level in (20, 60))
    assert len(fewer) == len(dataset) - len(dataset) * 60 // 100
    assert set(fewer.weights) < set(more.weights)
    np.testing.assert_array_equal(fewer.values, dataset.values[fewer.weights.astype(int) - 1])
