"""AdaBoostM1's rounds."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .j48 import J48, fit
from .jit import compiled, inlined
from .predicting import UNCLASSIFIED, classify_rows
from .recipe import Recipe
from .sampling import Sampler, new_sampler, pool_heaviest, resample
from .summing import normalized, sum_in_order
from .table import FoldTable, Sample
from .tolerance import exceeds, reaches

_MAX_DRAWS = 10
"""A resample whose tree makes no mistake is drawn again, up to this many times in all."""
_MAX_ERROR = 0.5
"""Boosting ends at a round with this much error, or with none."""


class Booster(NamedTuple):
    """AdaBoostM1's options, and its state between rounds."""

    weight_percent: int
    resamples: bool
    weights: Floats
    """The training rows' weights for the next round."""
    unit_weights: Floats
    """Every row of a resample has a weight of 1."""
    sampler: Sampler
    labels: Ints
    """These and `likeliest` are the latest tree's two classes for every row, which predicting.py explains."""
    likeliest: Ints
    latest: Ints
    """The size of the latest round's sample, and how often it was drawn."""


def new_booster(table: FoldTable, weights: Floats, recipe: Recipe) -> Booster:
    labels, likeliest = np.empty((2, table.values.shape[1]), np.int64)
    return Booster(
        weight_percent=recipe.weight_percent,
        resamples=recipe.resamples,
        weights=normalized(weights) if recipe.resamples else weights.copy(),
        unit_weights=np.ones(len(weights)),
        sampler=new_sampler(len(weights), recipe.seed),
        labels=labels,
        likeliest=likeliest,
        latest=np.zeros(2, np.int64),
    )


@compiled
def boost(booster: Booster, j48: J48, table: FoldTable, weka_order: bool, odds: Floats, votes: Ints) -> int:
    """Run as many more rounds as `odds` has room for. Return how many were kept; fewer means that boosting is over.

    Each round records its odds of being right, and its vote on each test row.
    """
    first_test_row = len(table.classes)
    for round_index in range(len(odds)):
        error = _fit_round(booster, j48, table, weka_order)
        if reaches(error, _MAX_ERROR) or not exceeds(error, 0.0):
            return round_index
        odds[round_index] = (1 - error) / error
        _reweight(booster, table, odds[round_index])
        for position, label in enumerate(booster.labels[first_test_row:]):
            votes[round_index, position] = label
    return len(odds)


@inlined
def _fit_round(booster: Booster, j48: J48, table: FoldTable, weka_order: bool) -> float:
    """Fit one round's tree, and return its weighted error."""
    sampler = booster.sampler
    pool_size = pool_heaviest(sampler, booster.weights, booster.weight_percent)
    pool = sampler.pool[:pool_size]
    draws = _MAX_DRAWS if booster.resamples else 1
    error = 0.0
    for draw in range(draws):
        booster.latest[0] = pool_size
        booster.latest[1] = draw + 1
        if booster.resamples:
            resample(sampler, pool, booster.weights)
            sample = Sample(sampler.drawn[:pool_size], booster.unit_weights, booster.resamples)
        else:
            sample = Sample(pool, booster.weights, booster.resamples)

        # A tree that was grown the quick way is grown again in Weka's order if it leaves a tie in doubt.
        for in_weka_order in (weka_order, True):
            fit(j48, table, sample, in_weka_order)
            root_weights = j48.grower.root_weights
            in_doubt = classify_rows(j48.tree, j48.predictor, table, root_weights, booster.labels, booster.likeliest)
            if in_weka_order or not in_doubt:
                break

        error = _weighted_error(booster, table)
        if exceeds(error, 0.0):
            break
    return error


@inlined
def _weighted_error(booster: Booster, table: FoldTable) -> float:
    wrong = 0.0
    for row, actual in enumerate(table.classes):
        predicted = booster.likeliest[row]
        if predicted != actual and predicted != UNCLASSIFIED:
            wrong += booster.weights[row]
    return wrong / sum_in_order(booster.weights)


@inlined
def _reweight(booster: Booster, table: FoldTable, odds: float) -> None:
    """Multiply the weights of the misclassified rows by the odds, and scale all weights back to their old total."""
    weights = booster.weights
    old_total = sum_in_order(weights)
    for row, actual in enumerate(table.classes):
        if booster.labels[row] != actual:
            weights[row] *= odds
    new_total = sum_in_order(weights)
    for row in range(len(weights)):
        weights[row] = weights[row] * old_total / new_total


@compiled
def tally(votes: Ints, vote_weights: Floats, sums: Floats) -> None:
    """Add each round's vote weight to the sum of the class that it gave each test row."""
    for round_index in range(len(vote_weights)):
        for position, label in enumerate(votes[round_index]):
            sums[position, label] += vote_weights[round_index]
