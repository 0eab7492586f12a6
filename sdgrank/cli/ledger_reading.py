"""`ledger log`, `ledger show` and `ledger export`. Each replays the ledger before it prints."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from sdgrank.cli import ledger_options, options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.ledger_options import opened
from sdgrank.cli.output import Output, tell
from sdgrank.core.canonical import Json
from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.phrases import counted, listed, quoted

if TYPE_CHECKING:
    from sdgrank.ledger.client.replay import Replay
    from sdgrank.spec.model import Spec

app = App()


@app.command(epilog=examples("sdgrank ledger log", "sdgrank ledger log --format json"))
@options.output("text", "json")
def log(output: Output, where: ledger_options.Where = None) -> None:
    """List every statement, oldest first."""
    from sdgrank.report.ledger import statements as report
    from sdgrank.report.toolkit.markup import json_text

    _, entries = _replayed(where, lambda kind: True)
    output.write(
        text=lambda: report.log_to_terminal(entries),
        json=lambda: json_text({"statements": entries}),
    )


show = App()
app.add_typer(show, name="show")


@show.callback(
    epilog=examples(
        "sdgrank ledger show rankings",
        "sdgrank ledger show spec -o recorded.yaml",
        "sdgrank ledger show evaluations -o recorded.csv",
    )
)
def _show() -> None:
    """Print what the ledger holds now."""


@show.command(epilog=examples("sdgrank ledger show spec -o recorded.yaml"))
@options.output("yaml", "json")
def spec(output: Output, where: ledger_options.Where = None) -> None:
    """The spec in force, as YAML that loads."""
    from sdgrank.report.toolkit.markup import json_text
    from sdgrank.spec.canonical import to_canonical
    from sdgrank.spec.write import spec_yaml

    recorded = _spec(_replayed(where)[0])
    output.write(yaml=lambda: spec_yaml(recorded), json=lambda: json_text(to_canonical(recorded)))


@show.command(epilog=examples("sdgrank ledger show evaluations -o recorded.csv"))
@options.output("csv", "json")
def evaluations(
    output: Output, purpose: options.Purpose = None, where: ledger_options.Where = None
) -> None:
    """The evaluations in force, as CSV."""
    from sdgrank.ranking.canonical import from_canonical
    from sdgrank.report.ledger.evaluations import to_csv
    from sdgrank.report.toolkit.markup import json_text

    replay, _ = _replayed(where)
    in_force = _rankings(replay, purpose)
    _one_table(in_force)
    table = replay.evaluations[min(in_force)].body["table"]
    output.write(
        csv=lambda: to_csv(from_canonical(table, _spec(replay))), json=lambda: json_text(table)
    )


@show.command(epilog=examples("sdgrank ledger show rankings --format json"))
@options.output("text", "json")
def rankings(
    output: Output, purpose: options.Purpose = None, where: ledger_options.Where = None
) -> None:
    """The rankings that the ledger computed."""
    from sdgrank.ranking.result import FORMAT
    from sdgrank.report.ledger import statements as report
    from sdgrank.report.ranking.summary import to_json

    replay, _ = _replayed(where)
    in_force = _rankings(replay, purpose)
    result = {"format": FORMAT, "spec": _spec(replay).hash, "purposes": in_force}
    output.write(
        text=lambda: report.rankings_to_terminal(in_force),
        json=lambda: to_json({**result, "evaluations": _one_table(in_force)}),
    )


@show.command(epilog=examples("sdgrank ledger show audits"))
@options.output("text", "json")
def audits(output: Output, where: ledger_options.Where = None) -> None:
    """Every auditor's verdict, with its findings."""
    from sdgrank.report.ledger import statements as report
    from sdgrank.report.toolkit.markup import json_text

    _, entries = _replayed(where, lambda kind: kind == "audit")
    output.write(
        text=lambda: report.log_to_terminal(entries, findings=True),
        json=lambda: json_text({"audits": entries}),
    )


@show.command(epilog=examples("sdgrank ledger show roles"))
@options.output("text", "json")
def roles(output: Output, where: ledger_options.Where = None) -> None:
    """Who holds each role, and who granted it."""
    from sdgrank.report.ledger import roles as report

    members = _replayed(where)[0].members
    output.write(text=lambda: report.to_terminal(members), json=lambda: report.to_json(members))


@app.command(epilog=examples("sdgrank ledger export ledger.jsonl"))
def export(file: Annotated[Path, argument("FILE")], where: ledger_options.Where = None) -> None:
    """Write the statements as JSON Lines, to audit offline.

    An existing FILE is replaced only if it is an earlier export of this ledger; - is standard
    output.
    """
    from sdgrank.ledger.client.replay import Replay
    from sdgrank.ledger.stores.export import write_export

    with opened(where) as (store, pin):
        replay = Replay(store)
        statements = (statement.raw for statement in replay.verified(pin))
        if str(file) == "-":
            sys.stdout.buffer.writelines(raw + b"\n" for raw in statements)
            return
        write_export(file, statements)
    tell(f"Wrote {counted(replay.length, 'statement')} to {file}")


def _replayed(
    where: str | None, is_listed: Callable[[str], bool] = lambda kind: False
) -> tuple["Replay", list[Json]]:
    """The replay, and an entry for each statement of the kinds to list."""
    from sdgrank.ledger.client.replay import Replay
    from sdgrank.report.ledger.statements import entry

    with opened(where) as (store, pin):
        replay = Replay(store)
        chosen = (it for it in replay.verified(pin) if is_listed(it.kind))
        return replay, [entry(it, replay.state.member(it.author)) for it in chosen]


def _spec(replay: "Replay") -> "Spec":
    from sdgrank.ledger.client.recording import NO_SPEC

    if not (recorded := replay.spec):
        raise InputError(NO_SPEC)
    return recorded


def _rankings(replay: "Replay", purpose: str | None) -> Json:
    from sdgrank.ledger.client.recording import no_ranking

    recorded = _spec(replay)
    wanted = recorded.purposes if purpose is None else [recorded.purpose(purpose).name]
    if in_force := {name: it for name, it in replay.rankings.items() if name in wanted}:
        return in_force
    raise no_ranking(wanted)


def _one_table(in_force: Json) -> str:
    """The hash of the table that all these rankings share."""
    if len(hashes := {it["evaluations"] for it in in_force.values()}) > 1:
        names = listed(map(quoted, in_force), "or")
        raise UsageError(f"The purposes rest on different tables. Give --purpose: {names}.")
    return str(hashes.pop())
