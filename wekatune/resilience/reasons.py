"""Says in words what moved a learner's predicted rank."""

import pandas as pd

from wekatune.resilience.rank_model import Prediction
from wekatune.resilience.survey import Survey

_MOST_REASONS = 2
_LEAST_PLACES = 0.3
_LEAST_LAG = 1
"""In points of error."""
_LEAST_DEVIATION = 0.6
"""A feature nearer than this to the known datasets' mean, in standard deviations, is neither low nor high."""

_LOW_AND_HIGH = {
    "bayes": ("Naive Bayes already does well here", "Naive Bayes lags here"),
    "stump": ("one question goes a long way here", "one question lags here"),
    "tree": ("a single tree already does well here", "a single tree lags here"),
    "neighbour": ("the nearest row is a good guide here", "the nearest row lags here"),
    "forest": ("a small forest already does well here", "a small forest lags here"),
    "linear": ("a straight boundary already does well here", "a straight boundary lags here"),
    "difficulty": ("the classes are easy to tell apart", "the classes are hard to tell apart"),
    "smallness": ("there are hundreds of rows or more", "there are few rows"),
    "inputs": ("there are few attributes", "there are many attributes or labels"),
    "classes": ("there are few classes", "there are many classes"),
    "nominal": ("the attributes are numeric", "most attributes are nominal"),
    "majority": ("no class dominates", "one class dominates"),
    "irrelevant": ("nearly all attributes look relevant", "many attributes look irrelevant"),
}
_FLAWS = {"irrelevant": "irrelevant attributes", "smallness": "having few rows"}


def reasons(prediction: Prediction, features: pd.Series, survey: Survey) -> list[str]:
    """The largest effects, each as in `better, as there are few rows`. The first goes the way that their sum does."""
    can_be_said = [name for name, level in features.items() if _is_plain_to_see(name, level, survey)]
    effects = prediction.effects[can_be_said]
    effects = effects[effects.abs() >= _LEAST_PLACES].sort_values(key=abs, ascending=False)
    with_the_sum = effects.index[effects * prediction.effects.sum() > 0]
    if with_the_sum.empty:
        return []
    named = [with_the_sum[0], *effects.index.drop(with_the_sum[0])][:_MOST_REASONS]
    return [_reason(name, prediction, is_high=features[name] > 0) for name in named]


def _is_plain_to_see(feature: str, level: float, survey: Survey) -> bool:
    """A landmark's place can be a matter of chance, so its words must also be true of its error."""
    if abs(level) < _LEAST_DEVIATION:
        return False
    if feature == "difficulty" and level < 0:
        return survey.clearly_beats_guessing(survey.lowest_error)
    if feature not in survey.landmarks:
        return True
    error = survey.landmarks[feature]
    return survey.clearly_beats_guessing(error) if level < 0 else error >= survey.lowest_error + _LEAST_LAG


def _reason(feature: str, prediction: Prediction, *, is_high: bool) -> str:
    effect = prediction.effects[feature]
    direction, verb = ("better", "tolerates") if effect < 0 else ("worse", "suffers from")
    if is_high and prediction.through_slopes[feature] / effect >= 0.5:
        return f"{direction}, as it {verb} {_FLAWS[feature]}"
    low, high = _LOW_AND_HIGH[feature]
    return f"{direction}, as {high if is_high else low}"
