"""`sdgrank.explain`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sdgrank.analysis import explain as analysis
from sdgrank.api.inputs import EvaluationsLike, SpecLike
from sdgrank.api.rank import rank
from sdgrank.api.report import Report, frame
from sdgrank.core.canonical import Json
from sdgrank.core.project import EVALUATIONS, SPEC
from sdgrank.report.analysis import explanation as report
from sdgrank.report.toolkit.blocks import Section

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class ExplanationResult(Report, analysis.Explanation):
    """`purposes[name]` has the generators' `accounts`, and the `duel` of first and second."""

    def sections(self) -> list[Section]:
        return report.sections(self)

    def to_dict(self) -> Json:
        return report.to_document(self)

    def to_frame(self) -> "DataFrame":
        """One row for each purpose, generator and metric."""
        return frame(report.records(self))


def explain(
    spec: SpecLike = SPEC,
    evaluations: EvaluationsLike = EVALUATIONS,
    *,
    purpose: str | None = None,
    generator: str | None = None,
    dataset: str | None = None,
) -> ExplanationResult:
    """Take each score apart, metric by metric. The inputs are those of `rank`."""
    result = rank(spec, evaluations, purpose=purpose, dataset=dataset)
    return ExplanationResult(**vars(analysis.explain(result, generator)))
