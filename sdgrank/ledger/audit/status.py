"""What a report may say of the folder's ledger. Trouble is reported, never raised."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sdgrank.core.errors import SdgrankError, UnfinishedError
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.result import Result
from sdgrank.spec.model import Spec

if TYPE_CHECKING:
    from sdgrank.ledger.audit.record import Signature
    from sdgrank.ledger.audit.releases import Release

_FILES = (Path("ledger.pin"), Path("ledger.db"))


@dataclass(frozen=True)
class LedgerRecord:
    """`ok`: the ledger is sound, records this very result, and no audit or release has failed.

    `errors` and `warnings` are those of the ledger itself: it is not compared with local files.
    `recorded` is the spec and table in force, if all purposes share one table.
    """

    id: str
    sentences: tuple[str, ...]
    ok: bool = False
    length: int = 0
    head: str = ""
    releases: tuple["Release", ...] = ()
    signatures: tuple["Signature", ...] = ()
    errors: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    recorded: tuple[Spec, Evaluations] | None = None


def ledger_record(result: Result | None = None) -> LedgerRecord | None:
    """None if the folder has no ledger."""
    if not any(file.exists() for file in _FILES):
        return None
    # Most folders have no ledger, and then `rank` has no need to load the cryptography.
    from sdgrank.ledger.audit import record
    from sdgrank.ledger.audit.integrity import check_integrity
    from sdgrank.ledger.audit.pins import gather
    from sdgrank.ledger.audit.standing import standing
    from sdgrank.ledger.client.locate import open_pinned

    ledger = "unknown"
    try:
        pins = gather()
        ledger = pins.guide.ledger if pins.guide else ledger
        with open_pinned(None, pins.guide) as store:
            integrity = check_integrity([store], pins)
    except (SdgrankError, OSError) as error:
        trouble = "reached" if isinstance(error, UnfinishedError | OSError) else "read"
        summary = f"The ledger could not be {trouble}, so this result is not confirmed."
        return LedgerRecord(ledger, (summary, str(error)), errors=(str(error),))
    ok, sentences = standing(result, integrity)
    errors, warnings = record.findings(integrity)
    replay = integrity.replay
    if not replay or not (head := replay.state.head()):
        return LedgerRecord(ledger, tuple(sentences), errors=errors)
    return LedgerRecord(
        head.ledger,
        tuple(sentences),
        ok,
        head.length,
        head.hash,
        tuple(record.releases(integrity)),
        record.signatures(replay, integrity.releases),
        errors,
        warnings,
        record.recorded(replay),
    )
