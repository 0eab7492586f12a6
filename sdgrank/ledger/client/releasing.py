"""Signing a release and taking one back, with the checks that the contract cannot make."""

from pathlib import Path

from sdgrank.core.errors import InputError, SdgrankError
from sdgrank.core.files import hash_path, line_end_hint
from sdgrank.core.phrases import quoted
from sdgrank.core.project import EVALUATIONS
from sdgrank.ledger.client.head_check import distrusting_state, pointed_to
from sdgrank.ledger.client.recorded_table import LatestTests, RecordedTable, dangers
from sdgrank.ledger.client.recording import ranking_in_force, recorded_spec
from sdgrank.ledger.client.writer import Receipt, Writer
from sdgrank.ledger.contract.decisions import check_choice
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.state import RANKINGS, RELEASES, State
from sdgrank.ledger.contract.statement import Statement, parse
from sdgrank.ranking.result import Result
from sdgrank.tables.scores.read import read_evaluations


def release(
    writer: Writer, file: Path, purpose: str, generator: str, reason: str
) -> tuple[Receipt, RecordedTable]:
    """Refuses a file that is not the one evaluated, and a known leak that has no reason."""
    evaluated, sha256 = RecordedTable(ranking_in_force(writer, purpose)), hash_path(file)
    body = {
        "evaluations": evaluated.position,
        "purpose": purpose,
        "generator": generator,
        "sha256": sha256,
        "reason": reason,
    }
    against = " ".join(evaluated.dangers(generator).values())
    try:
        outcome = State(writer.store.read).get(RANKINGS)[purpose]
        # A missing reason is left to the contract, which first looks for the same release.
        check_choice(outcome, generator, purpose, has_reason=True)
    except RefusalError as refusal:
        raise RefusalError(refusal.code, f"{refusal.reason} {against}".strip()) from None
    if why := evaluated.mismatch(generator, sha256):
        fix = line_end_hint(file, *evaluated.files.get(generator, ())) or (
            "Release the very file that was measured, which a study saves with --keep; or "
            "evaluate this one, and record that table."
        )
        raise InputError(f"{file} is not the file that was evaluated. {why} {fix}")
    if against and not reason.strip():
        raise InputError(
            f"{quoted(generator)} meets the spec, but the recorded tests speak against it. "
            f"{against} To release it all the same, give --reason; audits will warn of it."
        )
    if not against and (unrecorded := _unrecorded_dangers(writer, sha256)):
        raise InputError(
            f"{EVALUATIONS} speaks against {file}, in tests that the ledger lacks. {unrecorded} "
            "Run `sdgrank record evaluations` first."
        )
    if earlier := _recorded_tests(writer, sha256).dangers_beyond(evaluated.dangers(generator)):
        raise InputError(
            f"Tests that were recorded earlier speak against {file}. {' '.join(earlier)} The table "
            "in force is silent on that. Run those tests again, and record their table."
        )
    return writer.record("release", body), evaluated


def _recorded_tests(writer: Writer, sha256: str) -> LatestTests:
    """Only the statements that name the file are parsed, so a long history costs little."""
    tests = LatestTests()
    naming = (parse(raw) for raw in writer.store.statements(1) if sha256.encode() in raw)
    for table in (RecordedTable(it) for it in naming if it.kind == "evaluations"):
        for generator in table.owners(sha256):
            tests.learn(table, generator)
    return tests


def _unrecorded_dangers(writer: Writer, sha256: str) -> str:
    """What the folder's table says against a file. It may be newer than the recorded one."""
    try:
        table = read_evaluations([EVALUATIONS], recorded_spec(writer))
    except (SdgrankError, OSError):
        return ""
    rows = (it.key for it in table.labels if it.sha256 == sha256)
    found = (dangers(table.leaks.get(key), table.budgets.get(key)) for key in rows)
    return " ".join(next(filter(None, found), {}).values())


def withdraw(writer: Writer, position: int, reason: str) -> Receipt:
    raw = position <= writer.head.length and writer.store.statement(position)
    if not raw or parse(raw).kind != "release":
        raise InputError(
            f"Statement {position} is not a release. `sdgrank ledger show releases` lists them."
        )
    return writer.record("withdraw", {"release": position, "reason": reason})


def excluded_releases(writer: Writer, result: Result) -> list[Statement]:
    """Of the releases that the contract remembers, those that this result excludes."""
    excluded = {
        (name, each.generator) for name, it in result.purposes.items() for each in it.excluded
    }
    with distrusting_state(writer.store):
        positions = sorted(State(writer.store.read).get(RELEASES).values()) if excluded else []
        recent = [pointed_to(writer.store, writer.head, it, "release") for it in positions]
    return [it for it in recent if (it.body["purpose"], it.body["generator"]) in excluded]
