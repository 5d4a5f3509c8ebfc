"""AdaBoostM1's rounds."""

from typing import NamedTuple

import numpy as np

from wekatune.backends.compiled.kernel.j48 import J48, fit
from wekatune.backends.compiled.kernel.jit import compiled, inner
from wekatune.backends.compiled.kernel.predicting import label_rows
from wekatune.backends.compiled.kernel.sampling import Sampler, new_sampler, pool_heaviest, resample, total_of
from wekatune.backends.compiled.kernel.table import Sample, Table
from wekatune.backends.compiled.kernel.tolerance import exceeds, reaches
from wekatune.core.dataset import Floats, Ints
from wekatune.core.metrics import UNCLASSIFIED

_MOST_DRAWS = 10
"""A resample whose tree makes no mistake is drawn again."""


class Booster(NamedTuple):
    percent: int
    resamples: bool
    weights: Floats
    ones: Floats
    sampler: Sampler
    labels: Ints
    likeliest: Ints


def new_booster(table: Table, weights: Floats, percent: int, resamples: bool, seed: int) -> Booster:
    weights = weights / weights.cumsum()[-1] if resamples else weights.copy()
    labels, likeliest = np.empty((2, table.values.shape[1]), np.int64)
    return Booster(
        percent, resamples, weights, np.ones(len(weights)), new_sampler(len(weights), seed), labels, likeliest
    )


@compiled
def boost(booster: Booster, j48: J48, table: Table, faithful: bool, odds: Floats, votes: Ints) -> int:
    """Run as many more rounds as `odds` has room for. Gives how many were kept; fewer means that boosting is over.

    Each round notes its odds of being right, and its label for each test row.
    """
    for done in range(len(odds)):
        error = _fit_round(booster, j48, table, faithful)
        if reaches(error, 0.5) or not exceeds(error, 0.0):
            return done
        odds[done] = (1 - error) / error
        _reweight(booster, table, odds[done])
        for position, label in enumerate(booster.labels[len(table.classes) :]):
            votes[done, position] = label
    return len(odds)


@inner
def _fit_round(booster: Booster, j48: J48, table: Table, faithful: bool) -> float:
    """Gives the tree's error."""
    sampler, error = booster.sampler, 0.0
    size = pool_heaviest(sampler, booster.weights, booster.percent)
    for _ in range(_MOST_DRAWS if booster.resamples else 1):
        sample = Sample(sampler.pool[:size], booster.weights, booster.resamples)
        if booster.resamples:
            resample(sampler, sample.rows, booster.weights)
            sample = Sample(sampler.drawn[:size], booster.ones, booster.resamples)
        for in_wekas_order in (faithful, True):
            fit(j48, table, sample, in_wekas_order)
            in_doubt = label_rows(
                j48.tree, j48.walker, table, j48.grower.root_weights, booster.labels, booster.likeliest
            )
            if in_wekas_order or not in_doubt:
                break
        error = _error(booster, table)
        if exceeds(error, 0.0):
            break
    return error


@inner
def _error(booster: Booster, table: Table) -> float:
    wrong = 0.0
    for row, actual in enumerate(table.classes):
        if booster.likeliest[row] != actual and booster.likeliest[row] != UNCLASSIFIED:
            wrong += booster.weights[row]
    return wrong / total_of(booster.weights)


@inner
def _reweight(booster: Booster, table: Table, odds: float) -> None:
    weights = booster.weights
    before = total_of(weights)
    for row, actual in enumerate(table.classes):
        if booster.labels[row] != actual:
            weights[row] *= odds
    after = total_of(weights)
    for row in range(len(weights)):
        weights[row] = weights[row] * before / after


@compiled
def tally(votes: Ints, say: Floats, sums: Floats) -> None:
    """Add each round's say to the class that it gave each test row."""
    for done in range(len(say)):
        for position, label in enumerate(votes[done]):
            sums[position, label] += say[done]
