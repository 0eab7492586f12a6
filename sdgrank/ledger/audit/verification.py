"""Whether a file is a recorded release that still stands, from the ledger alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sdgrank.core.files import hash_path, line_end_hint
from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.ledger.audit import record
from sdgrank.ledger.audit.integrity import Integrity, check_integrity
from sdgrank.ledger.audit.pins import Pins
from sdgrank.ledger.audit.releases import Release
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract.state import Head, RoleHolder
from sdgrank.ledger.stores.store import LedgerStore
from sdgrank.ledger.stores.urls import is_url

_OTHER_BYTES = (
    "A change of one byte, as by saving it from a spreadsheet, makes another file. Linked tables "
    "are verified as one folder."
)


@dataclass(frozen=True)
class Verification:
    """`releases` are this file's. `head` and `founder` are None if the ledger does not replay."""

    file: str
    sha256: str
    where: str
    releases: Sequence[Release]
    why_not: str
    cautions: Sequence[str] = ()
    head: Head | None = None
    founder: RoleHolder | None = None

    @property
    def stands(self) -> bool:
        return not self.why_not


def verify_file(file: Path, store: LedgerStore, pins: Pins, purpose: str | None) -> Verification:
    sha256, integrity = hash_path(file), check_integrity([store], pins)
    own = [it for it in record.releases(integrity) if it.sha256 == sha256]
    why_not = _why_not(file, own, integrity, purpose)
    if not (replay := integrity.replay) or not replay.first:
        return Verification(str(file), sha256, store.where, own, why_not)
    cautions = [] if why_not else list(_cautions(integrity, replay))
    head, founder = replay.state.head(), replay.state.member(replay.first.author)
    return Verification(str(file), sha256, store.where, own, why_not, cautions, head, founder)


def _why_not(file: Path, own: Sequence[Release], integrity: Integrity, purpose: str | None) -> str:
    head = integrity.replay and integrity.replay.state.head()
    if integrity.errors or not head:
        return " ".join(["The ledger fails its audit.", *integrity.errors[:1]])
    if not own:
        hint = line_end_hint(file, *(it.sha256 for it in integrity.releases))
        return f"The ledger records no release with its hash. {hint or _OTHER_BYTES}"
    if not (wanted := [it for it in own if purpose in (None, it.purpose)]):
        purposes = listed(map(quoted, dict.fromkeys(it.purpose for it in own)))
        return f"It was released for purpose {purposes}, not for {quoted(purpose)}."
    if not any(it.stands for it in wanted):
        return f"Its release does not stand. {wanted[-1].why_not}"
    if sealed := next((it for it in integrity.warnings if it.code == "moved"), None):
        return f"{sealed.message} Only that one knows whether the release still stands."
    return ""


def _cautions(integrity: Integrity, replay: Replay) -> Iterator[str]:
    audit = replay.last_audit
    if audit and not audit.body["consistent"]:
        auditor = replay.state.member(audit.author)
        yield f"The auditor {auditor} failed the last audit, in statement {audit.position}."
    warnings = [it for it in integrity.warnings if it.is_open_warning]
    yield from (it.text for it in warnings if it.code == "history-abandoned")
    if warnings:
        yield f"`sdgrank audit --ledger` gives {counted(len(warnings), 'warning')} on its history."
    if not is_url(replay.store.where):
        yield (
            f"This copy of the ledger ends at statement {replay.length}, and cannot show a later "
            "withdrawal. Compare the ledger's id with the one that the publisher gives."
        )
