"""`sdgrank.evaluate`"""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from sdgrank.api.arguments import whole_number
from sdgrank.api.inputs import SpecLike, as_spec
from sdgrank.api.report import Report
from sdgrank.core.errors import UsageError
from sdgrank.evaluation.evaluator import prepare
from sdgrank.evaluation.plan import choose_requests, choose_roles, name_files, spec_warnings
from sdgrank.evaluation.result import Evaluation
from sdgrank.evaluation.run import run
from sdgrank.metrics.metric import Value
from sdgrank.report.evaluation import formats
from sdgrank.report.evaluation import sections as evaluation_sections
from sdgrank.report.evaluation import text as evaluation_text
from sdgrank.report.toolkit.blocks import Section
from sdgrank.tables.microdata.data import DataSource

if TYPE_CHECKING:
    import pandas as pd

Names = str | Sequence[str]


@dataclass(frozen=True, repr=False)
class EvaluationResult(Report):
    """Metric values. `result["ctgan"]["pcd"]` has `.number`, `.details` and `.reason`."""

    evaluation: Evaluation

    def __getitem__(self, generator: str) -> Mapping[str, Value]:
        return {row.name: row.values for row in self.evaluation.rows}[generator]

    def to_frame(self) -> "pd.DataFrame":
        """The table that `sdgrank.rank` takes. NaN is explained in a column `undefined`."""
        import pandas as pd

        frame = pd.DataFrame(formats.to_columns(self.evaluation))
        return frame.astype({request.name: float for request in self.evaluation.requests})

    def to_dict(self) -> dict[str, Any]:
        return formats.to_document(self.evaluation)

    def sections(self) -> list[Section]:
        return evaluation_sections.sections(self.evaluation)

    def __rich__(self) -> RenderableType:
        return evaluation_text.to_terminal(self.evaluation)


def evaluate(
    real: DataSource,
    synthetic: "Mapping[str, DataSource] | Iterable[str | os.PathLike[str]] | DataSource",
    holdout: "DataSource | None" = None,
    target: str | None = None,
    metrics: Names | None = None,
    references: bool = True,
    seed: int = 0,
    *,
    spec: SpecLike | None = None,
    quasi_identifiers: Names = (),
    sensitive: Names = (),
    protected: Names = (),
    ignore: Names = (),
    types: Mapping[str, str] | None = None,
    jobs: int | None = None,
) -> EvaluationResult:
    """Measure synthetic tables against the real one. Tables are paths or DataFrames.

    With no `metrics`, and no `spec` that computes some, it computes all that the inputs allow.
    A synthetic table that cannot be read gets a warning and undefined values, unless it is the
    only one. The caller's tables are never changed.
    """
    spec = None if spec is None else as_spec(spec)
    tables = _named(synthetic)
    seed = whole_number("seed", seed, least=0)
    jobs = None if jobs is None else whole_number("jobs", jobs, least=1)
    ids = metrics.split(",") if isinstance(metrics, str) else metrics or ()
    wanted = choose_requests([name.strip() for name in ids], spec)
    roles = choose_roles(
        spec,
        target=None if target is None else str(target),
        quasi_identifiers=_names(quasi_identifiers),
        sensitive=_names(sensitive),
        protected=_names(protected),
        ignore=_names(ignore),
        types={str(name): kind for name, kind in (types or {}).items()},
    )
    evaluator = prepare(real, holdout, roles, seed)
    evaluation = run(evaluator, tables, wanted, with_references=references, jobs=jobs)
    errors = evaluation.errors
    if len(errors) == len(tables):
        raise errors[0]
    cautions = [*(spec_warnings(spec) if spec and not metrics else ()), *evaluation.cautions]
    for message in [*cautions, *map(str, errors)]:
        warnings.warn(message, stacklevel=2)
    return EvaluationResult(evaluation)


def _names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))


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
