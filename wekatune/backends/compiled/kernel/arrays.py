"""The types of the kernel's arrays."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Records = NDArray[np.void]

# These are unsigned, so that compiled code can index with them without allowing for negative numbers.
Indices = NDArray[np.uint32]
Counts = NDArray[np.uint64]
