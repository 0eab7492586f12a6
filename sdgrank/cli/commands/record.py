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
    """Sign a spec, evaluations or a release into the ledger.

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

    The ledger ranks them under its own spec and keeps the result. Only row labels and the spec's
    metrics are recorded.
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

    Only the file's hash is recorded. A generator that is not first needs --reason; one that is
    excluded is refused.
    """
    result = ledger_at(where).record_release(
        released, purpose=purpose, generator=generator, reason=reason, key=key
    )
    show_recorded(result, output)
