"""`sdgrank.validate`"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import RenderableType

from sdgrank.api.inputs import EvaluationsLike, current_evaluations
from sdgrank.core.canonical import Json
from sdgrank.core.errors import Problem, ProblemsError, SdgrankError
from sdgrank.core.project import SPEC
from sdgrank.core.versions import UpgradeError
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.rank import rank
from sdgrank.report import problems as problem_report
from sdgrank.report.toolkit import terminal
from sdgrank.report.validation import to_terminal
from sdgrank.spec.document import Document
from sdgrank.spec.fault import Fault
from sdgrank.spec.load import check_spec
from sdgrank.spec.model import Spec

if TYPE_CHECKING:
    from sdgrank.metrics.custom.plugins import Plugins


@dataclass(frozen=True, repr=False)
class ValidationResult:
    """`spec` is None for a study, or for a spec with errors. Warnings leave it `valid`."""

    file: Path
    problems: Sequence[Problem]
    spec: Spec | None = None
    evaluations: Evaluations | None = None

    @property
    def valid(self) -> bool:
        return problem_report.is_valid(self.problems)

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Json:
        return problem_report.to_dict(self.problems)

    def to_markdown(self) -> str:
        return problem_report.to_markdown(self.problems)

    def __rich__(self) -> RenderableType:
        return to_terminal(self.file, self.problems, self.spec, self.evaluations)

    def __repr__(self) -> str:
        return terminal.render(self.__rich__())


def validate(
    spec: str | os.PathLike[str] = SPEC,
    evaluations: "EvaluationsLike | None" = None,
    *,
    plugins: "Plugins" = (),
) -> ValidationResult:
    """Every fault of a spec or study file, and of a table as that spec reads it.

    `evaluations` is whatever `sdgrank.rank` takes. `plugins` are the files of the user's own
    metrics, which are run. Faults are returned, not raised.
    """
    if plugins:
        from sdgrank.metrics.custom.plugins import load_plugins

        load_plugins(plugins)
    file = Path(spec)
    problems: list[Problem] = []
    try:
        document = Document.read(file)
        if _is_study(document):
            from sdgrank.study.config.load import check_study

            return ValidationResult(file, check_study(document)[1])
        checked, problems = check_spec(document)
        if checked and any(metric.compute for metric in checked.metrics.values()):
            problems += map(document.problem, _computation_faults(checked))
        if checked and checked.rules:
            from sdgrank.metrics.utility.rules.syntax import syntax_problems

            problems += syntax_problems(checked)
        if not checked or evaluations is None:
            return ValidationResult(file, problems, checked)
        table = rank(checked, current_evaluations(evaluations, checked)).ranked
        return ValidationResult(file, problems, checked, table)
    except ProblemsError as error:
        return ValidationResult(file, [*problems, *error.problems])
    except UpgradeError as error:
        if not error.problem:
            raise
        return ValidationResult(file, [error.problem])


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
