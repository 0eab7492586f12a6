"""An auditor's signed verdict: in the ledger, or in a file where the ledger can take none."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sdgrank.core.canonical import Json, hash_bytes
from sdgrank.core.errors import UsageError
from sdgrank.core.files import write_new
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.ledger.audit.result import Audit, AuditFinding
from sdgrank.ledger.client.pin import Pin, brief
from sdgrank.ledger.client.writer import Receipt, Writer
from sdgrank.ledger.contract import roles, schema, signed
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.contract.state import RoleHolder
from sdgrank.ledger.stores.sqlite import SqliteStore
from sdgrank.ledger.stores.store import LedgerStore
from sdgrank.ledger.stores.urls import is_url

FORMAT = "sdgrank-verdict/1"
_MOST_FINDINGS = 200
_BODY = {"where": schema.TEXT, "ledger": schema.TEXT, "head": schema.TEXT, **schema.VERDICT}


def sign_verdict(
    audit: Audit,
    stores: Sequence[LedgerStore],
    pin: Pin | None,
    key: Key,
    purposes: Sequence[str],
    accept: Sequence[str],
) -> tuple[Audit, Receipt | Path]:
    """The audit with the named warnings accepted, and where its verdict went."""
    member = next(
        (it for it in audit.members if it.key == key.public), RoleHolder(key.public, key.name)
    )
    accepted = _named_warnings(audit, accept)
    audit = _accepting(audit, accepted, str(member))
    verdict, head = _verdict(audit, purposes, accepted), audit.head
    store = next(it for it in stores if it.where == audit.subject)
    if head and audit.is_intact:
        if is_url(store.where) or (isinstance(store, SqliteStore) and not head.moved):
            audited = Pin(store.where, head.ledger, head.length, head.hash, "this audit")
            body = {"through": head.changed, **verdict}
            return audit, Writer(store, key, audited).record("audit", body)
        # Where the ledger is not sound, its roles say nothing, and whoever finds that may sign.
        roles.require(member, "auditor")
    return audit, _write_file(audit, verdict, pin, key)


def read_verdict(data: bytes) -> Json:
    """A verdict file whose signature holds. Raises RefusalError."""
    document, _ = signed.open_signed(data.rstrip(), [FORMAT], schema.SIGNED)
    schema.check(document["body"], _BODY)
    return document


def _named_warnings(audit: Audit, names: Sequence[str]) -> list[str]:
    """The ids of the warnings that are named by their id or by their code."""
    warnings = [it for it in audit.findings if it.severity == "warning"]
    known = dict.fromkeys(name for it in warnings for name in (it.id, it.code))
    for name in (name for name in names if name not in known):
        raise UsageError(f"There is no warning {quoted(name)} to accept. {suggestion(name, known)}")
    return sorted({it.id for it in warnings if it.id in names or it.code in names})


def _accepting(audit: Audit, ids: Sequence[str], auditor: str) -> Audit:
    def accepted(it: AuditFinding) -> AuditFinding:
        return replace(it, accepted=auditor) if it.is_open_warning and it.id in ids else it

    checks = [replace(it, findings=list(map(accepted, it.findings))) for it in audit.checks]
    return replace(audit, checks=checks)


def _verdict(audit: Audit, purposes: Sequence[str], accepted: list[str]) -> Json:
    gravest_first = sorted(audit.findings, key=lambda it: it.severity)
    return {
        "consistent": audit.consistent,
        "purposes": sorted(set(purposes)),
        "findings": [
            {"severity": it.severity, "code": it.code, "message": _cut(it.text)}
            for it in gravest_first[:_MOST_FINDINGS]
        ],
        "accepted": accepted,
    }


def _write_file(audit: Audit, verdict: Json, pin: Pin | None, key: Key) -> Path:
    """The name comes from the contents, so no verdict ever takes the place of another."""
    body = {
        "where": audit.subject,
        "ledger": pin.ledger if pin else audit.head.ledger if audit.head else "",
        "head": audit.head.hash if audit.head else "",
        **verdict,
    }
    raw = signed.sign({"format": FORMAT, "body": body}, key, signed.now())
    file = Path(f"verdict-{brief(hash_bytes(raw))[:8]}.json")
    if not file.exists():
        write_new(file, raw.decode() + "\n")
    return file


def _cut(text: str) -> str:
    return text if len(text) <= schema.MAX_TEXT else f"{text[: schema.MAX_TEXT - 1]}…"
