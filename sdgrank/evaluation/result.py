"""The result of an evaluation: aggregates only. Loads no NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sdgrank.core.errors import SdgrankError
from sdgrank.core.phrases import listed, quoted
from sdgrank.evaluation.versions import installed_versions
from sdgrank.metrics.metric import Metric, Request, Value
from sdgrank.ranking.evaluations import Label
from sdgrank.ranking.leak_verdict import LeakVerdict
from sdgrank.tables.microdata.roles import Roles, Typing

if TYPE_CHECKING:
    from sdgrank.evaluation.plot_data import PlotData


@dataclass(frozen=True)
class Source:
    """A table that was read. A DataFrame has no hash."""

    origin: str
    rows: int
    sha256: str | None = None
    people: int | None = None
    """None where each row is one person."""


@dataclass(frozen=True)
class Row:
    """One synthetic table's values, by request name, or the error that stopped it."""

    name: str
    source: Source
    values: Mapping[str, Value]
    reference: bool = False
    error: SdgrankError | None = None
    notes: tuple[str, ...] = ()
    bad_cells: Mapping[str, int] = field(default_factory=dict)
    """By column, how many cells were no number or date."""
    extra_columns: tuple[str, ...] = ()
    """Those that the real table lacks. Without a header, these names are cells of a row."""
    plot_data: "PlotData | None" = None
    leak: LeakVerdict | None = None
    """None for a reference row, and where no leak test was asked for."""

    @property
    def label(self) -> Label:
        digest = None if self.reference else self.source.sha256
        return Label(self.name, reference=self.reference, sha256=digest or "")

    @property
    def leaked_identifiers(self) -> Mapping[str, int]:
        """For each identifier or text column, how many real values reappear beyond chance."""
        found = self.values.get("leaked_identifiers")
        return found.details.get("columns", {}) if found else {}

    @property
    def cautions(self) -> list[str]:
        counts = listed(f"{count:,} in {quoted(name)}" for name, count in self.bad_cells.items())
        bad = [f"cells that are no number or date count against it: {counts}"] if counts else []
        return [*_extra_notes(self.extra_columns), *bad, *self.notes]


@dataclass(frozen=True)
class ReferenceValues:
    """What fresh real rows score on a metric, and what no skill scores."""

    best: float
    worst: float

    def standing(self, metric: Metric, number: float) -> float:
        """From 0 at no skill to 1 at fresh real rows. Nothing is earned or lost beyond them."""
        best, worst = metric.fault(self.best), metric.fault(self.worst)
        return min(max((metric.fault(number) - worst) / (best - worst), 0.0), 1.0)


@dataclass(frozen=True)
class Evaluation:
    real: Source
    holdout: Source | None
    roles: Roles
    seed: int
    typing: tuple[Typing, ...]
    requests: tuple[Request, ...]
    rows: tuple[Row, ...]
    skipped: Mapping[str, str]
    """The metrics that were neither asked for nor possible, each with what it needs."""
    notes: tuple[str, ...] = ()
    scales: Mapping[str, ReferenceValues] = field(default_factory=dict)
    """By request name, where the reference rows give one."""
    versions: Mapping[str, str] = field(default_factory=installed_versions)
    """Of sdgrank and of the libraries that computed it."""
    definitions: Mapping[str, str] | None = None
    """The hash of each part of the spec that the values rest on. None if that is not known."""

    @property
    def leaks(self) -> dict[str, LeakVerdict]:
        return {row.name: row.leak for row in self.rows if row.leak}

    @property
    def errors(self) -> list[SdgrankError]:
        return [row.error for row in self.rows if row.error is not None]

    @property
    def cautions(self) -> list[str]:
        """What the user should hear about the inputs, whatever the format of the result."""
        found = list(self.notes)
        for row in self.rows:
            found += [f"{row.source.origin}: {note}." for note in row.cautions]
        return found


def holdout_notes(origin: str, extra: Sequence[str], unmatched: Sequence[str]) -> list[str]:
    return [f"{origin}: {it}." for it in (*_extra_notes(extra), *unmatched_notes(unmatched))]


def unmatched_notes(names: Sequence[str]) -> tuple[str, ...]:
    note = (
        f"many of its cells in {listed(map(quoted, names))} are in no real category; "
        "check how they are spelled"
    )
    return (note,) if names else ()


def _extra_notes(names: Sequence[str]) -> tuple[str, ...]:
    note = f"ignored columns that the real table lacks: {listed(map(quoted, names))}"
    return (note,) if names else ()
