"""Confirming a table of metrics by computing it again from the data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.files import line_end_hint
from sdgrank.core.phrases import listed, quoted
from sdgrank.evaluation import versions
from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.evaluation.scores import REMARKS
from sdgrank.metrics.metric import Metric, Request, Value
from sdgrank.metrics.registry import METRICS
from sdgrank.metrics.requests import requests
from sdgrank.ranking.evaluations import Evaluations, Interval, Label
from sdgrank.ranking.leak_verdict import ALLOWANCES, Finding, LeakVerdict
from sdgrank.ranking.references import COPY, INDEPENDENT, REFERENCES
from sdgrank.spec import model
from sdgrank.tables.scores.read import read_evaluations
from sdgrank.tables.scores.remarks import first_remark
from sdgrank.tables.scores.sheet import folded

TOLERANCE = (1e-6, 1e-6)
"""Absolute and relative: only the rounding of floats can differ between machines."""
FITTED_TOLERANCE = (1e-4, 5e-3)
"""Another processor or library release may fit a model a little differently."""

_SEED = "seed"
_LABELS = (*Label._fields, _SEED, *REMARKS, "")


@dataclass(frozen=True)
class Difference:
    generator: str
    column: str | None
    recorded: float | str | None
    computed: float | str | None
    message: str


@dataclass(frozen=True)
class Confirmation:
    file: str
    agreed: int
    """How many numbers were computed again and found within tolerance."""
    differences: tuple[Difference, ...]
    unchecked: tuple[str, ...]
    """The table's columns that were not computed."""
    cause: str = ""
    """Why the same data may give other values now than when the table was made."""

    @property
    def confirmed(self) -> bool:
        return self.agreed > 0 and not self.differences


@dataclass(frozen=True)
class Recorded:
    """A table of evaluations, and how to compute each of its metrics that can be."""

    table: Evaluations
    requests: tuple[Request, ...]
    versions: Mapping[str, str]

    @classmethod
    def read(cls, path: Path, wanted: Sequence[Request], names: model.TableNames) -> "Recorded":
        known = {each.name.casefold(): each for each in (*requests(METRICS), *wanted)}.values()
        computable = [each for each in known if each.metric.is_computed]
        # Only the names matter for reading.
        columns = [_SEED, *(each.name for each in computable)]
        metrics = {name: model.MetricSpec(name, "", model.Better.HIGHER, name) for name in columns}
        table = read_evaluations([path], model.Spec(metrics, {}, table=names, version=2))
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
        return cls(table, found, versions.parse_made_by(first_remark(path, versions.COLUMN)))

    @property
    def seed(self) -> int:
        seed = self.table.values.get(_SEED, [0])[0] or 0
        if seed < 0 or seed != int(seed):
            raise InputError(f"{self.table.origin.file}: the seed {seed} is not a whole number.")
        return int(seed)

    @property
    def has_references(self) -> bool:
        return bool(set(REFERENCES) & set(self.table.rows))

    def compare(self, evaluation: Evaluation) -> Confirmation:
        table, rows = self.table, {row.name: row for row in evaluation.rows}
        differences = [
            Difference(name, None, None, None, "is in the table, but no file was given for it")
            for name in table.rows
            if name not in rows and (name not in REFERENCES or COPY in rows)
        ] + [
            Difference(row.name, None, None, None, "is not in the table")
            for row in evaluation.rows
            if row.name not in table.rows and not row.reference
        ]
        for each in (each for each in evaluation.requests if each.name not in table.values):
            raise InputError(f"{table.origin.file} has no column {quoted(each.name)} to check.")
        agreed = 0
        moved: list[Difference] = []
        for index, label in enumerate(table.labels):
            if (row := rows.get(label.generator)) is None:
                continue
            differences += _label_differences(label, row)
            moved += self._verdict_differences(label, row, evaluation)
            for each in evaluation.requests:
                found = list(self._value_differences(index, each, row.values[each.name]))
                agreed += not found and row.values[each.name].number is not None
                moved += found
        checked = {
            folded(each.name + end) for each in evaluation.requests for end in ("", "_low", "_high")
        }.union(map(folded, _LABELS))
        unchecked = tuple(it for it in table.origin.metric_names if folded(it) not in checked)
        cause = self._cause(evaluation, moved) if moved and not differences else ""
        return Confirmation(table.origin.file, agreed, (*differences, *moved), unchecked, cause)

    def _value_differences(self, index: int, each: Request, value: Value) -> Iterator[Difference]:
        """An interval counts too, since a requirement to beat a reference row rests on it."""
        name = self.table.labels[index].generator
        cells = {each.name: (self.table.values[each.name][index], value.number)}
        intervals = self.table.intervals.get(each.name)
        # The first release gave no intervals, and nor does --no-references.
        if self.table.intervals or (self.has_references and not self._is_older):
            recorded = (intervals and intervals[index]) or (None, None)
            ends = zip(Interval._fields, recorded, value.interval or (None, None), strict=True)
            cells |= {f"{each.name}_{end}": (old, new) for end, old, new in ends}
        for column, (cell, computed) in cells.items():
            number = None if cell is None else float(cell)
            if not _agree(number, computed, each.metric):
                yield Difference(name, column, number, computed, value.reason or "differs")
                return

    def _verdict_differences(
        self, label: Label, row: Row, evaluation: Evaluation
    ) -> Iterator[Difference]:
        recorded, computed = self.table.leaks.get(label.key), row.leak
        if _leak_tests(self.requests) - _leak_tests(evaluation.requests):
            # With --metrics, some of the tests can only show a leak that the verdict denies.
            differs = _is_found(computed) and not _is_found(recorded)
        else:
            differs = _findings(recorded) != _findings(computed)
        if differs:
            message = f"has another leak verdict: {computed or 'no leak test is in the table.'}"
            stated, found = (str(it) if it else None for it in (recorded, computed))
            yield Difference(row.name, "leak", stated, found, message)

    @property
    def _is_older(self) -> bool:
        """Removing the versions from a newer table does not make it one."""
        table = self.table
        is_newer = table.intervals or table.leaks or INDEPENDENT in table.rows
        return self.versions.get("sdgrank") == versions.FIRST_RELEASE and not is_newer

    def _cause(self, evaluation: Evaluation, moved: Sequence[Difference]) -> str:
        reread = [it.name for it in evaluation.typing if it.read_differently or it.is_person]
        reread += [name for row in evaluation.rows for name in row.bad_cells]
        if self._is_older and reread:
            return (
                f"The table was made by sdgrank {versions.FIRST_RELEASE}, which read "
                f"{listed(map(quoted, dict.fromkeys(reread)))} in a way that has since been "
                "fixed. That moves values, so a difference need not mean tampering. sdgrank "
                f"{versions.FIRST_RELEASE} can confirm the table; for the right values, run "
                "`evaluate` again."
            )
        changed = [
            f"{name} {old}"
            for name, old in self.versions.items()
            if old != evaluation.versions.get(name, old)
        ]
        exact = {it.name for it in evaluation.requests if not it.metric.fitted}
        if changed and len(self.versions) > 1 and exact.isdisjoint(it.column for it in moved):
            return (
                f"The table was made with {listed(changed)}, and other versions can fit a model "
                "differently. Check it with those versions."
            )
        return ""


def _label_differences(label: Label, row: Row) -> Iterator[Difference]:
    if label.sha256 and not row.reference and label.sha256 != row.source.sha256:
        hint = line_end_hint(Path(row.source.origin), label.sha256)
        message = f"is not the file that was measured{hint and '. ' + hint}"
        yield Difference(row.name, "sha256", label.sha256, row.source.sha256, message)
    if label.reference != row.reference:
        effect = "marked as a reference, and so is not" if label.reference else "real data, but is"
        yield Difference(row.name, None, None, None, f"is {effect} ranked")


def _leak_tests(wanted: Iterable[Request]) -> set[str]:
    return {it.metric.id for it in wanted} & set(ALLOWANCES)


def _is_found(verdict: LeakVerdict | None) -> bool:
    return verdict is not None and verdict.finding is Finding.FOUND


def _findings(verdict: LeakVerdict | None) -> LeakVerdict | None:
    """Without the words, which another release may put differently."""
    return verdict and replace(verdict, detail="")


def _agree(recorded: float | None, computed: float | None, metric: Metric) -> bool:
    if recorded is None or computed is None:
        return recorded is computed
    absolute, relative = FITTED_TOLERANCE if metric.fitted else TOLERANCE
    return abs(recorded - computed) <= absolute + relative * abs(computed)
