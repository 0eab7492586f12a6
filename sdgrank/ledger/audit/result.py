"""What an audit found, check by check."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from sdgrank.core.errors import Severity
from sdgrank.ledger.contract.refusal import BrokenLedgerError
from sdgrank.ledger.contract.state import Head, RoleHolder

INTEGRITY = ("Statements", "State", "Copies", "Pins")


@dataclass(frozen=True)
class AuditFinding:
    """`aside` may quote a local file, so it is shown but never signed into a ledger."""

    severity: Severity
    code: str
    message: str
    statement: int | None = None
    details: tuple[str, ...] = ()
    aside: str = ""
    accepted: str = ""  # by whom

    @property
    def id(self) -> str:
        return f"{self.code}:{self.statement}" if self.statement else self.code

    @property
    def text(self) -> str:
        return " ".join([self.message, *self.details])

    @property
    def is_open_warning(self) -> bool:
        return self.severity == "warning" and not self.accepted


@dataclass(frozen=True)
class Check:
    """`summary` says what held, or why the check was not made, or made only in part."""

    name: str
    summary: str
    findings: Sequence[AuditFinding] = ()
    made: bool = True
    is_partial: bool = False

    @property
    def outcome(self) -> str:
        if any(it.severity == "error" for it in self.findings):
            return "failed"
        if any(it.is_open_warning for it in self.findings):
            return "warning"
        return "partial" if self.is_partial else "passed" if self.made else "skipped"


@dataclass(frozen=True)
class Audit:
    """`head` and `members` are known only for a ledger that replays to its end."""

    subject: str
    checks: Sequence[Check]
    strict: bool = False
    head: Head | None = None
    members: Sequence[RoleHolder] = ()
    winners: Mapping[str, Sequence[str]] = field(default_factory=dict)
    leaking: Collection[str] = ()
    """The generators in which a leak was found."""

    @property
    def findings(self) -> list[AuditFinding]:
        return [finding for check in self.checks for finding in check.findings]

    @property
    def errors(self) -> list[AuditFinding]:
        return [it for it in self.findings if it.severity == "error"]

    @property
    def open_warnings(self) -> list[AuditFinding]:
        return [it for it in self.findings if it.is_open_warning]

    @property
    def consistent(self) -> bool:
        return not self.errors and not (self.strict and self.open_warnings)

    @property
    def is_intact(self) -> bool:
        """Whether the ledger itself is sound, whatever the local files say."""
        return all(it.outcome != "failed" for it in self.checks if it.name in INTEGRITY)


def error_of(fault: BrokenLedgerError) -> AuditFinding:
    return AuditFinding("error", fault.code, fault.message, fault.statement)


def at_most(most: int, sentences: Iterable[str]) -> Iterator[str]:
    """The first sentences, then one that counts the rest."""
    remaining = iter(sentences)
    yield from islice(remaining, most)
    if rest := sum(1 for _ in remaining):
        yield f"And {rest:,} more."
