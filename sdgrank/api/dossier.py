"""`sdgrank.dossier`."""

import os
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from sdgrank.api.arguments import PathLike
from sdgrank.api.inputs import EvaluationsLike, SpecLike, as_evaluations, as_spec
from sdgrank.api.report import Report, frame
from sdgrank.core.canonical import Json
from sdgrank.core.errors import UsageError
from sdgrank.core.outputs import check_destination, write_output
from sdgrank.core.project import EVALUATIONS, SPEC
from sdgrank.evaluation.evidence import read_evidence
from sdgrank.evaluation.result import Evaluation
from sdgrank.ledger.audit.status import ledger_record
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.rank import rank
from sdgrank.release import reconcile
from sdgrank.release.case import Case, make_case
from sdgrank.release.notes import NOTES, Notes, read_notes
from sdgrank.release.project import Project
from sdgrank.report.dossier import document
from sdgrank.report.toolkit.blocks import Section
from sdgrank.spec.model import Spec
from sdgrank.study.results.provenance import read_provenance

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class Dossier(Report, Case):
    """`subjects` names the generators that it is about, and `uses` says what each is fit for."""

    def sections(self) -> list[Section]:
        return document.sections(self)

    def to_dict(self) -> Json:
        return document.to_dict(self)

    def to_html(self) -> str:
        return document.to_html(self)

    def to_frame(self) -> "DataFrame":
        """One row for each purpose and subject."""
        return frame(self.to_dict()["uses"])

    def save(self, file: PathLike = "dossier.html") -> Path:
        """Write Markdown if the name ends in `.md`, and otherwise HTML."""
        file = Path(file)
        check_destination(file)
        write_output(file, self.to_markdown() if file.suffix.lower() == ".md" else self.to_html())
        return file


def dossier(
    spec: SpecLike | None = None,
    evaluations: "EvaluationsLike | None" = None,
    *,
    purpose: str | None = None,
    generator: str | None = None,
    notes: PathLike | None = None,
) -> Dossier:
    """The one document for a privacy board, from whatever the working folder holds.

    `spec` and `evaluations` are those of `rank`, and `notes` is a file like dossier.yaml. Each
    defaults to the usual file, if it is there. The dossier is about `generator`, or else those
    that were released, or else the winners.
    """
    project = _read(spec, evaluations, purpose, Path(notes) if notes else None)
    return Dossier(**vars(make_case(project, generator, date.today())))


def _read(
    given_spec: SpecLike | None,
    given: "EvaluationsLike | None",
    purpose: str | None,
    notes_file: Path | None,
) -> Project:
    spec, table = _spec_and_table(given_spec, given)
    file = _table_file(given)
    evidence = _evidence(given, file)
    study = read_provenance(file) if file else None
    discrepancies: list[str] = []
    if table and evidence:
        table, evidence, discrepancies = reconcile.with_evidence(spec, table, evidence)
    if table and study and file and file.exists():
        study, changes = reconcile.with_study(file, table, study)
        discrepancies += changes
    purposes = [spec.purpose(purpose).name] if spec and purpose is not None else []
    result = rank(spec, table, purposes) if spec and table else None
    ledger = ledger_record(result)
    if not (spec or table or evidence or ledger):
        raise UsageError(
            f"This folder has no {SPEC}, no {EVALUATIONS} and no ledger, so there is nothing to "
            "put in a dossier. `sdgrank init` starts a project."
        )
    notes = Notes()
    if notes_file or NOTES.exists():
        notes = read_notes(notes_file or NOTES, table.generators if table else ())
    releases = [it for it in (ledger.releases if ledger else ()) if purpose in (None, it.purpose)]
    return Project(notes, spec, table, result, evidence, study, ledger, releases, discrepancies)


def _spec_and_table(
    given_spec: SpecLike | None, given: "EvaluationsLike | None"
) -> tuple[Spec | None, Evaluations | None]:
    """What the folder lacks may be in its ledger."""
    spec = as_spec(given_spec or SPEC) if given_spec or SPEC.exists() else None
    source = EVALUATIONS if given is None and EVALUATIONS.exists() else given
    ledger = ledger_record() if spec is None or source is None else None
    recorded_spec, recorded_table = (ledger and ledger.recorded) or (None, None)
    spec = spec or recorded_spec
    if source is not None:
        # With no spec no metric is read, but the leak verdicts and the hashes are.
        return spec, as_evaluations(source, spec or Spec({}, {}))
    is_recorded = spec and recorded_spec and spec.hash == recorded_spec.hash
    return spec, recorded_table if is_recorded else None


def _table_file(given: "EvaluationsLike | None") -> Path | None:
    """The one file beside which the evidence and a study's record would lie."""
    only = given[0] if isinstance(given, list | tuple) and len(given) == 1 else given
    if isinstance(only, str | os.PathLike):
        return Path(only) if str(only) != "-" else None
    if isinstance(written := getattr(only, "table", None), Path):  # The result of a study.
        return written
    return EVALUATIONS if given is None else None


def _evidence(given: object, file: Path | None) -> Evaluation | None:
    computed = getattr(given, "evaluation", None)
    if isinstance(computed, Evaluation):
        return computed
    return read_evidence(file) if file else None
