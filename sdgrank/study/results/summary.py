"""A finished study in a few numbers, whatever its size."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean

from sdgrank.core.phrases import figure
from sdgrank.evaluation.result import Evaluation, ReferenceValues, Row
from sdgrank.metrics.metric import Cause, Request, Value
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict, worst_verdict
from sdgrank.study.plan import EPSILON_LOWER_BOUND, Plan
from sdgrank.study.results.records import RunRecord
from sdgrank.tables.microdata.roles import Roles


@dataclass(frozen=True)
class FailedRuns:
    """The runs of one generator that failed in one way, with the first of them."""

    first: RunRecord
    count: int = 1


@dataclass(frozen=True)
class Summary:
    requests: tuple[Request, ...]
    evaluations: Mapping[str, Evaluation]
    """By data set, with means over runs. A mean is undefined if any run has no value."""
    leaks: Mapping[str, LeakVerdict]
    """By generator, that of its worst run."""
    runs: int
    failures: tuple[FailedRuns, ...]
    cautions: tuple[tuple[str, str], ...]
    """Pairs of a generator's name and a warning about its output."""
    undefined: Mapping[tuple[str, str], int]
    """For a metric and a reason, the number of finished runs that have no value."""
    with_intervals: tuple[str, ...]
    generator_seconds: float
    metric_seconds: float

    @property
    def failed(self) -> int:
        return sum(failure.count for failure in self.failures)

    @property
    def means(self) -> dict[str, dict[str, dict[str, float | None]]]:
        """By data set, generator and metric."""
        return {
            dataset: {
                row.name: {name: value.number for name, value in row.values.items()}
                for row in evaluation.rows
            }
            for dataset, evaluation in self.evaluations.items()
        }


@dataclass
class _Means:
    """Of one generator or reference row on one data set."""

    is_reference: bool
    count: int = 0
    sums: dict[str, float | None] = field(default_factory=dict)

    def add(self, values: Mapping[str, Value]) -> None:
        self.count += 1
        for name, value in values.items():
            total = self.sums.get(name, 0.0)
            self.sums[name] = (
                None if total is None or value.number is None else total + value.number
            )

    def values(self) -> dict[str, Value]:
        return {name: Value(it and it / self.count) for name, it in self.sums.items()}


@dataclass
class _Tally:
    plan: Plan
    means: dict[tuple[str, str], _Means] = field(default_factory=dict)
    scales: dict[tuple[str, str], list[ReferenceValues]] = field(
        default_factory=lambda: defaultdict(list)
    )
    verdicts: dict[str, LeakVerdict] = field(default_factory=dict)
    leaking: Counter[str] = field(default_factory=Counter)
    proven: dict[str, float] = field(default_factory=dict)
    """By generator, the highest epsilon that the attacks prove."""
    undefined: Counter[tuple[str, str]] = field(default_factory=Counter)
    failures: dict[tuple[str, str], FailedRuns] = field(default_factory=dict)
    cautions: dict[tuple[str, str], None] = field(default_factory=dict)
    with_intervals: set[str] = field(default_factory=set)
    generator_seconds: float = 0
    metric_seconds: float = 0

    def add(self, record: RunRecord) -> None:
        name, task, outcome, values, _ = record
        self.means.setdefault((task.dataset, name), _Means(not task.generator)).add(values)
        self.with_intervals.update(metric for metric, value in values.items() if value.interval)
        evaluation = outcome.evaluation
        # A split's reference rows share one outcome.
        if evaluation is None or name == evaluation.rows[0].name:
            self.generator_seconds += outcome.seconds
            self.metric_seconds += outcome.metric_seconds
            for metric, scale in evaluation.scales.items() if evaluation else ():
                self.scales[task.dataset, metric].append(scale)
        if outcome.failure:
            earlier = self.failures.get((name, outcome.failure.code), FailedRuns(record, 0))
            self.failures[name, outcome.failure.code] = replace(earlier, count=earlier.count + 1)
        elif task.generator:
            self._add_finished(record)

    def _add_finished(self, record: RunRecord) -> None:
        name, _, outcome, values, leak = record
        self.cautions |= dict.fromkeys((name, caution) for caution in outcome.cautions)
        for request in self.plan.requests:
            value = values[request.name]
            if value.reason and value.cause is not Cause.NOT_APPLICABLE:
                self.undefined[request.name, value.reason] += 1
            if request.metric.id == EPSILON_LOWER_BOUND:
                self.proven[name] = max(self.proven.get(name, 0), value.number or 0)
        if leak:
            self.verdicts[name] = worst_verdict([self.verdicts.get(name, leak), leak])
            self.leaking[name] += leak.finding is Finding.FOUND

    def evaluation(self, name: str) -> Evaluation:
        dataset, protocol = self.plan.datasets[name], self.plan.study.protocol
        rows = tuple(
            Row(row, dataset.source, means.values(), means.is_reference)
            for (of, row), means in self.means.items()
            if of == name
        )
        scales = {
            metric: ReferenceValues(fmean(it.best for it in found), fmean(it.worst for it in found))
            for (of, metric), found in self.scales.items()
            if of == name and len(found) > protocol.splits / 2
        }
        return Evaluation(
            dataset.source,
            None,
            Roles(),
            protocol.seed,
            dataset.typing,
            self.plan.requests,
            rows,
            {},
            scales=scales,
        )

    def leaks(self) -> Iterator[tuple[str, LeakVerdict]]:
        runs = self.plan.study.runs_of_a_generator
        for name in (it.name for it in self.plan.study.generators if self.verdicts):
            verdict = self.verdicts.get(name)
            if verdict is None:
                verdict = LeakVerdict(Finding.NOT_TESTED, detail="Every run failed.")
            elif self.leaking[name] and runs > 1:
                found = f"Found in {self.leaking[name]:,} of {runs:,} runs."
                verdict = replace(verdict, detail=f"{verdict.detail} {found}".strip())
            yield name, verdict

    def false_claims(self) -> Iterator[tuple[str, str]]:
        for it in self.plan.study.generators:
            if it.epsilon and (proven := self.proven.get(it.name, 0)) > it.epsilon:
                claim = f"declares an epsilon of {figure(it.epsilon)}"
                yield it.name, f"{claim}, which is false: the attacks prove at least {proven:.2g}."


def summarise(plan: Plan, records: Iterable[RunRecord]) -> Summary:
    tally = _Tally(plan)
    for record in records:
        tally.add(record)
    return Summary(
        plan.requests,
        {name: tally.evaluation(name) for name in plan.datasets},
        dict(tally.leaks()),
        plan.study.run_count,
        tuple(tally.failures.values()),
        (*tally.false_claims(), *tally.cautions),
        tally.undefined,
        tuple(it.name for it in plan.requests if it.name in tally.with_intervals),
        tally.generator_seconds,
        tally.metric_seconds,
    )
