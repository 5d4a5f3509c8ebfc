"""A sort that leaves equal keys where Weka's leaves them: quicksort about the median of three."""

from wekatune.backends.compiled.kernel.jit import compiled, inner
from wekatune.backends.compiled.kernel.table import RowNumbers
from wekatune.core.dataset import Floats, Ints

STACK_SIZE = 128


@compiled
def sort_as_weka(keys: Floats, rows: RowNumbers, stack: Ints) -> None:
    """Sort the keys in place, and the rows with them."""
    low, high, waiting = 0, len(keys) - 1, 0
    while True:
        if high - low >= 1:
            middle = (low + high) // 2
            _put_in_order(keys, rows, low, middle)
            _put_in_order(keys, rows, low, high)
            _put_in_order(keys, rows, middle, high)
        if high - low >= 3:
            pivot = _partition(keys, rows, low, high)
            if pivot - low > high - pivot:  # the longer part waits, which keeps the stack shallow
                stack[waiting], stack[waiting + 1], low = low, pivot - 1, pivot + 1
            else:
                stack[waiting], stack[waiting + 1], high = pivot + 1, high, pivot - 1
            waiting += 2
        elif waiting:
            waiting -= 2
            low, high = stack[waiting], stack[waiting + 1]
        else:
            return


@inner
def _partition(keys: Floats, rows: RowNumbers, low: int, high: int) -> int:
    """Part the keys about the middle one, and give its new place."""
    parked = high - 1
    _swap(keys, rows, (low + high) // 2, parked)
    pivot, left, right = keys[parked], low, parked
    while True:
        left, right = left + 1, right - 1
        while keys[left] < pivot:
            left += 1
        while keys[right] > pivot:
            right -= 1
        if left >= right:
            _swap(keys, rows, left, parked)
            return left
        _swap(keys, rows, left, right)


@inner
def _put_in_order(keys: Floats, rows: RowNumbers, first: int, second: int) -> None:
    if keys[first] > keys[second]:
        _swap(keys, rows, first, second)


@inner
def _swap(keys: Floats, rows: RowNumbers, first: int, second: int) -> None:
    keys[first], keys[second] = keys[second], keys[first]
    rows[first], rows[second] = rows[second], rows[first]
