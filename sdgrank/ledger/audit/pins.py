"""Every pin that an audit can find: the folder's, its earlier versions in git, the auditor's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sdgrank.core.errors import UsageError
from sdgrank.core.git import SHALLOW, history, is_shallow
from sdgrank.core.phrases import counted, listed
from sdgrank.ledger.audit.result import Check, Finding, error_of
from sdgrank.ledger.client import pin
from sdgrank.ledger.client.pin import Pin
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract.refusal import BrokenLedgerError

_MOST_FAULTS = 5


@dataclass
class Pins:
    present: list[Pin] = field(default_factory=list)
    past: list[Pin] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def all(self) -> list[Pin]:
        return [*self.present, *self.past]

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
    try:
        committed = history(pin.FILE, pin.MAX_BYTES)
        if is_shallow(pin.FILE.parent):
            _unread(pins, SHALLOW)
    except UsageError as error:
        committed = []
        if any((folder / ".git").exists() for folder in (Path.cwd(), *Path.cwd().parents)):
            _unread(pins, str(error))
    for commit, data in committed:
        try:
            pins.past.append(pin.parse_pin(data, f"{pin.FILE} at commit {commit[:10]}"))
        except BrokenLedgerError as fault:
            pins.findings.append(Finding("warning", "unread-history", fault.message))
    return pins


def check_pins(pins: Pins, replay: Replay) -> Check:
    faults = []
    for it in dict.fromkeys(pins.all):
        try:
            replay.check_pin(it)
        except BrokenLedgerError as fault:
            faults.append(error_of(fault))
    findings = [*faults[:_MOST_FAULTS], *pins.findings]
    if not pins.all:
        message = (
            "There is no pin, so this audit cannot rule out that the ledger's end was cut off, "
            "that it was rolled back or forked, or that it is another ledger altogether."
        )
        return Check("Pins", "", [*findings, Finding("warning", "no-pin", message)])
    sources = [it.source for it in pins.present]
    if pins.past:
        sources.append(f"{counted(len(pins.past), 'version')} of {pin.FILE} in git")
    seen = max(it.length for it in pins.all)
    lag = f"; no pin has seen past statement {seen}" if seen < replay.length else ""
    return Check("Pins", f"The ledger extends {listed(sources)}{lag}", findings)


def _unread(pins: Pins, why: str) -> None:
    message = f"Earlier versions of {pin.FILE} could not all be read from git."
    pins.findings.append(Finding("warning", "unread-history", message, aside=why))
