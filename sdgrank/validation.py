"""Everything that is wrong with a spec or study file, and with a table as that spec reads it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sdgrank.core.errors import Problem, ProblemsError, SdgrankError
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.rank import rank
from sdgrank.spec.document import Document
from sdgrank.spec.fault import Fault
from sdgrank.spec.load import check_spec
from sdgrank.spec.model import Spec
from sdgrank.tables.scores.read import read_evaluations


@dataclass(frozen=True)
class Validation:
    """`spec` is None for a study, or for a spec with errors."""

    file: Path
    problems: Sequence[Problem]
    spec: Spec | None = None
    evaluations: Evaluations | None = None


def validate(file: Path, tables: Sequence[Path] = ()) -> Validation:
    problems: list[Problem] = []
    try:
        document = Document.read(file)
        if _is_study(document):
            from sdgrank.study.config.load import check_study

            return Validation(file, check_study(document)[1])
        spec, problems = check_spec(document)
        if spec and any(metric.compute for metric in spec.metrics.values()):
            problems += map(document.problem, _computation_faults(spec))
        if not (spec and tables):
            return Validation(file, problems, spec)
        return Validation(file, problems, spec, rank(spec, read_evaluations(tables, spec)).ranked)
    except ProblemsError as error:
        return Validation(file, [*problems, *error.problems])


def _computation_faults(spec: Spec) -> Iterator[Fault]:
    """Not among the spec's own rules, since a ledger must not depend on the list of built-ins."""
    from sdgrank.metrics.requests import request

    for metric in (metric for metric in spec.metrics.values() if metric.compute):
        path = ("metrics", metric.name)
        try:
            builtin = request(metric.column, metric.compute, metric.options).metric
        except SdgrankError as error:
            yield Fault((*path, "compute"), "unknown-metric", str(error))
            continue
        if metric.better != builtin.better:
            message = (
                f"{builtin.id} is better {builtin.direction}, but the spec says `better: "
                f"{metric.better}`. Correct it, unless the purposes mean to differ."
            )
            yield Fault((*path, "better"), "direction", message, "warning")


def _is_study(document: Document) -> bool:
    data = document.data
    if not isinstance(data, dict) or "purposes" in data:
        return False
    return "protocol" in data or any(
        isinstance(data.get(key), dict) for key in ("datasets", "generators")
    )
