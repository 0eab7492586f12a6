"""`sdgrank.run_study`"""

import os
import warnings
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from sdgrank.api.arguments import whole_number
from sdgrank.api.report import Report
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.leak_verdict import LeakVerdict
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

    options: Options
    summary: Summary
    reused: int
    scores: ScoreTable
    released: list[Path]
    """For each data set, the evaluated file of the generator that `release` named."""

    @property
    def table(self) -> Path:
        return self.options.table

    @property
    def leaks(self) -> Mapping[str, LeakVerdict]:
        """By generator, the verdict of its worst run."""
        return self.summary.leaks

    def to_evaluations(self, spec: Spec) -> Evaluations:
        return self.scores.to_evaluations(spec)

    def to_frame(self) -> "pd.DataFrame":
        """One row a run. NaN is explained in the column `undefined`."""
        return self.scores.to_frame()

    def to_dict(self) -> dict[str, Any]:
        """What `sdgrank study --format json` prints."""
        return formats.to_document(self.summary, self.options, self.reused, self.released)

    def sections(self) -> list[Section]:
        return list(study_text.sections(self.summary))

    def __rich__(self) -> RenderableType:
        return study_text.results(self.summary)


def run_study(
    study: str | os.PathLike[str] = "study.yaml",
    *,
    out: str | os.PathLike[str] = ".",
    jobs: int | None = None,
    cluster: str | None = None,
    allow_plaintext: bool = False,
    keep: str | os.PathLike[str] | None = None,
    keep_only: Collection[str] = (),
    fresh: bool = False,
    force: bool = False,
    release: str | None = None,
) -> StudyResult:
    """Run a study file, or resume it, and write `evaluations.csv` in `out`.

    The keywords are the options of `sdgrank study`. A run that fails gets a warning and no values.
    """
    jobs = None if jobs is None else whole_number("jobs", jobs, least=1)
    kept = None if keep is None else Path(keep)
    names = [keep_only] if isinstance(keep_only, str) else keep_only
    options = Options(Path(out), jobs, cluster, allow_plaintext, kept, names, fresh, force, release)
    with open_session(Path(study), options, warnings.warn) as session:
        for caution in (*session.cautions, *formats.guesses(session.plan)):
            warnings.warn(caution, stacklevel=2)
        session.drop_stale_results()
        agenda = session.agenda()
        summary = session.run(agenda, lambda eta: nullcontext(lambda finished: None))
        scores = session.score_table(summary)
        # The rows are read from the store, which is about to close.
        scores = replace(scores, rows=list(scores.rows))
        released = session.released()
    for failure in summary.failures:
        sentences = formats.failure_sentence(failure), *formats.failure_advice(failure, options)
        warnings.warn(" ".join(sentences), stacklevel=2)
    for caution in formats.cautions(summary):
        warnings.warn(caution, stacklevel=2)
    return StudyResult(options, summary, agenda.reused, scores, released)
