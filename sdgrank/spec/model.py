"""What a spec says. Every number is an exact fraction."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from functools import cached_property

from sdgrank.core.errors import Problem, Severity, UsageError
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.spec.fault import Fault, KeyPath, Located

Weights = Mapping[str, Fraction]
# An end of a metric's scale: a number, or the name of the reference row that gives it.
Anchor = Fraction | str


class Better(StrEnum):
    LOWER = "lower"
    HIGHER = "higher"
    CLOSER = "closer"


class Points(StrEnum):
    PLACES = "places"
    SCALE = "scale"


class Ties(StrEnum):
    MIN = "min"
    AVERAGE = "average"


class Runs(StrEnum):
    MEAN = "mean"
    POOLED = "pooled"


class Missing(StrEnum):
    ERROR = "error"
    WORST = "worst"


class Model(StrEnum):
    LINEAR = "linear"
    LOGISTIC = "logistic"
    POISSON = "poisson"
    COX = "cox"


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
    best: Anchor | None = None
    worst: Anchor | None = None

    @property
    def id(self) -> str:
        """The built-in metric that it stands for, if there is one by this id."""
        return self.compute or self.name

    @property
    def is_privacy(self) -> bool:
        return "privacy" in self.indicator.casefold()


@dataclass(frozen=True)
class Bounds:
    """Inclusive limits on a metric's value, and a reference row that it must beat beyond chance."""

    min: Fraction | None = None
    max: Fraction | None = None
    beats: str = ""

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
    points: Points = Points.PLACES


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
    person: str | None = None
    order: str | None = None
    weight: str | None = None
    missing: tuple[str, ...] = ()
    formats: Mapping[str, str] = field(default_factory=dict)
    # The last year that a two-digit year can stand for, by column.
    latest_year: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Analysis:
    """A regression that users will run. A predictor of several columns is their interaction."""

    name: str
    model: Model
    outcome: str
    predictors: tuple[tuple[str, ...], ...]
    event: str | None = None
    table: str | None = None
    description: str = ""
    reference: tuple[tuple[str, str], ...] = ()
    """Predictors, each with the category that its others are compared with."""

    @property
    def columns(self) -> tuple[str, ...]:
        names = (self.outcome, self.event, *(name for term in self.predictors for name in term))
        return tuple(dict.fromkeys(name for name in names if name))


@dataclass(frozen=True)
class LinkedTable:
    """One table of a database. `links` gives, for each foreign key column, its parent table."""

    name: str
    key: str | None = None
    person: bool = False
    links: Mapping[str, str] = field(default_factory=dict)
    order: str | None = None
    columns: Columns = field(default_factory=Columns)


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
    version: int = 1
    analyses: Mapping[str, Analysis] = field(default_factory=dict)
    rules: Mapping[str, str] = field(default_factory=dict)
    database: Mapping[str, LinkedTable] = field(default_factory=dict)
    # The file that the spec was read from. It is no part of the spec's meaning or hash.
    source: Located | None = field(default=None, compare=False, repr=False)

    @cached_property
    def hash(self) -> str:
        """The same for every spelling of one meaning."""
        from sdgrank.spec.canonical import spec_hash

        return spec_hash(self)

    @property
    def person_table(self) -> LinkedTable | None:
        """The table with a row for each person: the one so marked, or the only one with no link."""
        tables = self.database.values()
        found = [it for it in tables if it.person] or [it for it in tables if not it.links]
        return found[0] if len(found) == 1 else None

    def problem(
        self, path: KeyPath, code: str, message: str, severity: Severity = "error"
    ) -> Problem:
        """A problem at a key such as `("columns", "ignore", "age")`, with its file and line."""
        if self.source is None:
            return Problem("spec", None, code, message, severity)
        return self.source.problem(Fault(path, code, message, severity))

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
        """Each indicator's share of the effective weight.

        Metric weights sum to 1 across indicators, not within each, so an indicator with more
        metrics counts for more than its own weight suggests.
        """
        weights = dict.fromkeys(purpose.indicators, Fraction(0))
        for name, weight in self.effective_weights(purpose).items():
            weights[self.metrics[name].indicator] += abs(weight)
        total = sum(weights.values())
        return {indicator: part / total for indicator, part in weights.items()}
