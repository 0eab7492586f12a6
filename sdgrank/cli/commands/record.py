from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import ledger_options, options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.ledger_options import ledger_at, show_recorded
from sdgrank.cli.output import Output

app = App()


@app.callback(
    epilog=examples(
        "sdgrank record spec",
        "sdgrank record evaluations",
        "sdgrank record release synthetic.csv --purpose A --generator mice_lr",
    ),
)
def record() -> None:
    """Sign a spec, evaluations, a release or its withdrawal.

    Recording the same thing twice changes nothing.
    """


@app.command(epilog=examples('sdgrank record spec --reason "Approved on 3 May"'))
@options.output("text", "json")
def spec(
    output: Output,
    spec_file: Annotated[Path, argument("[SPEC]")] = options.SPEC,
    reason: ledger_options.Reason = "",
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Record the spec, as a manager.

    It supersedes the spec before it, and the rankings made under that one.
    """
    show_recorded(ledger_at(where).record_spec(spec_file, reason=reason, key=key), output)


@app.command(
    epilog=examples(
        "sdgrank record evaluations",
        "sdgrank record evaluations results.xlsx --purpose public-release",
    )
)
@options.output("text", "json")
def evaluations(
    output: Output,
    tables: Annotated[tuple[Path, ...], argument("[EVALUATIONS]...")] = (),
    purposes: ledger_options.Purposes = (),
    reason: ledger_options.Reason = "",
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Record the evaluations, as a scientist.

    The ledger ranks them under its own spec and keeps the result. Only row labels, the spec's
    metrics, leak verdicts and epsilon are recorded.
    """
    result = ledger_at(where).record_evaluations(
        tables or options.EVALUATIONS, purposes=purposes, reason=reason, key=key
    )
    show_recorded(result, output)


@app.command(
    epilog=examples(
        "sdgrank record release synthetic.csv --purpose A --generator mice_lr",
        'sdgrank record release bn.csv --purpose A --generator bn --reason "Licence"',
    )
)
@options.output("text", "json")
def release(
    output: Output,
    released: Annotated[Path, argument("FILE")],
    purpose: Annotated[str, typer.Option(metavar="NAME", help="What the file is released for.")],
    generator: Annotated[str, typer.Option(metavar="NAME", help="The generator that made it.")],
    reason: ledger_options.Reason = "",
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Record that a file is released, as a manager.

    Only the hash of FILE, or of a folder of tables, is recorded. An excluded generator is refused,
    and so is a file other than the one evaluated. A generator that is not first, or in which a leak
    was found, needs --reason.
    """
    result = ledger_at(where).record_release(
        released, purpose=purpose, generator=generator, reason=reason, key=key
    )
    show_recorded(result, output)


@app.command(epilog=examples('sdgrank record withdrawal 7 --reason "A leak was found"'))
@options.output("text", "json")
def withdrawal(
    output: Output,
    position: Annotated[int, argument("STATEMENT", min=1)],
    reason: ledger_options.Reason,
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Take a release back, as a manager.

    STATEMENT is the release's number in `sdgrank ledger show releases`. From then on, `sdgrank
    verify` tells recipients that it no longer stands.
    """
    show_recorded(ledger_at(where).record_withdrawal(position, reason=reason, key=key), output)
