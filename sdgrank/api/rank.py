"""`sdgrank.rank`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sdgrank.api.inputs import EvaluationsLike, SpecLike, as_spec, current_evaluations
from sdgrank.api.report import Report, frame
from sdgrank.core.canonical import Json
from sdgrank.core.project import EVALUATIONS, SPEC
from sdgrank.ranking import rank as method
from sdgrank.ranking.result import Result
from sdgrank.report.ranking import privacy
from sdgrank.report.ranking import summary as report
from sdgrank.report.toolkit.blocks import Section

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class Ranking(Report, Result):
    """`purposes[name]` has a purpose's `winners`, `ranking` and `excluded`."""

    def sections(self) -> list[Section]:
        return report.sections(self)

    def to_dict(self) -> Json:
        return {**report.to_dict(self.to_canonical()), **privacy.to_dict(self.ranked)}

    def to_markdown(self) -> str:
        return super().to_markdown() + report.hashes_markdown(self)

    def to_csv(self) -> str:
        return report.to_csv(self)

    def to_html(self) -> str:
        """One page to hand over. It says whether the project's ledger, if any, confirms it."""
        from sdgrank.analysis.overview import overview
        from sdgrank.ledger.audit.status import ledger_record
        from sdgrank.report.ranking.html import to_html

        return to_html(overview(self), ledger_record(self))

    def to_frame(self) -> "DataFrame":
        """One row for each purpose and generator. An excluded one has `failed`, and no rank."""
        names = report.columns(self)
        table = frame(([row.get(it) for it in names] for row in report.records(self)), names)
        return table.astype({"rank": "Int64", "score": float})


def rank(
    spec: SpecLike = SPEC,
    evaluations: EvaluationsLike = EVALUATIONS,
    *,
    purpose: str | None = None,
    dataset: str | None = None,
) -> Ranking:
    """Rank the generators for each of the spec's purposes.

    `spec` is a path or a loaded spec. `evaluations` is a path, a DataFrame, a list of those, or
    the result of `evaluate` or a study. They default to spec.yaml and evaluations.csv.
    """
    spec = as_spec(spec)
    purposes = () if purpose is None else (purpose,)
    result = method.rank(spec, current_evaluations(evaluations, spec), purposes, dataset)
    return Ranking(spec, result.evaluations, result.ranked, dataset, result.purposes, result.panel)
