"""An audit as a checklist with a verdict: for the terminal, and as JSON and Markdown."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from sdgrank.core.canonical import Json
from sdgrank.core.phrases import counted, listed
from sdgrank.ledger.audit.result import Audit, AuditFinding, Check
from sdgrank.ledger.client.pin import brief
from sdgrank.report.ledger import roles
from sdgrank.report.toolkit import blocks, terminal
from sdgrank.report.toolkit.blocks import Bullets, Paragraph, Section

FORMAT = "sdgrank-audit/1"
FINDING_COLUMNS = ("severity", "code", "message", "id", "statement", "accepted_by")
_MARKS = {
    "passed": ("ok", terminal.GOOD),
    "failed": ("FAIL", f"bold {terminal.BAD}"),
    "warning": ("warn", terminal.CAUTION),
    "partial": ("part", terminal.CAUTION),
    "skipped": ("-", terminal.QUIET),
}


def to_terminal(audit: Audit) -> RenderableType:
    checklist = Table.grid(padding=(0, 2))
    for width in (4, 11, None):
        checklist.add_column(width=width, no_wrap=bool(width), overflow="fold")
    for check in audit.checks:
        checklist.add_row(Text(*_MARKS[check.outcome]), check.name, Group(*_entries(check)))
    context = [blocks.to_terminal([section]) for section in _context(audit)]
    colour = terminal.GOOD if audit.consistent else terminal.BAD
    verdict = Text(_verdict(audit), f"bold {colour}")
    title = terminal.heading(*_title(audit))
    return terminal.sections([title, terminal.indented(checklist), *context, verdict])


def sections(audit: Audit) -> list[Section]:
    rows = [(it.name, it.outcome, _summary(it)) for it in audit.checks]
    checklist = blocks.TableBlock(("Check", "Outcome", "What holds"), rows)
    parts = [Section(*_title(audit), [Paragraph(_verdict(audit), "bold"), checklist])]
    for it in audit.findings:
        notes = [Bullets(_notes(it))] if _notes(it) else []
        parts.append(Section(it.severity.title(), it.id, [Paragraph(it.message), *notes]))
    parts += _context(audit)
    if head := audit.head:
        hashes = [f"Ledger {head.ledger}", f"Statement {head.length} {head.hash}"]
        parts.append(Section("What was audited", blocks=[Bullets(hashes)]))
    return parts


def to_dict(audit: Audit) -> Json:
    head = audit.head
    return {
        "format": FORMAT,
        "consistent": audit.consistent,
        "findings": [_json_finding(it) for it in audit.findings],
        "checks": {it.name.lower(): it.outcome for it in audit.checks},
        "ledger": head and {"id": head.ledger, "length": head.length, "head": head.hash},
        "roles": roles.records(audit.members),
        "winners": audit.winners,
    }


def _title(audit: Audit) -> tuple[str, str]:
    return f"Audit of {audit.subject}", f"ledger {brief(audit.head.ledger)}" if audit.head else ""


def _verdict(audit: Audit) -> str:
    errors, warnings = len(audit.errors), len(audit.open_warnings)
    if errors:
        failed = [it.name.lower() for it in audit.checks if it.outcome == "failed"]
        return f"Audit failed: see {listed(failed)}."
    if not audit.consistent:
        return f"Audit failed under --strict: {counted(warnings, 'warning')} not accepted."
    return f"Audit passed, with {counted(warnings, 'warning')}." if warnings else "Audit passed."


def _summary(check: Check) -> str:
    is_said_by_findings = check.outcome == "failed" or (check.name == "History" and check.findings)
    return "" if is_said_by_findings else check.summary


def _entries(check: Check) -> Iterator[RenderableType]:
    if summary := _summary(check):
        yield Text(summary, "" if check.made else terminal.QUIET)
    for finding in check.findings:
        label = f" [{finding.id}]" if finding.severity == "warning" else ""
        yield Text.assemble(finding.message, (label, terminal.QUIET))
        if notes := _notes(finding):
            yield terminal.bullets(notes)


def _notes(finding: AuditFinding) -> list[str]:
    accepted = [f"Accepted by {finding.accepted}."] if finding.accepted else []
    return [*finding.details, *finding.aside.splitlines(), *accepted]


def _json_finding(finding: AuditFinding) -> Json:
    return {
        "severity": finding.severity,
        "code": finding.code,
        "message": " ".join([finding.text, *finding.aside.splitlines()]),
        "id": finding.id,
        "statement": finding.statement,
        "accepted_by": finding.accepted or None,
    }


def _context(audit: Audit) -> Iterator[Section]:
    if audit.members:
        yield roles.section(audit.members)
    if audit.consistent and audit.winners:
        marked = {it: f"{it} (leak found)" for it in audit.leaking}
        rows = [
            (purpose, listed(marked.get(it, it) for it in names) or "none qualifies")
            for purpose, names in audit.winners.items()
        ]
        yield Section("First place", blocks=[blocks.TableBlock(("Purpose", "Generator"), rows)])
