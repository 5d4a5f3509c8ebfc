"""How the kernel's functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from wekatune.backends.compiled import cache

Function = TypeVar("Function", bound=Callable[..., Any])

# The kernel allocates nothing, so it can do without Numba's reference counts, which would double its time.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """For a function that Python may call. Its code is cached."""
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache.folder())
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = theirs


def inner(function: Function) -> Function:
    """For a function that only compiled code may call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))
