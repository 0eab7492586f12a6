"""`sdgrank.evaluate`"""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from sdgrank.api.arguments import whole_number
from sdgrank.api.inputs import SpecLike, as_spec
from sdgrank.api.report import Report
from sdgrank.core.errors import SdgrankError, UsageError
from sdgrank.core.phrases import listed, quoted
from sdgrank.evaluation import evaluate as engine
from sdgrank.evaluation.check import Confirmation, Recorded
from sdgrank.evaluation.document import to_document
from sdgrank.evaluation.evaluator import prepare
from sdgrank.evaluation.evidence import write_evidence
from sdgrank.evaluation.plan import (
    choose_requests,
    choose_roles,
    name_files,
    spec_warnings,
    with_declared,
    with_leak_tests,
)
from sdgrank.evaluation.plot_data import with_plot_data
from sdgrank.evaluation.preconditions import checked
from sdgrank.evaluation.result import Evaluation
from sdgrank.evaluation.scores import score_table
from sdgrank.metrics.custom.decorator import id_of
from sdgrank.metrics.custom.plugins import Plugins, load_plugins
from sdgrank.metrics.metric import Value
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.references import REFERENCES
from sdgrank.report.evaluation import sections as evaluation_sections
from sdgrank.report.evaluation import text as evaluation_text
from sdgrank.report.toolkit.blocks import Section
from sdgrank.spec.model import Spec, TableNames
from sdgrank.tables.microdata.data import DataSource
from sdgrank.tables.microdata.roles import AS_TOLD, ROW_LABELS, Typing

if TYPE_CHECKING:
    import pandas as pd

MetricLike = str | Callable[..., Any]


@dataclass(frozen=True, repr=False)
class EvaluationResult(Report):
    """Metric values. `result["ctgan"]["pcd"]` has `.number`, `.details` and `.reason`."""

    evaluation: Evaluation
    check: Confirmation | None = None
    """How these values compare with the table that `check=` named."""

    def __getitem__(self, generator: str) -> Mapping[str, Value]:
        return {row.name: row.values for row in self.evaluation.rows}[generator]

    def to_frame(self) -> "pd.DataFrame":
        """The table that `sdgrank.rank` takes. NaN is explained in a column `undefined`."""
        return score_table(self.evaluation).to_frame()

    def to_csv(self) -> str:
        return score_table(self.evaluation).to_csv()

    def save_evidence(self, table: str | os.PathLike[str] = "evaluations.csv") -> Path:
        """Write the aggregates that a dossier draws, beside the table of that name."""
        return write_evidence(self.evaluation, Path(table))

    def to_evaluations(self, spec: Spec) -> Evaluations:
        return score_table(self.evaluation).to_evaluations(spec)

    def to_dict(self) -> dict[str, Any]:
        document: dict[str, Any] = to_document(self.evaluation)
        return document

    def sections(self) -> list[Section]:
        return evaluation_sections.sections(self.evaluation)

    def to_html(self) -> str:
        """One page to hand over, with charts."""
        from sdgrank.report.evaluation.html import render

        return render(self.evaluation)

    def __rich__(self) -> RenderableType:
        return evaluation_text.to_terminal(self.evaluation)


class Observer:
    """Hears of an evaluation while it runs. The command line has its own, which prints."""

    def typed(self, columns: Sequence[Typing]) -> None:
        """The real table's columns have been read."""
        guessed = [
            f"{quoted(it.name)} ({it.why})"
            for it in columns
            if not it.kind.measured and it.why not in (AS_TOLD, ROW_LABELS)
        ]
        if guessed:
            names = listed(guessed, most=len(guessed))
            self.warned(f"Left out of all but the leak tests: {names}. Overrule with `types`.")

    def advanced(self, done: int, total: int) -> None:
        """`done` of `total` steps are finished."""

    def warned(self, message: str) -> None:
        warnings.warn(message, stacklevel=3)

    def failed(self, error: SdgrankError) -> None:
        """A synthetic table could not be read, and the others were measured."""
        warnings.warn(str(error), stacklevel=3)


def evaluate(
    real: DataSource,
    synthetic: "Mapping[str, DataSource] | Iterable[str | os.PathLike[str]] | DataSource",
    holdout: "DataSource | None" = None,
    target: str | None = None,
    metrics: MetricLike | Sequence[MetricLike] | None = None,
    references: bool = True,
    seed: int = 0,
    *,
    spec: SpecLike | None = None,
    plugins: Plugins = (),
    jobs: int | None = None,
    charts: bool | None = None,
    check: str | os.PathLike[str] | None = None,
    exposed: str | os.PathLike[str] | None = None,
    observer: Observer | None = None,
    **columns: Any,
) -> EvaluationResult:
    """Measure synthetic tables against the real one. Tables are paths or DataFrames.

    With no `metrics`, and no `spec` that computes some, it computes all that the inputs allow.
    A synthetic table that cannot be read gets a warning and undefined values, unless it is the
    only one. The caller's tables are never changed.

    `metrics` may hold functions that `sdgrank.metric` decorates, and `plugins` files of them.
    `charts` keeps what `to_html` draws; it is on unless `metrics` are named. `check` names a table
    that was computed before, which gives the metrics and the seed, and is compared with the result.
    `exposed` names a private folder for the numbers of the real rows that each table exposes.
    The other keywords are the keys of a spec's `columns`: `person`, `order`, `weight`,
    `quasi_identifiers`, `sensitive`, `protected`, `ignore`, `missing`, `types` and `formats`.
    """
    spec = None if spec is None else as_spec(spec)
    tables = _named(synthetic)
    observer = observer or Observer()
    seed = whole_number("seed", seed, least=0)
    jobs = None if jobs is None else whole_number("jobs", jobs, least=1)
    own = load_plugins(plugins)
    wanted = choose_requests(_ids(metrics), spec)
    roles = choose_roles(spec, **{**columns, "target": target})
    if spec and not metrics:
        wanted = wanted and with_leak_tests(with_declared(wanted, spec, own), roles)
        for caution in spec_warnings(spec):
            observer.warned(caution)
    recorded = None
    if check is not None:
        recorded = Recorded.read(Path(check), wanted or (), spec.table if spec else TableNames())
        wanted = wanted if metrics else recorded.requests
        seed = seed or recorded.seed
        references &= recorded.has_references

    finishers: list[engine.Finisher] = []
    if exposed is not None:
        from sdgrank.evaluation.exposed import ExposedRows  # It loads Numba.

        finishers.append(ExposedRows(Path(exposed), real, tables))
    evaluator = prepare(real, holdout, roles, seed, spec=spec)
    observer.typed(evaluator.typing)
    evaluator = checked(evaluator, wanted)
    if not (metrics or recorded) if charts is None else charts:
        # The chart of distances takes a search, which is only worth it beside `dcr`.
        searched = wanted is None or any(it.metric.id == "dcr" for it in wanted)
        finishers.append(partial(with_plot_data, with_distances=searched))
    # A spec on the scale cannot be ranked without its anchors.
    references |= evaluator.real_data.on_scale
    evaluation = engine.evaluate(
        evaluator,
        tables,
        wanted,
        references=REFERENCES if references else (),
        intervals=references,
        finishers=finishers,
        jobs=jobs,
        progress=observer.advanced,
    )
    for caution in evaluation.cautions:
        observer.warned(caution)
    errors = sorted(evaluation.errors, key=lambda error: error.exit_status)
    worst = errors.pop() if len(errors) == len(tables) and not recorded else None
    for error in errors:
        observer.failed(error)
    if worst:
        raise worst
    return EvaluationResult(evaluation, recorded.compare(evaluation) if recorded else None)


def _ids(metrics: MetricLike | Sequence[MetricLike] | None) -> list[str]:
    if isinstance(metrics, str):
        metrics = metrics.split(",")
    given = [metrics] if callable(metrics) else metrics or ()
    return [it.strip() if isinstance(it, str) else id_of(it) for it in given]


def _named(synthetic: Any) -> Mapping[str, DataSource]:
    if isinstance(synthetic, str | os.PathLike):
        synthetic = [synthetic]
    if hasattr(synthetic, "columns"):
        return {"synthetic": synthetic}
    if not isinstance(synthetic, Mapping):
        paths = list(synthetic)
        if not all(isinstance(path, str | os.PathLike) for path in paths):
            raise UsageError("Name the synthetic tables: synthetic={'ctgan': table, ...}.")
        synthetic = name_files(map(os.fspath, paths))
    if not synthetic:
        raise UsageError("Give at least one synthetic table.")
    return {str(name): table for name, table in synthetic.items()}
