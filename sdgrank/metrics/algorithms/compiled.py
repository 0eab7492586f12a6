"""Loops that NumPy cannot express, compiled by Numba on first use."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Callers pass in every array, so Numba need not count references inside the loops.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _DisposableCache(FunctionCache):
    """The cache only saves time, so a damaged file or a full disk costs one compilation."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except Exception:  # Unpickling a damaged file can raise any error.
            with contextlib.suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):  # Saving reads the index, which may still be damaged.
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def compiled(function: Function) -> Function:
    """Compile once for each installation. The function runs without the GIL and cannot allocate."""
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # With no writable folder, each process compiles.
        dispatcher._cache = _DisposableCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Mark a part of a compiled function."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))
