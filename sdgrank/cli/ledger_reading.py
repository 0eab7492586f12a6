"""`ledger log`, `ledger show` and `ledger export`. Each replays the ledger before it prints."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from sdgrank.cli import ledger_options, options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.ledger_options import ledger_at
from sdgrank.cli.output import Output, tell
from sdgrank.core.phrases import counted

if TYPE_CHECKING:
    from sdgrank.api.report import Report

app = App()


@app.command(epilog=examples("sdgrank ledger log", "sdgrank ledger log --format json"))
@options.output("text", "json")
def log(output: Output, where: ledger_options.Where = None) -> None:
    """List every statement, oldest first."""
    _write(ledger_at(where).log(), output)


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

    recorded = ledger_at(where).spec()
    output.write(yaml=lambda: spec_yaml(recorded), json=lambda: json_text(to_canonical(recorded)))


@show.command(epilog=examples("sdgrank ledger show evaluations -o recorded.csv"))
@options.output("csv", "json")
def evaluations(
    output: Output, purpose: options.Purpose = None, where: ledger_options.Where = None
) -> None:
    """The evaluations in force, as CSV."""
    from sdgrank.ranking.canonical import to_canonical
    from sdgrank.report.toolkit.markup import json_text
    from sdgrank.tables.scores.write import plain_table

    ledger = ledger_at(where)
    table, recorded = ledger.evaluations(purpose), ledger.spec()
    columns = {name: it.column for name, it in recorded.metrics.items()}
    by_column = replace(
        table,
        values={columns[name]: it for name, it in table.values.items()},
        intervals={columns[name]: it for name, it in table.intervals.items()},
    )
    output.write(
        csv=plain_table(by_column).to_csv, json=lambda: json_text(to_canonical(table, recorded))
    )


@show.command(epilog=examples("sdgrank ledger show rankings --format json"))
@options.output("text", "json")
def rankings(
    output: Output, purpose: options.Purpose = None, where: ledger_options.Where = None
) -> None:
    """The rankings that the ledger computed."""
    _write(ledger_at(where).rankings(purpose), output)


@show.command(epilog=examples("sdgrank ledger show releases"))
@options.output("text", "json")
def releases(output: Output, where: ledger_options.Where = None) -> None:
    """Every release, and whether it still stands."""
    _write(ledger_at(where).releases(), output)


@show.command(epilog=examples("sdgrank ledger show audits"))
@options.output("text", "json")
def audits(output: Output, where: ledger_options.Where = None) -> None:
    """Every auditor's verdict, with its findings."""
    _write(ledger_at(where).audits(), output)


@show.command(epilog=examples("sdgrank ledger show roles"))
@options.output("text", "json")
def roles(output: Output, where: ledger_options.Where = None) -> None:
    """Who holds each role, and who granted it."""
    _write(ledger_at(where).roles(), output)


@app.command(epilog=examples("sdgrank ledger export ledger.jsonl"))
def export(file: Annotated[Path, argument("FILE")], where: ledger_options.Where = None) -> None:
    """Write the statements as JSON Lines, to audit offline.

    An existing FILE is replaced only if it is an earlier export of this ledger; - is standard
    output.
    """
    if str(file) == "-":
        sys.stdout.buffer.writelines(raw + b"\n" for raw in ledger_at(where).statements())
    else:
        tell(f"Wrote {counted(ledger_at(where).export(file), 'statement')} to {file}")


def _write(report: "Report", output: Output) -> None:
    output.write(text=report.__rich__, json=report.to_json)
