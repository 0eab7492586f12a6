"""What a report may say of the folder's ledger. Trouble is reported, never raised."""

from dataclasses import dataclass
from pathlib import Path

from sdgrank.core.errors import SdgrankError, UnfinishedError
from sdgrank.ranking.result import Result

_FILES = (Path("ledger.pin"), Path("ledger.db"))


@dataclass(frozen=True)
class LedgerStatus:
    """`ok`: the ledger is sound, records this very result, and no auditor has failed it."""

    id: str
    sentences: tuple[str, ...]
    ok: bool = False


def ledger_status(result: Result) -> LedgerStatus | None:
    if not any(file.exists() for file in _FILES):
        return None
    # Most folders have no ledger, and then `rank` has no need to load the cryptography.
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
        return LedgerStatus(ledger, (summary, str(error)))
    head = integrity.replay and integrity.replay.state.head()
    ok, sentences = standing(result, integrity)
    return LedgerStatus(head.ledger if head else ledger, tuple(sentences), ok)
