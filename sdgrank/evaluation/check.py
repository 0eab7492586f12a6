"""Confirming a table of metrics by computing it again from the data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted
from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.metrics.metric import Metric, Request
from sdgrank.metrics.registry import METRICS
from sdgrank.metrics.requests import requests
from sdgrank.ranking.evaluations import Evaluations, Label
from sdgrank.ranking.references import COPY, FRESH, INDEPENDENT
from sdgrank.spec import model
from sdgrank.tables.scores.read import read_evaluations
from sdgrank.tables.scores.sheet import folded

TOLERANCE = (1e-6, 1e-6)
"""Absolute and relative: only the rounding of floats can differ between machines."""
FITTED_TOLERANCE = (1e-4, 5e-3)
"""Another processor or library release may fit a model a little differently."""

_SEED = "seed"
_LABELS = (*Label._fields, _SEED, "undefined", "")


@dataclass(frozen=True)
class Difference:
    generator: str
    column: str | None
    recorded: float | str | None
    computed: float | str | None
    message: str


@dataclass(frozen=True)
class Check:
    file: str
    agreed: int
    """How many numbers were computed again and found within tolerance."""
    differences: tuple[Difference, ...]
    unchecked: tuple[str, ...]
    """The table's columns that were not computed."""

    @property
    def confirmed(self) -> bool:
        return self.agreed > 0 and not self.differences


@dataclass(frozen=True)
class Recorded:
    """A table of evaluations, and how to compute each of its metrics that can be."""

    table: Evaluations
    requests: tuple[Request, ...]

    @classmethod
    def read(cls, path: Path, wanted: Sequence[Request], names: model.TableNames) -> "Recorded":
        known = {each.name.casefold(): each for each in (*requests(METRICS), *wanted)}.values()
        computable = [each for each in known if each.metric.is_computed]
        # Only the names matter for reading.
        columns = [_SEED, *(each.name for each in computable)]
        metrics = {name: model.MetricSpec(name, "", model.Better.HIGHER, name) for name in columns}
        table = read_evaluations([path], model.Spec(metrics, {}, table=names))
        rows_each = Counter(label.generator for label in table.labels)
        if repeated := [name for name, count in rows_each.items() if count > 1]:
            raise InputError(
                f"{path} has several rows for {quoted(repeated[0])}, so one file cannot "
                "confirm it. A study is confirmed by running it again with --fresh."
            )
        if not (found := tuple(each for each in computable if each.name in table.values)):
            raise InputError(
                f"{path} has no metric that sdgrank computes. "
                "If a spec names its columns, give that spec with --spec."
            )
        return cls(table, found)

    @property
    def seed(self) -> int:
        seed = self.table.values.get(_SEED, [0])[0] or 0
        if seed < 0 or seed != int(seed):
            raise InputError(f"{self.table.origin.file}: the seed {seed} is not a whole number.")
        return int(seed)

    @property
    def has_references(self) -> bool:
        return bool({FRESH, INDEPENDENT, COPY} & set(self.table.rows))

    def compare(self, evaluation: Evaluation) -> Check:
        table, rows = self.table, {row.name: row for row in evaluation.rows}
        differences = [
            Difference(name, None, None, None, "is in the table, but no file was given for it")
            for name in table.rows
            if name not in rows and (name not in (FRESH, INDEPENDENT, COPY) or COPY in rows)
        ] + [
            Difference(row.name, None, None, None, "is not in the table")
            for row in evaluation.rows
            if row.name not in table.rows and not row.reference
        ]
        for each in (each for each in evaluation.requests if each.name not in table.values):
            raise InputError(f"{table.origin.file} has no column {quoted(each.name)} to check.")
        agreed = 0
        for index, label in enumerate(table.labels):
            if (row := rows.get(label.generator)) is None:
                continue
            differences += _label_differences(label, row)
            for each in evaluation.requests:
                cell, value = table.values[each.name][index], row.values[each.name]
                recorded = None if cell is None else float(cell)
                if not _agree(recorded, value.number, each.metric):
                    why = value.reason or "differs"
                    differences.append(Difference(row.name, each.name, recorded, value.number, why))
                elif recorded is not None:
                    agreed += 1
        checked = {folded(each.name) for each in evaluation.requests}.union(_LABELS)
        unchecked = tuple(it for it in table.origin.metric_names if folded(it) not in checked)
        return Check(table.origin.file, agreed, tuple(differences), unchecked)


def _label_differences(label: Label, row: Row) -> Iterator[Difference]:
    if label.sha256 and not row.reference and label.sha256 != row.source.sha256:
        message = "is not the file that was measured"
        yield Difference(row.name, "sha256", label.sha256, row.source.sha256, message)
    if label.reference != row.reference:
        effect = "marked as a reference, and so is not" if label.reference else "real data, but is"
        yield Difference(row.name, None, None, None, f"is {effect} ranked")


def _agree(recorded: float | None, computed: float | None, metric: Metric) -> bool:
    if recorded is None or computed is None:
        return recorded is computed
    absolute, relative = FITTED_TOLERANCE if metric.fitted else TOLERANCE
    return abs(recorded - computed) <= absolute + relative * abs(computed)
