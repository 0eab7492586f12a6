"""Loops that NumPy cannot express, compiled by Numba on first use."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Callers pass in every array, so Numba need not count references inside the loops.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile once for each installation. The function runs without the GIL and cannot allocate."""
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # With no writable folder, each process compiles.
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Mark a part of a compiled function."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))
