"""Says in words what moved a learner's predicted rank."""

import pandas as pd

from wekatune.resilience.rank_model import Prediction

_MOST_REASONS = 2
_LEAST_PLACES = 0.3
_LEAST_DEVIATION = 0.6
"""A feature nearer than this to the known datasets' mean, in standard deviations, is neither low nor high."""

_LOW_AND_HIGH = {
    "bayes": ("Naive Bayes already does well here", "Naive Bayes does poorly here"),
    "stump": ("one question goes a long way here", "one question is not enough here"),
    "tree": ("a single tree already does well here", "a single tree does poorly here"),
    "neighbour": ("the nearest row is a good guide here", "the nearest row is a poor guide here"),
    "forest": ("a small forest already does well here", "a small forest gains little here"),
    "linear": ("a straight boundary already does well here", "a straight boundary falls short here"),
    "difficulty": ("the classes are easy to tell apart", "the classes are hard to tell apart"),
    "smallness": ("the rows are not few", "there are few rows"),
    "inputs": ("there are few attributes", "there are many attributes or labels"),
    "classes": ("there are few classes", "there are many classes"),
    "nominal": ("the attributes are numeric", "most attributes are nominal"),
    "majority": ("no class dominates", "one class dominates"),
    "irrelevant": ("nearly all attributes look relevant", "many attributes look irrelevant"),
}
_FLAWS = {"irrelevant": "irrelevant attributes", "smallness": "having few rows"}


def reasons(prediction: Prediction, features: pd.Series) -> list[str]:
    """The features with the largest effects, each as in `up, as there are few rows`."""
    sizes = prediction.effects[features.abs() >= _LEAST_DEVIATION].abs()
    named = sizes[sizes >= _LEAST_PLACES].nlargest(_MOST_REASONS).index
    return [_reason(name, prediction, is_high=features[name] > 0) for name in named]


def _reason(feature: str, prediction: Prediction, *, is_high: bool) -> str:
    effect = prediction.effects[feature]
    direction, verb = ("up", "tolerates") if effect < 0 else ("down", "suffers from")
    if is_high and prediction.through_slopes[feature] / effect >= 0.5:
        return f"{direction}, as it {verb} {_FLAWS[feature]}"
    low, high = _LOW_AND_HIGH[feature]
    return f"{direction}, as {high if is_high else low}"
