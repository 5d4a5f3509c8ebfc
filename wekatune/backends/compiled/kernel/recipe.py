"""The options of J48 and AdaBoostM1 that the kernel knows, with Weka's defaults. This module does not import Numba."""

from collections.abc import Mapping
from dataclasses import dataclass

Options = Mapping[str, str | bool]
"""A learner's option values by flag."""


@dataclass(frozen=True)
class Recipe:
    """What to fit. J48 alone is described as one round of boosting without resampling, which gives the same tree."""

    confidence: float
    """J48's C: the lower it is, the more is pruned."""
    min_weight: int
    """J48's M: the weight that at least two branches of a split must have."""
    rounds: int = 1
    """AdaBoostM1's I."""
    weight_percent: int = 100
    """AdaBoostM1's P: each round uses the heaviest rows that hold this share of the weight."""
    resamples: bool = False
    """AdaBoostM1's Q: whether a round draws rows by their weights, instead of giving J48 the weights."""
    seed: int = 1
    """AdaBoostM1's S."""


def j48_recipe(options: Options) -> Recipe:
    return Recipe(confidence=float(options.get("C", 0.25)), min_weight=int(options.get("M", 2)))


def adaboost_recipe(options: Options, tree: Recipe) -> Recipe:
    return Recipe(
        confidence=tree.confidence,
        min_weight=tree.min_weight,
        rounds=int(options.get("I", 10)),
        weight_percent=int(options.get("P", 100)),
        resamples="Q" in options,
        seed=int(options.get("S", 1)),
    )
