import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sdgrank.cli import ledger_options, options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output, refuse_to_destroy, tell
from sdgrank.core.errors import UsageError

if TYPE_CHECKING:
    from sdgrank.ledger.audit.compare import LocalFiles
    from sdgrank.ledger.audit.result import Audit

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
    pins: Annotated[
        tuple[Path, ...],
        typer.Option(
            "--pin",
            metavar="FILE",
            help="Your own copy of a pin, checked besides ledger.pin and its history in git.",
        ),
    ] = (),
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
    from sdgrank.ledger.audit.compare import LocalFiles

    if accept and not key:
        raise UsageError("Only an auditor accepts a warning. Give --key too.")
    if of_ledger or not subjects:
        # An auditor may hold nothing but an export.
        files = LocalFiles(
            spec or (options.SPEC if options.SPEC.exists() else None),
            tables or ([options.EVALUATIONS] if options.EVALUATIONS.exists() else []),
            purposes,
        )
        audit = _of_ledger(subjects, files, pins, strict, key, accept, output)
    else:
        from sdgrank.ledger.audit.saved import audit_saved
        from sdgrank.ledger.stores.location import resembles_url

        if len(subjects) > 1 or resembles_url(subjects[0]) or pins or key:
            raise UsageError("A URL, several places, --pin and --key go with --ledger.")
        if output.file:
            refuse_to_destroy(output.file, [Path(subjects[0])])
        files = LocalFiles(spec or options.SPEC, tables or [options.EVALUATIONS], purposes)
        audit = audit_saved(Path(subjects[0]), files, strict=strict)
        _report(audit, output)
    if not audit.consistent:
        raise typer.Exit(1)


def _of_ledger(
    places: Sequence[str],
    files: "LocalFiles",
    own_pins: Sequence[Path],
    strict: bool,
    key: str | None,
    accept: Sequence[str],
    output: Output,
) -> "Audit":
    from sdgrank.ledger.audit import verdict
    from sdgrank.ledger.audit.ledger import audit_ledger
    from sdgrank.ledger.audit.pins import gather
    from sdgrank.ledger.client.keys import load_key
    from sdgrank.ledger.stores.location import open_pinned
    from sdgrank.report.ledger.statements import receipt_to_terminal

    auditor = load_key(key) if key else None
    pins = gather(own_pins)
    with ExitStack() as stack:
        stores = [
            stack.enter_context(open_pinned(place, pins.guide, tell))
            for place in dict.fromkeys(places or [os.environ.get("SDGRANK_LEDGER", "")])
        ]
        audit = audit_ledger(stores, pins, files, strict=strict)
        if not auditor:
            _report(audit, output)
            return audit
        audit, signed = verdict.sign_verdict(
            audit, stores, pins.guide, auditor, files.purposes, accept
        )
    if isinstance(signed, Path):
        _report(audit, output)
        tell(f"\nThis ledger can take no statement, so the signed verdict is in {signed}.")
    else:
        ledger_options.pin_receipt(signed)
        _report(audit, output)
        tell(receipt_to_terminal(signed))
    return audit


def _report(audit: "Audit", output: Output) -> None:
    from sdgrank.report.ledger import audit as report

    output.write(
        text=lambda: report.to_terminal(audit),
        json=lambda: report.to_json(audit),
        markdown=lambda: report.to_markdown(audit),
    )
