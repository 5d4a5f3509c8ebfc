"""The loop that walks rows down `Trees`. NumPy would take ten times as long."""

from pickle import UnpicklingError
from typing import Any

import numpy as np
from numba import njit

from wekatune.core.dataset import Flags, Floats, Ints

_ROWS_A_BLOCK = 64
"""So few rows stay in the processor's cache while every tree sees them."""


def add_leaves(*arrays: Any) -> None:
    try:
        _walk(*arrays)
    except (EOFError, UnpicklingError):  # Numba's cached machine code was cut short, as by a full disk
        _walk.recompile()
        _walk(*arrays)


@njit(nogil=True, cache=True)  # type: ignore[untyped-decorator]
def _walk(
    roots: Ints, inputs: Ints, values: Floats, missing_goes_right: Flags, left: Ints, rows: Floats, scores: Floats
) -> None:
    """Positions are unsigned here, which spares Numba a test for negative ones at every step."""
    waiting_rows = np.empty(_ROWS_A_BLOCK, np.uint64)
    waiting_nodes = np.empty(_ROWS_A_BLOCK, np.uint64)
    leaves = np.empty(_ROWS_A_BLOCK, np.uint64)
    for start in range(0, len(rows), _ROWS_A_BLOCK):
        block = rows[start : start + _ROWS_A_BLOCK]
        has_gaps = np.isnan(block.sum())
        for tree, root in enumerate(roots):
            for position in range(len(block)):
                waiting_rows[position] = position
                waiting_nodes[position] = leaves[position] = root
            # All rows take a step before any takes the next, so that no step has to wait for the one before.
            waiting = np.uint64(len(block) if inputs[root] >= 0 else 0)
            while waiting:
                stepping = waiting
                waiting = np.uint64(0)
                for place in range(stepping):
                    row = waiting_rows[place]
                    node = waiting_nodes[place]
                    cell = block[row, np.uint64(inputs[node])]
                    goes_right = cell >= values[node]
                    if has_gaps:
                        goes_right |= np.isnan(cell) & missing_goes_right[node]
                    child = np.uint64(left[node] + goes_right)
                    waiting_rows[waiting] = row
                    waiting_nodes[waiting] = leaves[row] = child
                    waiting += np.uint64(inputs[child] >= 0)
            column = tree % scores.shape[1]
            for position in range(len(block)):
                scores[start + position, column] += values[leaves[position]]
