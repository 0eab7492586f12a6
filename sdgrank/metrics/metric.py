"""What a metric declares about itself, and what it returns. Loads no NumPy."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pkgutil import resolve_name
from typing import Any, Literal

from sdgrank.core.errors import SdgrankError
from sdgrank.ranking.references import FRESH

RANDOM_VALUES = "random values"
"""No skill at single columns: uniform within each range. An anchor, but no reference row."""


class Family(StrEnum):
    """The values are those of `sdgrank metrics --format json`. People read the `label`."""

    UNIVARIATE = "columns"
    BIVARIATE = "pairs"
    MULTIVARIATE = "population"
    UTILITY = "prediction"
    LINKED = "linked"
    PRIVACY = "privacy"
    FAIRNESS = "fairness"
    CUSTOM = "custom"
    COST = "cost"

    @property
    def label(self) -> str:
        return self.name.lower()


class Need(StrEnum):
    """An input beyond the real and the synthetic table, worded to follow "needs"."""

    HOLDOUT = "a holdout"
    TARGET = "a target"
    CLASS_TARGET = "a target that holds classes"
    NUMERIC_TARGET = "a numeric target"
    QUASI_IDENTIFIERS = "columns.quasi_identifiers"
    SENSITIVE = "columns.sensitive"
    ANALYSIS = "an entry under analyses"
    SURVIVAL_ANALYSIS = "a Cox model under analyses"
    RULE = "an entry under rules"
    THREE_COLUMNS = "three columns"
    PROTECTED = "columns.protected"
    NUMERIC_COLUMN = "a numeric or date column"
    CATEGORICAL_COLUMN = "a categorical column"
    TWO_COLUMNS = "two columns"
    PERSON = "columns.person, or a database"
    ORDER = "columns.order"
    DATABASE = "a database"
    STUDY = "a run of the generator by sdgrank study"


DECLARED_NEEDS = frozenset((Need.ANALYSIS, Need.SURVIVAL_ANALYSIS, Need.RULE))
"""The needs that a spec's `analyses` and `rules` meet."""


@dataclass(frozen=True)
class Option:
    """A setting that a spec may give under `with:`.

    The default fixes the type: a whole number, a number, a word, or a tuple of words.
    """

    name: str
    default: int | float | str | tuple[str, ...]
    summary: str
    minimum: float = 0
    maximum: float = math.inf
    choices: tuple[str, ...] = ()


class Cause(StrEnum):
    """Why a value is undefined. Code tests this; people read the reason."""

    NEEDS_INPUT = "needs-input"
    NOT_READ = "not-read"
    TOO_SMALL = "too-small"
    SIZE_ADVANTAGE = "size-advantage"
    DEGENERATE = "degenerate"
    NOT_APPLICABLE = "not-applicable"
    FAILED = "failed"


class Fresh(StrEnum):
    """What shows the value that fresh real rows would get, were they as many as the real ones."""

    HOLDOUT = "holdout"
    """The number of rows makes no difference."""
    THIRDS = "thirds"
    """A difference from the real table, which chance makes larger for fewer rows."""
    REAL = "real"
    """A score on the holdout, to which the real table's own rows are fresh."""


@dataclass(frozen=True)
class Value:
    """A number with its details, or the reason why there is none.

    Details are JSON values and aggregates only, never a cell of real data.
    """

    number: float | None
    details: Mapping[str, Any] = field(default_factory=dict)
    reason: str | None = None
    cause: Cause | None = None
    interval: tuple[float, float] | None = None
    """Where 95% of the values would lie that other tables from the same generator give."""
    weight: float = 1
    """How much it counts in the mean over a database's tables."""

    @classmethod
    def undefined(cls, reason: str, cause: Cause = Cause.DEGENERATE) -> "Value":
        return cls(None, reason=reason, cause=cause)


class UndefinedError(SdgrankError):
    """Raised by a metric whose inputs allow no value; the message is the reason."""

    def __init__(self, reason: str, cause: Cause = Cause.DEGENERATE) -> None:
        super().__init__(reason)
        self.cause = cause


@dataclass(frozen=True)
class Metric:
    id: str
    family: Family
    summary: str
    better: Literal["lower", "higher", "closer"]
    range: tuple[float, float]
    source: str
    function: str | None
    """`module:name` within this package, so that listing the metrics imports none of them."""
    to: float | None = None
    needs: tuple[Need, ...] = ()
    options: tuple[Option, ...] = ()
    fitted: bool = False
    """Whether it fits a model or samples, so that the seed and library versions can move it."""
    pooled: bool = False
    """Whether it stacks both tables, so that it improves as their sizes move apart."""
    resampled: bool = False
    """Whether it is cheap enough to be given an interval by measuring subsamples."""
    fresh: Fresh = Fresh.HOLDOUT
    best: float | str = FRESH
    worst: float | str | None = None
    """The ends of its scale, each a number or a reference row. Without `worst` it has none."""
    weighted: bool = False
    """Whether it uses survey weights."""
    per_table: bool = True
    """Whether it is given a database one table at a time."""
    group: str | None = None
    """Metrics that share slow cached work name one group, and then run on one thread."""
    plain: str = ""
    """What it checks, in a few words for a reader who knows no statistics."""

    @property
    def is_computed(self) -> bool:
        """Whether it comes from the tables, and not from a study's run of the generator."""
        return Need.STUDY not in self.needs

    @property
    def meaning(self) -> str:
        return self.plain or self.summary

    @property
    def direction(self) -> str:
        return f"closer to {self.to:g}" if self.better == "closer" else self.better

    def fault(self, number: float) -> float:
        """The value turned so that lower is better."""
        if self.to is not None:
            return abs(number - self.to)
        return number if self.better == "lower" else -number

    def load(self) -> Callable[..., Value]:
        """The function, which takes a `Comparison` and each option by keyword."""
        function: Callable[..., Value] = resolve_name(f"sdgrank.metrics.{self.function}")
        return function


@dataclass(frozen=True)
class Request:
    """A metric to compute, under the name that its column will have."""

    name: str
    metric: Metric
    options: Mapping[str, Any]
    table: str = ""
    """The one table of a database to measure."""

    @property
    def meaning(self) -> str:
        """The metric's, unless an option narrows it to one column."""
        column = self.options.get("column") if self.metric.id == "dependence" else None
        return f"What predicts {column}" if column else self.metric.meaning
