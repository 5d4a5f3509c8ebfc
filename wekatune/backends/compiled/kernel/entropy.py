"""The term that entropy is made of.

Rows of total weight w, of which each class has weight c, have an entropy of (w ln w - sum of c ln c) / w nats. The
kernel compares splits before that division, so its "information" is in nats times weight.
"""

import math

import numpy as np

from .arrays import Floats
from .jit import inlined
from .tolerance import MARGIN

LN_2 = math.log(2)


@inlined
def x_ln_x(lookup: Floats, x: float) -> float:
    """Return x ln x. `lookup` has the answers for small whole numbers."""
    whole = np.int64(x)
    if whole == x and np.uint64(whole) < np.uint64(len(lookup)):
        return float(lookup[np.uint64(whole)])
    return x * math.log(x) if x >= MARGIN else 0.0
