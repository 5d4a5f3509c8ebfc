"""Intervals and tests, on simulated rows whose true error is known."""

import numpy as np
import pytest

from wekatune.metrics.predictions import Predictions
from wekatune.metrics.statistics import wilson_interval
from wekatune.metrics.uncertainty import effective_rows, standard_score

ROWS = 300
GROUPS = np.arange(ROWS) // 15
TRUE_ERROR = 0.3


def independent(random):
    return random.random(ROWS) < TRUE_ERROR


def alike_in_groups(random):
    return random.random(ROWS) < random.beta(0.6, 1.4, ROWS)[GROUPS]


WEIGHTS = {
    "equal": lambda random: np.ones(ROWS),
    "survey": lambda random: random.lognormal(0, 1.2, ROWS),
    "a few heavy": lambda random: np.where(random.random(ROWS) < 0.03, 100.0, 1),
}


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize(("mistakes", "groups"), [(independent, None), (alike_in_groups, GROUPS)])
def test_the_interval_holds_the_truth(weights, mistakes, groups):
    random = np.random.default_rng(0)
    held = []
    for _ in range(500):
        rows = Predictions(np.tile([1.0, 0], (ROWS, 1)), mistakes(random).astype(int), WEIGHTS[weights](random))
        low, high = wilson_interval(rows.wrong / rows.total, effective_rows(rows, groups))
        held.append(low <= TRUE_ERROR <= high)
    assert 0.92 < np.mean(held) < 0.995


def test_a_standard_score_counts_clusters_and_not_rows():
    random = np.random.default_rng(0)
    samples = [random.normal(size=ROWS)[GROUPS] for _ in range(400)]
    assert np.std([standard_score(each) for each in samples]) > 3
    assert np.std([standard_score(each, GROUPS) for each in samples]) == pytest.approx(1, abs=0.1)
