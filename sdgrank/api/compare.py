"""`sdgrank.compare`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sdgrank.analysis.compare import comparison as analysis
from sdgrank.api.inputs import EvaluationsLike, SpecLike
from sdgrank.api.rank import rank
from sdgrank.api.report import Report, frame
from sdgrank.core.canonical import Json
from sdgrank.report.analysis import comparison as report
from sdgrank.report.toolkit.blocks import Section
from sdgrank.tables.scores.given_ranking import read_truth
from sdgrank.tables.scores.grid import ScoresSource

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class ComparisonResult(Report, analysis.RankingComparison):
    """`between_purposes["A", "B"]` has `tau` and `rho`."""

    def sections(self) -> list[Section]:
        return report.sections(self)

    def to_dict(self) -> Json:
        return report.to_document(self)

    def to_frame(self) -> "DataFrame":
        """One row for each two rankings compared. `undefined` says why a value is missing."""
        types = {"tau": "Float64", "rho": "Float64", "generators": "Int64"}
        return frame(report.records(self), report.COLUMNS).astype(types)


def compare(
    spec: SpecLike,
    evaluations: EvaluationsLike,
    *,
    truth: "ScoresSource | None" = None,
    purpose: str | None = None,
    dataset: str | None = None,
) -> ComparisonResult:
    """Measure what agrees with each ranking. `truth` is a path or DataFrame of given places."""
    result = rank(spec, evaluations, purpose=purpose, dataset=dataset)
    given = None if truth is None else read_truth(truth, result)
    return ComparisonResult(**vars(analysis.compare(result, given)))
