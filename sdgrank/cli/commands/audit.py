from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import ledger_options, options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output, tell
from sdgrank.core.errors import UsageError
from sdgrank.core.outputs import refuse_input

app = App()


@app.command(
    "audit",
    epilog=examples(
        "sdgrank audit --ledger",
        "sdgrank audit --ledger ledger.jsonl --pin my-copy.pin --strict",
        "sdgrank audit --ledger --key auditor --accept one-key",
        "sdgrank audit --ledger http://node1:8008 http://node2:8008",
        "sdgrank audit result.json",
    ),
)
@options.output("text", "json", "markdown")
def command(
    output: Output,
    subjects: Annotated[tuple[str, ...], argument("[WHERE... | RESULT.json]")] = (),
    of_ledger: Annotated[
        bool, typer.Option("--ledger", help="Audit a ledger, not a saved result.")
    ] = False,
    spec: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The spec to compare. [default: spec.yaml]")
    ] = None,
    tables: Annotated[
        tuple[Path, ...], options.evaluations("The table to compare. [default: evaluations.csv]")
    ] = (),
    purposes: ledger_options.Purposes = (),
    pins: ledger_options.Pins = (),
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on any warning that no auditor has accepted.")
    ] = False,
    key: Annotated[
        str | None,
        typer.Option(metavar="NAME|PATH", help="Sign the verdict, with an auditor's key."),
    ] = None,
    accept: Annotated[
        tuple[str, ...],
        typer.Option(
            metavar="WARNING",
            help="With --key: accept a warning by its id, or all that have a code. Repeatable.",
        ),
    ] = (),
) -> None:
    """Confirm a recorded or saved ranking.

    Replays the ledger, checks its pins, compares it with the local spec and evaluations, and ranks
    again. WHERE is a ledger's file, an export or a Sawtooth URL; several must agree. The exit
    status is 1 if the audit fails.
    """
    from sdgrank.api.audit import audit
    from sdgrank.ledger.stores.urls import resembles_url

    if of_ledger or not subjects:
        result = ledger_options.ledger_at(subjects[0] if subjects else None).audit(
            spec=spec,
            evaluations=tables,
            purposes=purposes,
            pins=pins,
            copies=subjects[1:],
            strict=strict,
            key=key,
            accept=accept,
        )
    else:
        if len(subjects) > 1 or resembles_url(subjects[0]) or pins or key or accept:
            raise UsageError("A URL, several places, --pin, --key and --accept go with --ledger.")
        if output.file:
            refuse_input(output.file, [Path(subjects[0])])
        result = audit(subjects[0], spec=spec, evaluations=tables, purposes=purposes, strict=strict)
    write = output.write_or_print if result.verdict else output.write
    write(text=result.__rich__, json=result.to_json, markdown=result.to_markdown)
    if isinstance(result.verdict, Path):
        tell(f"\nThis ledger can take no statement, so the signed verdict is in {result.verdict}.")
    elif result.verdict:
        tell(result.verdict.__rich__())
    if not result.consistent:
        raise typer.Exit(1)
