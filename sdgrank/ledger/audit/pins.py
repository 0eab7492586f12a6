"""Every pin that an audit can find: the folder's, its earlier versions in git, the auditor's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from sdgrank.core.phrases import counted, listed
from sdgrank.ledger.audit.result import AuditFinding, Check, error_of
from sdgrank.ledger.client import pin
from sdgrank.ledger.client.committed import Committed, committed_pins
from sdgrank.ledger.client.dropped import ways_back
from sdgrank.ledger.client.pin import Pin
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract.refusal import BrokenLedgerError
from sdgrank.ledger.stores.urls import is_url

_MOST_FAULTS = 5


@dataclass
class Pins:
    present: list[Pin] = field(default_factory=list)
    past: Committed = field(default_factory=Committed)
    findings: list[AuditFinding] = field(default_factory=list)

    @property
    def all(self) -> list[Pin]:
        return [*self.present, *self.past.own]

    @property
    def guide(self) -> Pin | None:
        """The pin that says where the ledger is."""
        return next(iter(self.all), None)


def gather(own_copies: Sequence[Path] = ()) -> Pins:
    pins = Pins()
    for file in dict.fromkeys([*([pin.FILE] if pin.FILE.exists() else []), *own_copies]):
        try:
            pins.present.append(pin.read_pin(file))
        except BrokenLedgerError as fault:
            pins.findings.append(error_of(fault))
    pins.past = committed_pins(pins.guide.ledger if pins.guide else None)
    message = f"Earlier versions of {pin.FILE} could not all be read from git."
    for why in pins.past.unread:
        pins.findings.append(AuditFinding("warning", "unread-history", message, aside=why))
    return pins


def check_pins(pins: Pins, replay: Replay) -> Check:
    # The ledger's own admin cannot excuse it from a pin that somebody else holds.
    past = [it for it in pins.past.own if not replay.is_abandoned(it)]
    binding = list(dict.fromkeys([*pins.present, *past]))
    faults = list(islice(_faults(binding, replay), _MOST_FAULTS))
    findings = [*faults, *islice(_orphans(pins, replay), _MOST_FAULTS), *pins.findings]
    if not binding:
        message = (
            "There is no pin, so this audit cannot rule out that the ledger's end was cut off, "
            "that it was rolled back or forked, or that it is another ledger altogether."
        )
        return Check("Pins", "", [*findings, AuditFinding("warning", "no-pin", message)])
    sources = [it.source for it in pins.present]
    if past:
        sources.append(f"{counted(len(past), 'version')} of {pin.FILE} in git")
    if sources == [str(pin.FILE)] and not is_url(replay.store.where):
        summary = (
            f"The ledger extends {pin.FILE}, but whoever can replace one can replace both. Commit "
            "the pin to git, or give a copy from elsewhere with --pin"
        )
        return Check("Pins", summary, findings, is_partial=True)
    seen = max(it.length for it in binding)
    lag = f"; no pin has seen past statement {seen}" if seen < replay.length else ""
    return Check("Pins", f"The ledger extends {listed(sources)}{lag}", findings)


def _faults(pins: Sequence[Pin], replay: Replay) -> Iterator[AuditFinding]:
    for it in pins:
        try:
            replay.check_pin(it)
        except BrokenLedgerError as fault:
            aside = ways_back(it, fault) if it.commit and replay.length else ""
            yield replace(error_of(fault), aside=aside)


def _orphans(pins: Pins, replay: Replay) -> Iterator[AuditFinding]:
    head = replay.state.head()
    orphans = (it for it in pins.past.orphans if head and it.ledger != head.ledger)
    for it in {it.ledger: it for it in orphans if not replay.is_abandoned(it)}.values():
        message = (
            f"{it.source} saw another ledger, {pin.brief(it.ledger)}, which was deleted or left "
            "behind. This ledger may have taken its place."
        )
        aside = "An admin can sign that it is gone, with `sdgrank ledger abandon --reason TEXT`."
        yield AuditFinding("warning", "ledger-gone", message, aside=aside)
