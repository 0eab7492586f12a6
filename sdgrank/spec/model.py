"""What a spec says. Every number is an exact fraction."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from functools import cached_property

from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import quoted, suggestion

Weights = Mapping[str, Fraction]


class Better(StrEnum):
    LOWER = "lower"
    HIGHER = "higher"
    CLOSER = "closer"


class Ties(StrEnum):
    MIN = "min"
    AVERAGE = "average"


class Runs(StrEnum):
    MEAN = "mean"
    POOLED = "pooled"


class Missing(StrEnum):
    ERROR = "error"
    WORST = "worst"


@dataclass(frozen=True)
class MetricSpec:
    name: str
    indicator: str
    better: Better
    column: str
    to: Fraction | None = None
    precision: Fraction | None = None
    description: str = ""
    compute: str = ""
    options: Mapping[str, Fraction | str | tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Bounds:
    """Inclusive limits on a metric's value."""

    min: Fraction | None = None
    max: Fraction | None = None

    def admits(self, value: Decimal | Fraction) -> bool:
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)


@dataclass(frozen=True)
class Purpose:
    name: str
    indicators: Weights
    desired: Weights
    undesired: Weights = field(default_factory=dict)
    require: Mapping[str, Bounds] = field(default_factory=dict)
    rewards_worse: tuple[str, ...] = ()
    description: str = ""

    @property
    def metrics(self) -> tuple[str, ...]:
        """Every metric that is scored or required."""
        return tuple({**self.desired, **self.undesired, **self.require})


@dataclass(frozen=True)
class Method:
    ties: Ties = Ties.MIN
    runs: Runs = Runs.MEAN
    missing: Missing = Missing.ERROR


@dataclass(frozen=True)
class TableNames:
    """A foreign table's own names for its columns and rows. Empty means the usual name."""

    generator: tuple[str, ...] = ()
    dataset: str = ""
    run: str = ""
    metric: str = ""
    value: str = ""
    run_separator: str = ""
    references: tuple[str, ...] = ()


@dataclass(frozen=True)
class Columns:
    """The roles and types of the real data's columns, for `evaluate`."""

    target: str | None = None
    quasi_identifiers: tuple[str, ...] = ()
    sensitive: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    types: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Spec:
    metrics: Mapping[str, MetricSpec]
    purposes: Mapping[str, Purpose]
    name: str = ""
    description: str = ""
    generators: tuple[str, ...] = ()
    datasets: tuple[str, ...] = ()
    method: Method = Method()
    table: TableNames = TableNames()
    columns: Columns = field(default_factory=Columns)

    @cached_property
    def hash(self) -> str:
        """The same for every spelling of one meaning."""
        from sdgrank.spec.canonical import spec_hash

        return spec_hash(self)

    def purpose(self, name: str) -> Purpose:
        if name not in self.purposes:
            hint = suggestion(name, self.purposes)
            raise UsageError(f"The spec has no purpose {quoted(name)}. {hint}")
        return self.purposes[name]

    def effective_weights(self, purpose: Purpose) -> dict[str, Fraction]:
        """Indicator weight × metric weight for each scored metric; negative if undesired."""
        return {
            name: sign * weight * purpose.indicators[self.metrics[name].indicator]
            for sign, group in ((1, purpose.desired), (-1, purpose.undesired))
            for name, weight in group.items()
        }

    def effective_shares(self, purpose: Purpose) -> dict[str, Fraction]:
        """How much of the say each indicator really has.

        Metric weights sum to 1 across indicators, not within each, so an indicator with more
        metrics counts for more than its own weight suggests.
        """
        say = dict.fromkeys(purpose.indicators, Fraction(0))
        for name, weight in self.effective_weights(purpose).items():
            say[self.metrics[name].indicator] += abs(weight)
        total = sum(say.values())
        return {indicator: part / total for indicator, part in say.items()}
