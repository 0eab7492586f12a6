"""Keeping the numerical libraries on one thread each."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums then add up in one order on any machine, and small matrices wait for no other thread.

    OpenMP keeps its limit per thread, so enter this in every thread that computes.
    """
    with _controller(len(sys.modules)).limit(limits=1):
        yield


@lru_cache(maxsize=1)
def _controller(modules_loaded: int) -> ThreadpoolController:
    """Finding the loaded libraries is slow, so it is done again only after an import."""
    return ThreadpoolController()
