"""The decorators that compile the kernel's functions."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from .sources import machine_code_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code allocates nothing, so it can do without Numba's reference counts, which would double its time.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile a function that Python may call, and keep its machine code on disk."""
    previous_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(machine_code_folder())
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = previous_folder


def inlined(function: Function) -> Function:
    """Compile a function into its callers. Python must not call it."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))
