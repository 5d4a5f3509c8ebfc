"""Information, in nats times weight, which spares a division for each candidate."""

import math

import numpy as np

from wekatune.backends.compiled.kernel.jit import inner
from wekatune.backends.compiled.kernel.tolerance import MARGIN
from wekatune.core.dataset import Floats

LN_2 = math.log(2)


@inner
def x_ln_x(known: Floats, x: float) -> float:
    """`known` has the answers for small whole numbers."""
    whole = np.int64(x)
    if whole == x and np.uint64(whole) < np.uint64(len(known)):
        return float(known[np.uint64(whole)])
    return x * math.log(x) if x >= MARGIN else 0.0
