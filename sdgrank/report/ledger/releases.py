"""Releases, and the verification of one file."""

from collections.abc import Sequence

from sdgrank.core.canonical import Json
from sdgrank.core.phrases import quoted
from sdgrank.ledger.audit.releases import Release
from sdgrank.ledger.audit.verification import Verification
from sdgrank.ledger.client.recorded_table import budget_sentence, dangers
from sdgrank.ranking.evaluations import Budget
from sdgrank.ranking.leak_verdict import LeakVerdict
from sdgrank.report.ledger.statements import clock_time
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.blocks import Bullets, Paragraph, Section

FORMAT = "sdgrank-verification/1"
_FIELDS = ("position", "purpose", "generator", "sha256", "stands", "status", "why_not", "reason")


def privacy_sentences(leak: LeakVerdict | None, budget: Budget | None) -> list[str]:
    verdict = str(leak) if leak else "Not tested for leaks: the recorded table has no verdict."
    return [verdict, *([budget_sentence(budget)] if budget else [])]


def record(release: Release) -> Json:
    return {
        **{name: getattr(release, name) for name in (*_FIELDS, "signer", "key", "time")},
        "leak": release.leak and str(release.leak.finding),
        "leak_verdict": release.leak and str(release.leak),
        "epsilon": release.epsilon and float(release.epsilon),
        "cautions": list(release.cautions),
    }


def sections(releases: Sequence[Release]) -> list[Section]:
    return list(map(_section, releases)) or [Section("There are no releases.")]


def verification_sections(found: Verification) -> list[Section]:
    digest = [] if found.releases else [Paragraph(f"SHA-256 {found.sha256}")]
    parts = [Section(found.file, blocks=[_verdict(found), *digest])]
    parts += map(_section, found.releases)
    if found.head:
        facts = [
            f"Its id: {found.head.ledger.removeprefix('sha256:')}",
            f"Founded by {found.founder}.",
        ]
        parts.append(Section("Ledger", found.where, [Bullets([*facts, *found.cautions])]))
    return parts


def verification_to_dict(found: Verification) -> Json:
    head = found.head
    return {
        "format": FORMAT,
        **{name: getattr(found, name) for name in ("file", "sha256", "stands", "why_not")},
        "releases": list(map(record, found.releases)),
        "cautions": list(found.cautions),
        "ledger": head and {"id": head.ledger, "length": head.length, "head": head.hash},
    }


def _verdict(found: Verification) -> Paragraph:
    if not found.stands:
        return Paragraph(f"Not verified. {found.why_not}", f"bold {terminal.BAD}")
    verdict = "It is a recorded release, and still stands."
    if any(dangers(it.leak, it.budget) for it in found.releases if it.stands):
        verdict += " But it was released although the privacy tests speak against it."
        return Paragraph(verdict, f"bold {terminal.CAUTION}")
    return Paragraph(verdict, f"bold {terminal.GOOD}")


def _section(it: Release) -> Section:
    facts = [
        "It stands." if it.stands else f"It does not stand. {it.why_not}",
        *privacy_sentences(it.leak, it.budget),
        *it.cautions,
        f"Signed by {it.signer}, {clock_time(it.time)}.",
        *([f"The reason given: {quoted(it.reason, 300)}."] if it.reason else []),
        f"SHA-256 {it.sha256}",
    ]
    choice = f"{quoted(it.generator)} for purpose {quoted(it.purpose)}"
    return Section(f"Release of {choice}", f"statement {it.position}", [Bullets(facts)])
