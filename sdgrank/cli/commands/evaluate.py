from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Group
from rich.text import Text

from sdgrank.cli import column_options as columns
from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output, tell
from sdgrank.core import gitignore
from sdgrank.core.errors import UsageError
from sdgrank.core.outputs import check_destination, refuse_input
from sdgrank.core.phrases import listed
from sdgrank.core.project import evidence_file
from sdgrank.report.toolkit import blocks, terminal

if TYPE_CHECKING:
    from sdgrank.api.evaluate import EvaluationResult

app = App()


@app.command(
    "evaluate",
    epilog=examples(
        "sdgrank evaluate synthetic/*.csv --real train.csv --holdout test.csv",
        "sdgrank evaluate ctgan=out.csv --real train.csv --metrics hellinger,pcd",
        "sdgrank evaluate synthetic/*.csv --real train.csv -o evaluations.csv",
        "sdgrank evaluate synthetic/*.csv --real train.csv --check evaluations.csv",
    ),
)
@options.output("text", "json", "csv", "markdown", "html")
def command(
    output: Output,
    synthetic: Annotated[tuple[str, ...], argument("SYNTHETIC...")],
    real: Annotated[
        tuple[str, ...],
        typer.Option(metavar="DATA", help="The table that the generators were fitted on."),
    ],
    holdout: Annotated[
        tuple[str, ...], typer.Option(metavar="DATA", help="Real rows that no generator has seen.")
    ] = (),
    metrics: Annotated[
        tuple[str, ...],
        columns.names("[default: the spec's and the leak tests, or all that apply]"),
    ] = (),
    spec_file: Annotated[
        Path | None,
        typer.Option("--spec", metavar="FILE", help="[default: spec.yaml, if it is there]"),
    ] = None,
    plugins: Annotated[
        tuple[Path, ...],
        typer.Option("--plugin", metavar="FILE.py", help="Run this file of your own metrics."),
    ] = (),
    target: columns.Target = None,
    person: columns.Person = None,
    order: columns.Order = None,
    weight: columns.Weight = None,
    quasi_identifiers: columns.QuasiIdentifiers = (),
    sensitive: columns.Sensitive = (),
    protected: columns.Protected = (),
    ignore: columns.Ignore = (),
    types: columns.Types = (),
    formats: columns.Formats = (),
    missing: columns.Missing = (),
    seed: Annotated[int, typer.Option(min=0, metavar="N")] = 0,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Threads. [default: every core]")
    ] = None,
    no_references: Annotated[
        bool, typer.Option("--no-references", help="Omit reference rows and intervals.")
    ] = False,
    details: Annotated[
        bool, typer.Option("--details", help="Show values by column, pair and model.")
    ] = False,
    check: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Confirm a table that was computed before.")
    ] = None,
    exposed: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="List the exposed rows by number, in a private folder."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a table that exists.")] = False,
) -> None:
    """Test synthetic tables for leaks, and measure them.

    Says first whether any table exposes real people. A table is a file (CSV, Parquet, Excel, SAS,
    SPSS, Stata) or a database's URL; linked tables are a folder. A file's stem names its
    generator, or write NAME=FILE.
    """
    from sdgrank.evaluation.plan import name_files

    files = name_files(synthetic)
    inputs = [*map(Path, (*real, *holdout)), *(it for it in files.values() if isinstance(it, Path))]
    _guard(output, inputs, force=force, checking=check is not None)
    if spec_file is None and options.SPEC.exists():
        spec_file = options.SPEC
        tell(Text(f"Using {spec_file}.", terminal.QUIET))

    # A dossier draws on the evidence of a whole evaluation, not of a few metrics.
    keeps_evidence = output.format == "csv" and output.file is not None and not metrics
    if output.file and keeps_evidence:
        check_destination(evidence_file(output.file), inputs)

    from sdgrank.api.evaluate import evaluate
    from sdgrank.cli.observer import Printer
    from sdgrank.report.toolkit.progress import progress_bar

    with progress_bar("Measuring") as bar:
        result = evaluate(
            columns.one(real, "--real") or "",
            files,
            columns.one(holdout, "--holdout"),
            target,
            metrics,
            references=not no_references,
            seed=seed,
            spec=spec_file,
            plugins=plugins,
            quasi_identifiers=quasi_identifiers,
            sensitive=sensitive,
            protected=protected,
            ignore=ignore,
            types=columns.types(types),
            formats=columns.formats(formats),
            missing=missing,
            person=person,
            order=order,
            weight=weight,
            jobs=jobs,
            charts=output.format == "html" or keeps_evidence,
            check=check,
            exposed=exposed,
            observer=Printer(bar),
        )
    if output.file and keeps_evidence:
        result.save_evidence(output.file)
    _write(result, output, details=details)
    leaks = result.evaluation.leaks
    personal = [it for name, it in files.items() if name in leaks and leaks[name].people]
    _keep_out_of_git(Path(real[0]), [*map(Path, holdout), *personal])
    if exposed:
        tell(f"The exposed rows are listed in {exposed}, which is private. Do not share it.")
    status = max((error.exit_status for error in result.evaluation.errors), default=0)
    raise typer.Exit(status or int(bool(result.check and not result.check.confirmed)))


def _keep_out_of_git(real: Path, personal: list[Path]) -> None:
    """Where `init` has kept the real data out of git, other files of real people follow it."""
    folder = Path()
    if not gitignore.has_rule(folder, gitignore.rule_for(real, folder)):
        return
    added = []
    for path in filter(Path.exists, personal):
        if (rule := gitignore.rule_for(path, folder)) and gitignore.add_rule(folder, rule):
            added.append(path)
    if added:
        tell(f"Added {listed(map(str, added))} to .gitignore, so that no real person is committed.")


def _guard(output: Output, inputs: list[Path], *, force: bool, checking: bool) -> None:
    """Refuse before the work, not after it."""
    from sdgrank.tables.scores.grid import is_table as is_table_name

    if checking and output.format not in ("text", "json"):
        raise UsageError("--check reports as text or json.")
    if output.file is None:
        return
    refuse_input(output.file, [*inputs, options.SPEC])
    if not output.file.absolute().parent.is_dir():
        raise UsageError(f"There is no folder {output.file.parent} to write into.")
    is_table = output.format == "csv" or is_table_name(output.file)
    if is_table and output.file.is_file() and not force:
        raise UsageError(f"{output.file} exists already. Add --force to replace it.")


def _write(result: "EvaluationResult", output: Output, *, details: bool) -> None:
    from sdgrank.report.evaluation import confirmation, sections, text
    from sdgrank.report.leaks import leak_sections

    if check := result.check:
        output.write(
            text=lambda: confirmation.to_terminal(check), json=lambda: confirmation.to_json(check)
        )
        return
    # The verdict must reach the user, whichever file the rest goes to.
    told = leak_sections(result.evaluation.leaks) if output.file or output.format == "csv" else []
    if output.format == "csv":
        told += sections.undefined_values(result.evaluation)
    if told:
        tell(Group(blocks.to_terminal(told), ""))
    output.write(
        text=lambda: text.to_terminal(result.evaluation, details=details),
        json=result.to_json,
        csv=result.to_csv,
        markdown=result.to_markdown,
        html=result.to_html,
    )
