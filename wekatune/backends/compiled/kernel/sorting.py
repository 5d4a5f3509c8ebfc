"""A sort that leaves equal keys where Weka's leaves them: quicksort about the median of three."""

from .arrays import Floats, Indices, Ints
from .jit import compiled, inlined

STACK_SIZE = 128
"""The stack holds two numbers for each range that waits, and at most 64 ranges can wait."""


@compiled
def sort_as_weka(keys: Floats, rows: Indices, stack: Ints, floor: float) -> None:
    """Sort the keys in place, and the rows with them. Keys below the floor come first, but may stay unsorted."""
    low, high = 0, len(keys) - 1
    height = 0
    while True:
        # Putting the first, middle and last keys in order is all that a range of two or three needs.
        if high - low >= 1:
            middle = (low + high) // 2
            _put_in_order(keys, rows, low, middle)
            _put_in_order(keys, rows, low, high)
            _put_in_order(keys, rows, middle, high)
        if high - low >= 3:
            pivot = _partition(keys, rows, low, high)
            if keys[pivot] < floor:
                low = pivot + 1
                continue
            # The longer part waits, which keeps the stack shallow.
            if pivot - low > high - pivot:
                stack[height], stack[height + 1] = low, pivot - 1
                low = pivot + 1
            else:
                stack[height], stack[height + 1] = pivot + 1, high
                high = pivot - 1
            height += 2
        elif height:
            height -= 2
            low, high = stack[height], stack[height + 1]
        else:
            return


@inlined
def _partition(keys: Floats, rows: Indices, low: int, high: int) -> int:
    """Partition the keys about the middle one, and return its new position."""
    parked = high - 1
    _swap(keys, rows, (low + high) // 2, parked)
    pivot_key = keys[parked]
    left, right = low, parked
    while True:
        left += 1
        right -= 1
        while keys[left] < pivot_key:
            left += 1
        while keys[right] > pivot_key:
            right -= 1
        if left >= right:
            _swap(keys, rows, left, parked)
            return left
        _swap(keys, rows, left, right)


@inlined
def _put_in_order(keys: Floats, rows: Indices, first: int, second: int) -> None:
    if keys[first] > keys[second]:
        _swap(keys, rows, first, second)


@inlined
def _swap(keys: Floats, rows: Indices, first: int, second: int) -> None:
    keys[first], keys[second] = keys[second], keys[first]
    rows[first], rows[second] = rows[second], rows[first]
