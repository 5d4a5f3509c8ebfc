from dataclasses import replace

import numpy as np
import pytest

from wekatune.metrics.predictions import Predictions
from wekatune.search.blend.weights import allot_votes, clearly_behind


def guesses(noise, rows, seed):
    actual = np.arange(rows) % 2
    said = 1 / (1 + np.exp(-(4 * actual - 2 + np.random.default_rng(seed).normal(0, noise, rows))))
    return Predictions(np.column_stack([1 - said, said]), actual, np.ones(rows))


def test_votes_are_near_equal_on_few_rows_and_follow_the_evidence_on_many():
    few, many = (allot_votes([guesses(1, rows, 0), guesses(3, rows, 1)]) for rows in (10, 10_000))
    assert few[0] < 2 * few[1]
    assert many[0] > 4 * many[1]


def test_a_member_is_valued_for_what_it_adds():
    twin, other = guesses(2, 10_000, 0), guesses(2, 10_000, 1)
    first, second, third = allot_votes([twin, twin, other])
    assert first + second == pytest.approx(third, rel=0.25)


def test_only_a_member_that_trails_beyond_chance_is_dropped():
    contrary = guesses(1, 500, 2)
    contrary = replace(contrary, probabilities=1 - contrary.probabilities)
    assert clearly_behind([guesses(1, 500, 0), guesses(1.1, 500, 1), contrary]) == [False, False, True]
