"""Keeping the numerical libraries on one thread each, and quiet."""

import functools
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController

from sdgrank.metrics.metric import Request


@contextmanager
def measuring(wanted: Iterable[Request]) -> Iterator[None]:
    """Enter once, around all the threads that will measure."""
    for request in wanted:
        if request.metric.function is not None:
            request.metric.load()
    # scikit-learn warns of rare classes and slow convergence, which users cannot act on.
    with one_thread(), warnings.catch_warnings(record=True):
        warnings.simplefilter("ignore")
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums then add up in one order whatever `--jobs` is. OpenMP needs this in every thread."""
    with _controller(len(sys.modules)).limit(limits=1):
        yield


@functools.lru_cache(maxsize=1)
def _controller(modules_loaded: int) -> ThreadpoolController:
    """Finding the libraries takes longer than many a metric, so look again only after an import."""
    return ThreadpoolController()
