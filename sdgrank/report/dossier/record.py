"""The files' hashes, the ledger's signatures and warnings, and room for the board to sign."""

from collections.abc import Iterator

from sdgrank.core.phrases import counted
from sdgrank.ledger.audit.status import LedgerRecord
from sdgrank.release.case import Case
from sdgrank.report.dossier import origin
from sdgrank.report.dossier.parts import Chapter, Facts, Figure, Hash, Heading, Part, stated
from sdgrank.report.toolkit.blocks import Bullets, Paragraph, TableBlock, note
from sdgrank.report.toolkit.terminal import BAD, CAUTION

_MOST_FILES = 25
_SIGNERS = ("Holder of the data", "Privacy officer", "Chair of the board")
_SIGNED = {
    "genesis": "The founding",
    "spec": "The spec",
    "evaluations": "The evaluations",
    "audit": "The audit",
    "release": "A release",
}


def record(case: Case) -> Chapter:
    project, ledger = case.project, case.project.ledger
    parts = [*_releases(case), *_files(case)]
    if project.discrepancies:
        parts.append(Bullets(project.discrepancies, "Files that disagree", BAD))
    parts.append(Heading("Signatures and audit"))
    if ledger:
        parts += _ledger(ledger)
    else:
        parts.append(Paragraph("The project has no ledger, so nothing here is signed or audited."))
    return Chapter("record", "The record", parts)


def approval(case: Case) -> Chapter:
    if not case.decisions:
        return Chapter("approval", "", [])
    lines = TableBlock(("Role", "Name", "Date", "Signature"), [(it, "", "", "") for it in _SIGNERS])
    text = (
        "For the board to fill in. An approval holds for the files whose hashes stand in the "
        "record, and for no other."
    )
    return Chapter("approval", "Approval", [Paragraph(text), Figure("approval", lines, [lines])])


def _releases(case: Case) -> Iterator[Part]:
    releases = case.project.releases
    if not releases:
        yield Paragraph("No release is recorded. `sdgrank record release` signs one.")
    for it in releases:
        yield Heading(f"Release of {it.generator} for {it.purpose}")
        yield stated(
            ("Status", "It stands." if it.stands else f"It no longer stands. {it.why_not}"),
            ("SHA-256", Hash(it.sha256)),
            ("Signed", f"By {it.signer}, at {it.time}, in statement {it.position}."),
            ("Reason", it.reason),
            *(("Caution", caution) for caution in it.cautions),
        )
    if releases:
        yield note("A recipient checks that a file is one of these with `sdgrank verify FILE`.")


def _files(case: Case) -> Iterator[Part]:
    project, rows = case.project, list[tuple[str, str]]()
    for name in case.subjects:
        hashes = list(project.hashes(name).items())
        rows += [(name + where, Hash(digest)) for where, digest in hashes[:_MOST_FILES]]
        if more := hashes[_MOST_FILES:]:
            rows.append(
                (name, f"{counted(len(more), 'more file is', 'more files are')} in the table.")
            )
        elif not hashes:
            rows.append((name, "The table has no hash, so its values are tied to no file."))
    if study := project.study:
        rows += [
            (f"Real data {name}", Hash(it.sha256 or "")) for name, it in study.datasets.items()
        ]
    elif evidence := project.evidence:
        sources = {"Real data": evidence.real, "Holdout": evidence.holdout}
        rows += [(label, Hash(it.sha256 or "")) for label, it in sources.items() if it]
    if project.spec:
        rows.append(("Spec", Hash(project.spec.hash)))
    if project.result:
        rows.append(("Evaluations", Hash(project.result.evaluations_hash)))
    if measured := project.evidence or project.study:
        rows.append(("Measured with", origin.software(measured.versions)))
    if rows:
        yield from (Heading("What was evaluated, by SHA-256"), stated(*rows))


def _ledger(ledger: LedgerRecord) -> Iterator[Part]:
    yield Paragraph(" ".join(ledger.sentences), "" if ledger.ok else CAUTION)
    yield stated(("Ledger", Hash(ledger.id)), (f"Statement {ledger.length}", Hash(ledger.head)))
    if signatures := ledger.signatures:
        rows = [
            (str(it.position), _SIGNED.get(it.kind, it.kind), it.signer, it.role, it.time)
            for it in signatures
        ]
        yield TableBlock(("Statement", "What", "Signed by", "Role", "Time"), rows)
        keys = {it.key: it.signer for it in signatures}
        yield Facts([(f"Key of {signer}", Hash(key)) for key, signer in keys.items()])
    if ledger.errors:
        yield Bullets(ledger.errors, "The audit fails", BAD)
    if ledger.warnings:
        yield Bullets(ledger.warnings, "The audit warns", CAUTION)
    if not (ledger.errors or ledger.warnings):
        yield Paragraph("The ledger was checked as this was written, with no error or warning.")
