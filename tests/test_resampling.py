from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support import invented
from wekatune.core.dataset import Rows
from wekatune.core.errors import InputError
from wekatune.resampling import CrossValidation, HeldOutThird, SearchFolds

KINDS = {
    "search": lambda folds, seed: SearchFolds(folds, seed),
    "repeated": lambda folds, seed: CrossValidation(folds, 2, seed),
    "held out": lambda folds, seed: HeldOutThird(seed),
}


@st.composite
def tables(draw, groups, times):
    rows = draw(st.integers(12, 80))
    column = st.lists(st.integers(0, draw(st.integers(1, 30))), min_size=rows, max_size=rows).map(np.array)
    dataset = invented(rows, classes=draw(st.integers(2, 4)))
    return replace(dataset, groups=draw(column) if groups else None, times=draw(column) * 1.0 if times else None)


def positions(folds):
    return [(train.index.tolist(), test.index.tolist()) for train, test in folds]


@pytest.mark.parametrize("times", [False, True], ids=["", "times"])
@pytest.mark.parametrize("groups", [False, True], ids=["", "groups"])
@pytest.mark.parametrize("kind", KINDS)
@given(data=st.data(), count=st.integers(2, 10), seed=st.integers(0, 2**31 - 1))
def test_every_cut_keeps_its_promises(kind, groups, times, data, count, seed):
    dataset = data.draw(tables(groups, times))
    rows, resampling = Rows.of(dataset), KINDS[kind](count, seed)
    try:
        folds = resampling.cut(rows)
    except InputError:
        assert (groups and times) or len(set(dataset.groups if groups else dataset.times)) == 1
        assume(False)
    assert positions(folds) == positions(resampling.cut(rows))
    for train, test in folds:
        assert len(train) > 0 < len(test)
        assert not set(train.index) & set(test.index)
        if groups:
            assert not set(dataset.groups[train.index]) & set(dataset.groups[test.index])
        if times:
            assert dataset.times[train.index].max() < dataset.times[test.index].min()
        else:
            assert len(train) + len(test) == len(rows)
    if kind != "held out" and not times:
        tested = np.bincount(np.concatenate([test.index for _, test in folds]))
        assert set(tested) == {2 if kind == "repeated" else 1}


def test_groups_are_dealt_evenly_by_class_and_anew_for_each_seed():
    dataset = replace(invented(300), groups=np.arange(300) % 60)  # 20 groups of 5 for each class
    first, second = (SearchFolds(10, seed).cut(Rows.of(dataset)) for seed in (1, 2))
    assert {tuple(np.bincount(test.classes.astype(int))) for _, test in first} == {(10, 10, 10)}
    assert positions(first) != positions(second)


def test_the_held_out_third_is_the_latest():
    [(train, test)] = HeldOutThird().cut(Rows.of(replace(invented(), times=np.arange(60.0)[::-1])))
    assert (test.index.tolist(), len(train)) == (list(range(20)), 40)
