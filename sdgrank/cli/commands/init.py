import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sdgrank.cli import column_options as columns
from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import show
from sdgrank.core.phrases import listed
from sdgrank.report.toolkit import terminal

if TYPE_CHECKING:
    from sdgrank.api.init import InitResult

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

    Beside spec.yaml goes its schema, from which editors complete and check it, and with --real
    a study.yaml. No file is ever overwritten.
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
    show(f"Wrote {listed(map(str, project.files))}.")
    if project.ignored:
        show(f"Added {project.ignored} to .gitignore, so that the real data is not committed.")
    for advice, *commands in _next_steps(project, real, tables):
        show(f"\n{advice}")
        for command in commands:
            show(terminal.unbroken(f"  {command}"))


def _next_steps(
    project: "InitResult", real: tuple[str, ...], tables: tuple[Path, ...]
) -> Iterator[tuple[str, ...]]:
    """Each is a sentence and its commands."""
    folder = project.spec.parent
    spec = [] if folder == Path() else [str(project.spec)]
    enter = [shlex.join(["cd", str(folder)])] if spec else []
    rank = shlex.join(["sdgrank", "rank", *spec, *map(str, tables)])
    if tables:
        task = "Fill in each empty `better` and remove" if project.undirected else "Remove"
        yield f"{task} the metrics that you do not need. Then:", rank
    elif real:
        from sdgrank.tables.microdata.source import is_url

        data = ["--real", "URL" if is_url(real[0]) else real[0], "--holdout", "HOLDOUT"]
        rest = [*(["--spec", *spec] if spec else []), "-o", str(options.EVALUATIONS)]
        evaluate = shlex.join(["sdgrank", "evaluate", "FILE...", *data, *rest])
        yield "Check the column types in the spec. Then test your synthetic files:", evaluate, rank
        if any(file.name == "study.yaml" for file in project.files):
            yield (
                "If you have none yet, let a study make them:",
                *enter,
                "sdgrank study",
                "sdgrank rank",
            )
    else:
        yield "Next:", *enter, "sdgrank rank"
