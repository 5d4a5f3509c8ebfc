"""Spares Python's garbage collector the objects of imported modules, since JPype runs it after each of Java's."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _Freezer:
    """Numba and LightGBM are imported only once a task needs them, so freezing once at the start is not enough."""

    def __init__(self) -> None:
        gc.freeze()
        self._modules = len(sys.modules)

    def __call__(self, phase: str, details: dict[str, int]) -> None:
        has_no_garbage = phase == "stop" and details["generation"] == 2
        if has_no_garbage and len(sys.modules) > self._modules:
            gc.freeze()
            self._modules = len(sys.modules)


def freeze_modules_for_good() -> None:
    """For a cluster's worker, which many commands may prepare in turn."""
    if not any(isinstance(callback, _Freezer) for callback in gc.callbacks):
        gc.callbacks.append(_Freezer())


@contextmanager
def modules_frozen() -> Iterator[None]:
    freezer = _Freezer()
    gc.callbacks.append(freezer)
    try:
        yield
    finally:
        gc.callbacks.remove(freezer)
        gc.unfreeze()
