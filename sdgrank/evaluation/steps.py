"""An evaluation cut into steps that threads can take one by one. Each gives part of a row."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from sdgrank.evaluation.measure import measure
from sdgrank.evaluation.result import Row
from sdgrank.evaluation.subsamples import with_intervals
from sdgrank.metrics.cache import Cache, cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.metric import Cause, Request, Value

Step = Callable[[], Row | None]


@dataclass(frozen=True)
class Subject:
    """One row in the making. Its table is read by the first step that needs it."""

    load: Callable[[], tuple[Row, Comparison | None]]
    cache: Cache = field(default_factory=Cache)

    def measuring(self, requests: Sequence[Request], *, intervals: bool) -> Iterator[Step]:
        """Metrics that share slow work go in one step, so that no thread waits for another."""
        groups = defaultdict(list)
        for request in requests:
            groups[request.metric.group or request.metric.id].append(request)
        # The leak tests take the most time and memory, so they start before any cache is filled.
        for name in sorted(groups, key=lambda name: name != "leaks"):
            yield partial(self._measure, groups[name], intervals=intervals)

    def then(self, finish: Callable[[Row, Comparison], Row]) -> Step:
        """A step that adds something other than values to the row, if its table could be read."""

        def step() -> Row:
            row, comparison = _loaded(self)
            return row if comparison is None else finish(row, comparison)

        return step

    def _measure(self, requests: list[Request], *, intervals: bool) -> Row:
        row, comparison = _loaded(self)
        if comparison is None:
            unread = Value.undefined("the table could not be read", Cause.NOT_READ)
            return replace(row, values={request.name: unread for request in requests})
        values = {request.name: measure(comparison, request) for request in requests}
        return replace(
            row, values=with_intervals(comparison, requests, values) if intervals else values
        )


@cached
def _loaded(subject: Subject) -> tuple[Row, Comparison | None]:
    return subject.load()
