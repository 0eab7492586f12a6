"""The conditions under which metrics run: all of them imported, one thread each, no warnings."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sdgrank.core.threads import one_thread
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
