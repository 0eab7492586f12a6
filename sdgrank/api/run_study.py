"""`sdgrank.run_study`"""

import os
import warnings
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from sdgrank.api.arguments import whole_number
from sdgrank.api.report import Report
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.report.study import formats
from sdgrank.report.study import text as study_text
from sdgrank.report.toolkit.blocks import Section
from sdgrank.spec.model import Spec
from sdgrank.study.options import Options
from sdgrank.study.results.summary import Summary
from sdgrank.study.session import open_session
from sdgrank.tables.scores.write import ScoreTable

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class StudyResult(Report):
    """A finished study, which `sdgrank.rank` takes. `table` is the path of evaluations.csv."""

    table: Path
    summary: Summary
    reused: int
    scores: ScoreTable

    def to_evaluations(self, spec: Spec) -> Evaluations:
        return self.scores.to_evaluations(spec)

    def to_frame(self) -> "pd.DataFrame":
        """One row a run. NaN is explained in the column `undefined`."""
        return self.scores.to_frame()

    def to_dict(self) -> dict[str, Any]:
        """What `sdgrank study --format json` prints."""
        return formats.to_document(self.summary, self.table, self.reused)

    def sections(self) -> list[Section]:
        return list(study_text.sections(self.summary))

    def __rich__(self) -> RenderableType:
        return study_text.results(self.summary)


def run_study(
    study: str | os.PathLike[str] = "study.yaml",
    *,
    out: str | os.PathLike[str] = ".",
    jobs: int = 1,
    cluster: str | None = None,
    allow_plaintext: bool = False,
    keep: str | os.PathLike[str] | None = None,
    keep_only: Collection[str] = (),
    fresh: bool = False,
    force: bool = False,
) -> StudyResult:
    """Run a study file, or resume it, and write `evaluations.csv` in `out`.

    The keywords are the options of `sdgrank study`. A run that fails gets a warning and no values.
    """
    jobs = whole_number("jobs", jobs, least=1)
    kept = None if keep is None else Path(keep)
    names = [keep_only] if isinstance(keep_only, str) else keep_only
    options = Options(Path(out), jobs, cluster, allow_plaintext, kept, names, fresh, force)
    with open_session(Path(study), options) as session:
        for caution in session.cautions:
            warnings.warn(caution, stacklevel=2)
        summary = session.run(lambda eta: nullcontext(lambda finished: None), warnings.warn)
        scores = session.score_table()
        # The rows are read from the store, which is about to close.
        scores = replace(scores, rows=list(scores.rows))
    for caution in (*formats.failures(summary), *formats.cautions(summary)):
        warnings.warn(caution, stacklevel=2)
    return StudyResult(options.table, summary, session.reused, scores)
