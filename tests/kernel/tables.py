"""Small random tables with all that makes J48 hard to follow."""

import numpy as np
from hypothesis import strategies as st

from wekatune.core.dataset import Attribute, Dataset

_COLUMNS = {
    "few numbers": lambda random, signal: np.round(signal + random.normal(size=len(signal))),
    "many numbers": lambda random, signal: signal + random.normal(size=len(signal)),
    "close numbers": lambda random, signal: np.round(signal + random.normal(size=len(signal)), 1) * 5e-5,
    "constant": lambda random, signal: np.zeros(len(signal)),
}
_WEIGHTS = {
    "ones": lambda random, rows: np.ones(rows),
    "whole": lambda random, rows: random.integers(0, 4, rows).astype(float),
    "thirds": lambda random, rows: random.integers(1, 7, rows) / 3,
    "any": lambda random, rows: random.exponential(size=rows) ** 3,
}


@st.composite
def tables(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, classes = int(random.choice([4, 12, 30, 60, 150])), int(random.integers(2, 7))
    y = random.choice(random.permutation(classes)[: random.integers(2, classes + 1)], rows)  # some classes stay empty
    kinds = draw(st.lists(st.sampled_from([*_COLUMNS, 1, 2, 3, 5, 40]), min_size=1, max_size=6))
    attributes, columns = [], []
    for at, kind in enumerate(kinds):
        signal = random.permutation(classes)[y] * random.choice([0, 0.5, 2])
        if kind in _COLUMNS:
            attributes.append(Attribute(f"x{at}"))
            column = _COLUMNS[kind](random, signal)
        else:
            attributes.append(Attribute(f"x{at}", tuple(map(str, range(kind)))))
            column = np.floor(signal + random.integers(kind // 2 + 1, size=rows)) % kind
        columns.append(np.where(random.random(rows) < random.choice([0, 0, 0.1, 0.5, 0.95]), np.nan, column))
    place = int(random.integers(len(kinds) + 1))
    attributes.insert(place, Attribute("class", tuple("abcdef"[:classes])))
    columns.insert(place, y.astype(float))
    weights = _WEIGHTS[draw(st.sampled_from(["ones", *_WEIGHTS]))](random, rows)
    weights[0] += not weights[0]
    return Dataset(tuple(attributes), np.column_stack(columns), weights, place)


@st.composite
def learners(draw):
    tree = f"-C {draw(st.sampled_from([0.25, 0.01, 0.1, 0.5]))} -M {draw(st.sampled_from([2, 1, 3, 6]))}"
    if not (booster := draw(st.sampled_from(["AdaBoostM1 -Q", "AdaBoostM1 -Q", "AdaBoostM1", ""]))):
        return f"J48 {tree}"
    percent = draw(st.sampled_from([100, 100, 95, 80, 50, 10, 0]))
    return f"{booster} -P {percent} -S {draw(st.integers(-99, 99))} -W J48 -- {tree}"
