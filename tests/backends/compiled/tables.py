"""Small random tables with all that makes J48 hard to follow: ties, missing values, weights and empty classes."""

import numpy as np
from hypothesis import strategies as st

from wekatune.core.dataset import Attribute, Dataset

_NUMERIC_COLUMNS = {
    "few numbers": lambda random, signal: np.round(signal + random.normal(size=len(signal))),
    "many numbers": lambda random, signal: signal + random.normal(size=len(signal)),
    "close numbers": lambda random, signal: np.round(signal + random.normal(size=len(signal)), 1) * 5e-5,
    "constant": lambda random, signal: np.zeros(len(signal)),
}
_LABEL_COUNTS = [1, 2, 3, 5, 40]
_MISSING_RATES = [0, 0, 0.1, 0.5, 0.95]
_WEIGHTS = {
    "ones": lambda random, row_count: np.ones(row_count),
    "whole": lambda random, row_count: random.integers(0, 4, row_count).astype(float),
    "thirds": lambda random, row_count: random.integers(1, 7, row_count) / 3,
    "any": lambda random, row_count: random.exponential(size=row_count) ** 3,
}


@st.composite
def tables(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    row_count = int(random.choice([4, 12, 30, 60, 150]))
    class_count = int(random.integers(2, 7))
    used_classes = random.permutation(class_count)[: random.integers(2, class_count + 1)]
    classes = random.choice(used_classes, row_count)

    # A kind is the name of a numeric column, or a nominal column's number of labels.
    kinds = draw(st.lists(st.sampled_from([*_NUMERIC_COLUMNS, *_LABEL_COUNTS]), min_size=1, max_size=6))
    attributes = []
    columns = []
    for position, kind in enumerate(kinds):
        signal = random.permutation(class_count)[classes] * random.choice([0, 0.5, 2])
        if kind in _NUMERIC_COLUMNS:
            attributes.append(Attribute(f"x{position}"))
            column = _NUMERIC_COLUMNS[kind](random, signal)
        else:
            attributes.append(Attribute(f"x{position}", tuple(map(str, range(kind)))))
            column = np.floor(signal + random.integers(kind // 2 + 1, size=row_count)) % kind
        is_missing = random.random(row_count) < random.choice(_MISSING_RATES)
        columns.append(np.where(is_missing, np.nan, column))

    class_index = int(random.integers(len(kinds) + 1))
    attributes.insert(class_index, Attribute("class", tuple("abcdef"[:class_count])))
    columns.insert(class_index, classes.astype(float))

    weight_kind = draw(st.sampled_from(["ones", *_WEIGHTS]))
    weights = _WEIGHTS[weight_kind](random, row_count)
    if weights[0] == 0:  # Some training row must have weight.
        weights[0] = 1
    return Dataset(tuple(attributes), np.column_stack(columns), weights, class_index)


@st.composite
def learners(draw):
    confidence = draw(st.sampled_from([0.25, 0.01, 0.1, 0.5]))
    min_weight = draw(st.sampled_from([2, 1, 3, 6]))
    tree_options = f"-C {confidence} -M {min_weight}"
    booster = draw(st.sampled_from(["AdaBoostM1 -Q", "AdaBoostM1 -Q", "AdaBoostM1", None]))
    if booster is None:
        return f"J48 {tree_options}"
    percent = draw(st.sampled_from([100, 100, 95, 80, 50, 10, 0]))
    seed = draw(st.integers(-99, 99))
    return f"{booster} -P {percent} -S {seed} -W J48 -- {tree_options}"
