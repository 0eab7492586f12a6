"""A finished study in a few numbers, whatever its size."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from sdgrank.metrics.metric import Request, Value
from sdgrank.study.execution.task import RunOutcome, Task
from sdgrank.study.plan import Plan


class RunRecord(NamedTuple):
    """One row of the table."""

    task: Task
    outcome: RunOutcome
    values: Mapping[str, Value]


@dataclass(frozen=True)
class FailedRuns:
    """The runs of one generator that failed in one way, with the first of them."""

    first: RunRecord
    count: int = 1


@dataclass(frozen=True)
class Summary:
    requests: tuple[Request, ...]
    generators: tuple[str, ...]
    means: Mapping[str, Mapping[str, Mapping[str, float | None]]]
    """By data set, generator and metric. None if any run has no value."""
    runs: int
    failures: tuple[FailedRuns, ...]
    cautions: tuple[tuple[str, str], ...]
    """Pairs of a generator's name and a warning about its output."""
    undefined: Mapping[tuple[str, str], int]
    """For a metric and a reason, the number of finished runs that have no value."""
    generator_seconds: float
    metric_seconds: float

    @property
    def failed(self) -> int:
        return sum(failure.count for failure in self.failures)


def summarise(plan: Plan, records: Iterable[RunRecord]) -> Summary:
    totals: dict[str, dict[str, dict[str, float | None]]] = defaultdict(dict)
    counts: Counter[tuple[str, str]] = Counter()
    undefined: Counter[tuple[str, str]] = Counter()
    failures: dict[tuple[str, str], FailedRuns] = {}
    cautions: dict[tuple[str, str], None] = {}
    runs, generator_seconds, metric_seconds = 0, 0.0, 0.0
    for record in records:
        task, outcome, values = record
        runs += task.generator is not None
        generator_seconds += outcome.seconds
        metric_seconds += outcome.metric_seconds
        counts[task.dataset, task.name] += 1
        sums = totals[task.dataset].setdefault(task.name, dict.fromkeys(values, 0.0))
        for name, value in values.items():
            total = sums[name]
            sums[name] = None if total is None or value.number is None else total + value.number
            if value.reason and task.generator and not outcome.failure:
                undefined[name, value.reason] += 1
        cautions.update(dict.fromkeys((task.name, caution) for caution in outcome.cautions))
        if outcome.failure:
            kind = task.name, outcome.failure.code
            earlier = failures.get(kind, FailedRuns(record, 0))
            failures[kind] = replace(earlier, count=earlier.count + 1)
    means = {
        dataset: {
            name: {metric: it and it / counts[dataset, name] for metric, it in sums.items()}
            for name, sums in generators.items()
        }
        for dataset, generators in totals.items()
    }
    return Summary(
        plan.requests,
        tuple(it.name for it in plan.study.generators),
        means,
        runs,
        tuple(failures.values()),
        tuple(cautions),
        undefined,
        generator_seconds,
        metric_seconds,
    )
