"""The leak tests' values as one verdict, in words for a board. Loads no NumPy."""

from collections.abc import Iterable, Mapping

from sdgrank.metrics.metric import Request, Value
from sdgrank.ranking.leak_verdict import LeakVerdict


def leak_verdict(values: Mapping[str, Value], requests: Iterable[Request]) -> LeakVerdict | None:
    return None
