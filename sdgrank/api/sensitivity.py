"""`sdgrank.sensitivity`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sdgrank.analysis.sensitivity import robustness as analysis
from sdgrank.api.inputs import EvaluationsLike, SpecLike
from sdgrank.api.rank import rank
from sdgrank.api.report import Report, frame
from sdgrank.core.canonical import Json
from sdgrank.core.project import EVALUATIONS, SPEC
from sdgrank.report.analysis import sensitivity as report
from sdgrank.report.toolkit.blocks import Section

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class SensitivityResult(Report, analysis.Sensitivity):
    """`purposes[name]` has `win_share`, `place_share`, `flips`, `reversals` and more."""

    def sections(self) -> list[Section]:
        return report.sections(self)

    def to_dict(self) -> Json:
        return report.to_document(self)

    def to_frame(self) -> "DataFrame":
        """One row for each purpose and generator."""
        return frame(report.records(self))


def sensitivity(
    spec: SpecLike = SPEC,
    evaluations: EvaluationsLike = EVALUATIONS,
    *,
    purpose: str | None = None,
    dataset: str | None = None,
    samples: int = analysis.SAMPLES,
    seed: int = 0,
) -> SensitivityResult:
    """Find how robust each ranking is. The inputs are those of `rank`."""
    result = rank(spec, evaluations, purpose=purpose, dataset=dataset)
    return SensitivityResult(**vars(analysis.sensitivity(result, samples, seed)))
