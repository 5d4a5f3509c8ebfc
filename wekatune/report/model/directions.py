"""For each important column, a sentence on which way it moves the model's answer."""

import numpy as np

from wekatune.model.effects import PartialDependence
from wekatune.model.explanation import Explanation

_MOST_OF_THE_RANGE = 0.7
_LEAST_RANGE = 0.005


def directions(explanation: Explanation | None, columns: list[str], kinds: dict[str, str]) -> list[str]:
    effects = {effect.column: effect for effect in explanation.effects} if explanation else {}
    return [
        _direction(effects[column], kinds[column] == "date") if column in effects else f"{column} matters too."
        for column in columns
    ]


def _direction(effect: PartialDependence, is_date: bool) -> str:
    """Of the class that it moves most."""
    label, chances = next(iter(effect.probabilities.items()))
    chance = f'the chance of "{label}"'
    if np.ptp(chances) < _LEAST_RANGE:
        return f"{effect.column} has no one direction: what it does to {chance} depends on the other columns."
    ordered = chances[: len(effect.positions)]
    has_shape = len(ordered) > 2 and np.ptp(ordered) > np.ptp(chances) / 2  # else a missing cell does most
    if has_shape and (shape := _step(effect, ordered, chance, is_date) or _slope(effect, ordered, chance)):
        return shape
    highest, lowest = int(np.argmax(chances)), int(np.argmin(chances))
    return (
        f"Where {effect.column} is {_value(effect, highest)}, {chance} is highest: {chances[highest]:.0%}, against "
        f"{chances[lowest]:.0%} where it is {_value(effect, lowest)}."
    )


def _step(effect: PartialDependence, chances: list[float], chance: str, is_date: bool) -> str | None:
    """Where most of the change comes at once."""
    jumps = np.abs(np.diff(chances))
    after = int(jumps.argmax()) + 1
    if jumps.max() < _MOST_OF_THE_RANGE * np.ptp(chances):
        return None
    below, above = np.mean(chances[:after]), np.mean(chances[after:])
    more, less = ("later", "earlier") if is_date else ("more", "less")
    return (
        f"Where {effect.column} is {effect.values[after]} or {more}, {chance} is about {above:.0%}, against "
        f"{below:.0%} where it is {effect.values[after - 1]} or {less}."
    )


def _slope(effect: PartialDependence, chances: list[float], chance: str) -> str | None:
    """Where the change goes mostly one way."""
    rise = chances[-1] - chances[0]
    if abs(rise) < _MOST_OF_THE_RANGE * np.ptp(chances):
        return None
    return (
        f"As {effect.column} goes from {effect.values[0]} to {effect.values[len(chances) - 1]}, {chance} "
        f"{'rises' if rise > 0 else 'falls'} from {chances[0]:.0%} to {chances[-1]:.0%}."
    )


def _value(effect: PartialDependence, position: int) -> str:
    value = effect.values[position]
    return value if effect.positions or value == "missing" else f'"{value}"'
