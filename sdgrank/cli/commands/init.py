import shlex
from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import column_options as columns
from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import show
from sdgrank.core.phrases import listed
from sdgrank.report.toolkit import terminal

app = App()


@app.command(
    "init",
    epilog=examples(
        "sdgrank init example",
        "sdgrank init --from results.csv",
        "sdgrank init --real train.csv --target income",
        "sdgrank init --real cohort.dta --time futime --event death",
    ),
)
def command(
    folder: Annotated[Path, argument("[DIR]")] = Path(),
    tables: Annotated[
        tuple[Path, ...],
        typer.Option(
            "--from",
            metavar="TABLE",
            help="Draft a spec for this table of metric values. Repeat for several files.",
        ),
    ] = (),
    real: Annotated[
        tuple[str, ...], typer.Option(metavar="DATA", help="Draft a spec for this real data.")
    ] = (),
    target: columns.Target = None,
    time: Annotated[
        str | None, columns.column("The follow-up time of a survival analysis.")
    ] = None,
    event: Annotated[str | None, columns.column("Whether that time ended in the event.")] = None,
    person: columns.Person = None,
    order: columns.Order = None,
    weight: columns.Weight = None,
    quasi_identifiers: columns.QuasiIdentifiers = (),
    sensitive: columns.Sensitive = (),
    ignore: columns.Ignore = (),
    types: columns.Types = (),
    formats: columns.Formats = (),
    missing: columns.Missing = (),
) -> None:
    """Start a project: a working example, or a draft spec.

    Beside spec.yaml goes its schema, from which editors complete and check it. No file is ever
    overwritten.
    """
    from sdgrank.api.init import init

    project = init(
        folder,
        real=columns.one(real, "--real"),
        tables=tables,
        target=target,
        time=time,
        event=event,
        person=person,
        order=order,
        weight=weight,
        quasi_identifiers=quasi_identifiers,
        sensitive=sensitive,
        ignore=ignore,
        types=columns.types(types),
        formats=columns.formats(formats),
        missing=missing,
    )
    spec = [] if folder == Path() else [str(project.spec)]
    commands = [["sdgrank", "rank", *spec, *map(str, tables)]]
    if real:
        from sdgrank.tables.microdata.source import parse_source

        advice = "Adjust it. Then measure synthetic files, or have `sdgrank study` make them:"
        data = [
            "--real",
            str(parse_source(real[0])),
            "--holdout",
            "HOLDOUT",
            *(["--spec", *spec] if spec else []),
        ]
        commands.insert(
            0, ["sdgrank", "evaluate", "FILE...", *data, "-o", str(options.EVALUATIONS)]
        )
    elif tables:
        task = "Fill in each empty `better` and remove" if project.undirected else "Remove"
        advice = f"{task} the metrics that you do not need. Then:"
    else:
        advice, commands = "Next:", [*([["cd", str(folder)]] if spec else []), ["sdgrank", "rank"]]
    show(f"Wrote {listed(map(str, project.files))}.\n\n{advice}")
    for words in commands:
        show(terminal.unbroken(f"  {shlex.join(words)}"))
