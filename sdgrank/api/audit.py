"""`sdgrank.audit` for a saved result, and the audit behind `Ledger.audit`."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import RenderableType

from sdgrank.api.arguments import Files, Names, PathLike, as_names, as_paths
from sdgrank.api.ledger.results import RecordResult
from sdgrank.api.report import Report, frame
from sdgrank.core.canonical import Json
from sdgrank.core.errors import UsageError
from sdgrank.core.project import EVALUATIONS, SPEC
from sdgrank.ledger.audit import ledger
from sdgrank.ledger.audit.compare import LocalFiles
from sdgrank.ledger.audit.pins import gather
from sdgrank.ledger.audit.result import Audit
from sdgrank.ledger.audit.saved import audit_saved
from sdgrank.ledger.audit.verdict import sign_verdict
from sdgrank.ledger.client.keys import load_key
from sdgrank.ledger.client.locate import open_pinned
from sdgrank.ledger.stores.store import Progress
from sdgrank.report.ledger import audit as report
from sdgrank.report.toolkit.blocks import Section

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class AuditResult(Report, Audit):
    """`consistent` says whether it passed; `errors` and `open_warnings` say why."""

    verdict: RecordResult | Path | None = None
    """Where a signed verdict went: into the ledger, or to a file if the ledger can take none."""

    def __bool__(self) -> bool:
        return self.consistent

    def sections(self) -> list[Section]:
        return report.sections(self)

    def to_dict(self) -> Json:
        return report.to_dict(self)

    def to_frame(self) -> "DataFrame":
        """One row for each finding."""
        return frame(self.to_dict()["findings"], report.FINDING_COLUMNS)

    def __rich__(self) -> RenderableType:
        return report.to_terminal(self)


def audit(
    result: PathLike,
    *,
    spec: PathLike | None = None,
    evaluations: Files = (),
    purposes: Names = (),
    strict: bool = False,
) -> AuditResult:
    """Confirm a result that `rank` saved as JSON, or the signature of a verdict file.

    `spec` and `evaluations` are files, by default spec.yaml and evaluations.csv.
    """
    tables = as_paths(evaluations) or [EVALUATIONS]
    files = LocalFiles(Path(spec or SPEC), tables, as_names(purposes))
    return AuditResult(**vars(audit_saved(Path(result), files, strict=strict)))


def audit_ledger(
    places: Sequence[str | None],
    *,
    spec: PathLike | None,
    tables: Sequence[Path],
    purposes: Sequence[str],
    own_pins: Sequence[Path],
    strict: bool,
    key: PathLike | None,
    accept: Sequence[str],
    progress: Progress,
) -> AuditResult:
    if accept and not key:
        raise UsageError("Only an auditor accepts a warning. Give --key too.")
    # An auditor may hold nothing but an export.
    files = LocalFiles(
        Path(spec) if spec else SPEC if SPEC.exists() else None,
        tables or ([EVALUATIONS] if EVALUATIONS.exists() else []),
        purposes,
    )
    auditor = load_key(key) if key else None
    pins = gather(own_pins)
    with ExitStack() as stack:
        stores = [
            stack.enter_context(open_pinned(place, pins.guide, progress))
            for place in dict.fromkeys(places)
        ]
        found = ledger.audit_ledger(stores, pins, files, strict=strict)
        if not auditor:
            return AuditResult(**vars(found))
        found, signed = sign_verdict(found, stores, pins.guide, auditor, purposes, accept)
    verdict = signed if isinstance(signed, Path) else RecordResult(signed)
    return AuditResult(**vars(found), verdict=verdict)
