"""The table of metric values, whatever layout it came in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from sdgrank.core.exact import UNROUNDED
from sdgrank.core.phrases import quoted
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict, worst_verdict

Cell = Decimal | None

_NO_VERDICT = LeakVerdict(Finding.NOT_TESTED, detail="The table holds no verdict for it.")


class Interval(NamedTuple):
    """The 95% interval of a value."""

    low: Decimal
    high: Decimal


class Budget(NamedTuple):
    """Differential privacy: the epsilon that a generator declares, and what attacks prove of it.

    The fields are named as the columns of a table of scores that hold them.
    """

    epsilon: Decimal
    epsilon_lower_bound: Cell = None

    @property
    def is_refuted(self) -> bool:
        return (self.epsilon_lower_bound or 0) > self.epsilon


class Label(NamedTuple):
    """What a row is about. A table without data sets or runs leaves them empty."""

    generator: str
    dataset: str = ""
    run: str = ""
    reference: bool = False
    sha256: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        return self[:3]

    @property
    def occasion(self) -> str:
        """` in data set "adult", run "2"`, or nothing where the table has neither."""
        named = (("data set", self.dataset), ("run", self.run))
        parts = ", ".join(f"{kind} {quoted(name)}" for kind, name in named if name)
        return f" in {parts}" if parts else ""

    def __str__(self) -> str:
        return f"{quoted(self.generator)}{self.occasion}"


class Place(NamedTuple):
    """Where a cell stands in a file."""

    file: str
    row: int
    column: str

    def __str__(self) -> str:
        return f"Row {self.row}, column {quoted(self.column)}"


@dataclass(frozen=True)
class Origin:
    """What messages need to point into the files. It is no part of the table's meaning."""

    file: str = "evaluations"
    header_row: int | None = None
    metric_names: Sequence[str] = ()
    missing_cells: Mapping[tuple[tuple[str, str, str], str], Place] = field(default_factory=dict)


@dataclass(frozen=True)
class Evaluations:
    """One label for each row, and one column of values for each of the spec's metrics found.

    `intervals` has a column for each metric with any interval. `leaks` and `budgets` go by
    `Label.key`. These two are shown under any spec, and are no part of a ranking or a hash.
    """

    labels: Sequence[Label]
    values: Mapping[str, Sequence[Cell]]
    origin: Origin = field(default_factory=Origin, compare=False, repr=False)
    intervals: Mapping[str, Sequence[Interval | None]] = field(default_factory=dict)
    leaks: Mapping[tuple[str, str, str], LeakVerdict] = field(default_factory=dict, compare=False)
    budgets: Mapping[tuple[str, str, str], Budget] = field(default_factory=dict, compare=False)

    @cached_property
    def generators(self) -> tuple[str, ...]:
        """The names to rank, sorted."""
        return tuple(sorted({it.generator for it in self.labels if not it.reference}))

    @cached_property
    def references(self) -> tuple[str, ...]:
        return tuple(sorted({it.generator for it in self.labels if it.reference}))

    @cached_property
    def datasets(self) -> tuple[str, ...]:
        return tuple(sorted({it.dataset for it in self.labels if not it.reference}))

    @cached_property
    def rows(self) -> Mapping[str, Mapping[str, Sequence[int]]]:
        """The row indices by generator, then data set."""
        rows: dict[str, dict[str, list[int]]] = {}
        for index, label in enumerate(self.labels):
            rows.setdefault(label.generator, {}).setdefault(label.dataset, []).append(index)
        return rows

    @cached_property
    def leak_verdicts(self) -> Mapping[str, LeakVerdict]:
        """Each generator's worst verdict over its rows. Empty if the table carries none at all."""
        return {
            name: worst_verdict(self.leaks.get(key, _NO_VERDICT) for key in self._keys(name))
            for name in (self.generators if self.leaks else ())
        }

    @cached_property
    def privacy_budgets(self) -> Mapping[str, Budget]:
        """For each generator that declares an epsilon: a refuted claim, or else its weakest."""
        found = {
            name: [self.budgets[key] for key in self._keys(name) if key in self.budgets]
            for name in (self.generators if self.budgets else ())
        }
        return {
            name: max(own, key=lambda it: (it.is_refuted, it.epsilon, it.epsilon_lower_bound or 0))
            for name, own in found.items()
            if own
        }

    def _keys(self, generator: str) -> list[tuple[str, str, str]]:
        return [self.labels[at].key for rows in self.rows[generator].values() for at in rows]

    def subset(self, indices: Sequence[int]) -> "Evaluations":
        return replace(
            self,
            labels=[self.labels[at] for at in indices],
            values={name: [it[at] for at in indices] for name, it in self.values.items()},
            intervals={name: [it[at] for at in indices] for name, it in self.intervals.items()},
        )

    def with_empty_rows(self, labels: Sequence[Label]) -> "Evaluations":
        empty = [None] * len(labels)
        return replace(
            self,
            labels=[*self.labels, *labels],
            values={name: [*it, *empty] for name, it in self.values.items()},
            intervals={name: [*it, *empty] for name, it in self.intervals.items()},
        )

    def has_interval(self, metric: str, rows: Iterable[int]) -> bool:
        """Whether any of these rows has a value with an interval."""
        cells, intervals = self.values[metric], self.intervals.get(metric)
        return bool(intervals and any(intervals[at] and cells[at] is not None for at in rows))

    def mean(self, generator: str, metric: str) -> Fraction | None:
        """The value to show: the mean over runs, then over data sets. None if any is missing."""
        if metric not in self.values:
            return None
        cells, means = self.values[metric], []
        for indices in self.rows[generator].values():
            present = [cell for at in indices if (cell := cells[at]) is not None]
            if len(present) < len(indices):
                return None
            with localcontext(UNROUNDED):
                means.append(Fraction(sum(present)) / len(present))
        return means[0] if len(means) == 1 else sum(means, Fraction(0)) / len(means)
