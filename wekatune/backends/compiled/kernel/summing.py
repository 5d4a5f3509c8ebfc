"""Sums whose last bit equals Weka's. Weka adds from first to last, whereas NumPy's `sum` adds in pairs."""

import numpy as np

from .arrays import Floats
from .jit import inlined


@inlined
def sum_in_order(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += value
    return total


def normalized(values: Floats) -> Floats:
    """Divide the values by their sum along the last axis. A cumulative sum adds in order."""
    totals = values.cumsum(axis=-1)[..., -1:]
    return np.asarray(values / totals)
