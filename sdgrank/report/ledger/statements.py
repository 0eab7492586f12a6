"""A ledger's statements and what is in force, for the terminal and as JSON."""

from collections.abc import Iterator, Mapping, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.canonical import Json, hash_json
from sdgrank.core.exact import parse_ratio
from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.ledger.client.pin import brief
from sdgrank.ledger.client.writer import Receipt
from sdgrank.ledger.contract.signing import short
from sdgrank.ledger.contract.state import RoleHolder
from sdgrank.ledger.contract.statement import Statement
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.result import Standing
from sdgrank.report.ranking.scores import ScoreFormat
from sdgrank.report.ranking.summary import standings
from sdgrank.report.toolkit import blocks, terminal
from sdgrank.spec.model import Spec


def summary(statement: Statement) -> str:
    """What a statement says, in a line."""
    body = statement.body
    match statement.kind:
        case "genesis":
            return f"Founds ledger {brief(statement.ledger)}"
        case "grant":
            return f"Grants {body['role']} to {RoleHolder(body['key'], body['name'])}"
        case "revoke":
            since = body["compromised_since"]
            stolen = f", compromised since statement {since}" if since else ""
            return f"Revokes {body['role']} from key {short(body['key'])}{stolen}"
        case "spec":
            return f"Spec {_outline(body['spec'], 'purpose', 'metric')}"
        case "evaluations":
            scope = f", for purpose {listed(body['purposes'])}" if body["purposes"] else ""
            return f"Evaluations {_outline(body['table'], 'row', 'metric')}{scope}"
        case "release":
            choice = f"{quoted(body['generator'])} for purpose {quoted(body['purpose'])}"
            return f"Releases file {brief(body['sha256'])} of {choice}"
        case "audit":
            outcome = "passed" if body["consistent"] else "failed"
            accepts = f"; accepts {listed(body['accepted'])}" if body["accepted"] else ""
            return f"Audit {outcome} through statement {body['through']}{accepts}"
        case "withdraw":
            return f"Withdraws the release of statement {body['release']}"
        case "abandon":
            return f"Abandons {counted(len(body['pins']), 'pin')} that the ledger does not extend"
    return f"Moves to {body['to']}"


def entry(statement: Statement, author: RoleHolder) -> Json:
    """A statement without the bulk of its body."""
    body = statement.body
    return {
        "position": statement.position,
        "kind": statement.kind,
        "time": statement.time,
        "author": author.key,
        "name": author.name,
        "summary": summary(statement),
        "reason": body.get("reason", ""),
        "hash": statement.hash,
        **(body if statement.kind == "audit" else {}),
    }


def log_to_terminal(entries: Sequence[Json], *, findings: bool = False) -> RenderableType:
    rows = [
        (position, Text.assemble(said, (f"\n{author}, {time}", terminal.QUIET)))
        for position, said, author, time in _log_rows(entries, findings)
    ]
    return terminal.table(("", ""), rows, "rl") if rows else "There are none."


def log_section(entries: Sequence[Json], *, findings: bool = False) -> blocks.Section:
    headers = ("No.", "Statement", "Signed by", "Time claimed")
    table = blocks.TableBlock(headers, list(_log_rows(entries, findings)), "r")
    return blocks.Section("Audits" if findings else "Statements", blocks=[table])


def _log_rows(entries: Sequence[Json], findings: bool) -> Iterator[tuple[str, str, str, str]]:
    for it in entries:
        said = [it["summary"], *([f"Reason: {it['reason']}"] if it["reason"] else [])]
        if findings:
            said += [f"{each['severity']}: {each['message']}" for each in it["findings"]]
        author = str(RoleHolder(it["author"], it["name"]))
        yield str(it["position"]), "\n".join(said), author, clock_time(it["time"])


def clock_time(signed: str) -> str:
    return f"{signed.replace('T', ' ').removesuffix('Z')} UTC"


def ranking_sections(
    spec: Spec, rankings: Mapping[str, Json], tables: Mapping[str, Evaluations]
) -> Iterator[blocks.Section]:
    for name, it in rankings.items():
        parts = _ranking(it, ScoreFormat.of(spec, spec.purposes[name]), tables[name])
        yield blocks.Section(f"Purpose {name}", f"statement {it['statement']}", list(parts))


def _ranking(outcome: Json, shown: ScoreFormat, table: Evaluations) -> Iterator[blocks.Block]:
    if ranked := outcome["ranking"]:
        places = [Standing(it["generator"], it["rank"], parse_ratio(it["exact"])) for it in ranked]
        yield standings(places, shown, table.leak_verdicts)
    else:
        yield blocks.Paragraph("No generator meets the requirements.")
    if runner_up := outcome.get("too_close"):
        yield blocks.Paragraph(f"Too close to call: {runner_up} trails by no more than chance.")
    if excluded := outcome["excluded"]:
        reasons = [f"{it['generator']}: it fails {listed(it['failed'])}." for it in excluded]
        yield blocks.Bullets(reasons, "Excluded")


def receipt_to_terminal(receipt: Receipt, details: Sequence[str] = ()) -> RenderableType:
    statement = receipt.statement
    if not statement:
        return f"Nothing changed. {receipt.unchanged}"
    title = Text(f"Recorded statement {statement.position} in {receipt.where}.", terminal.GOOD)
    return Group(title, terminal.indented(f"{summary(statement)}.", *details))


def receipt_to_dict(receipt: Receipt) -> Json:
    statement = receipt.statement
    return {
        "recorded": statement is not None,
        "ledger": receipt.ledger,
        "position": statement and statement.position,
        "hash": statement and statement.hash,
        "message": summary(statement) if statement else receipt.unchanged,
    }


def _outline(document: Json, *parts: str) -> str:
    sizes = (counted(len(document[f"{part}s"]), part) for part in parts)
    return f"{brief(hash_json(document))}: {', '.join(sizes)}"
