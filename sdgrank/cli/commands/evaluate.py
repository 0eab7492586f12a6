from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Group
from rich.text import Text

from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output, refuse_to_destroy, tell
from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import quoted
from sdgrank.report.toolkit import blocks, terminal

if TYPE_CHECKING:
    from sdgrank.api.evaluate import EvaluationResult

app = App()


def _split(given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.strip() for text in given for name in text.split(",") if name.strip())


def _names(summary: str) -> Any:
    return typer.Option(callback=_split, metavar="A,B", help=summary)


def _types(given: tuple[str, ...]) -> dict[str, str]:
    for text in given:
        if "=" not in text:
            raise typer.BadParameter(f"{quoted(text)} is not COLUMN=TYPE.", param_hint="'--type'")
    return {text.rpartition("=")[0]: text.rpartition("=")[2].lower() for text in given}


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
        Path, typer.Option(metavar="FILE", help="The table that the generators were fitted on.")
    ],
    holdout: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Real rows that no generator has seen.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column for models to predict.")
    ] = None,
    metrics: Annotated[
        tuple[str, ...], _names("[default: the spec's, or else all that apply]")
    ] = (),
    spec_file: Annotated[
        Path | None,
        typer.Option("--spec", metavar="FILE", help="[default: spec.yaml, if it is there]"),
    ] = None,
    quasi_identifiers: Annotated[
        tuple[str, ...], _names("Columns that an attacker may know.")
    ] = (),
    sensitive: Annotated[tuple[str, ...], _names("Columns that an attacker wants to learn.")] = (),
    protected: Annotated[tuple[str, ...], _names("Columns that define groups, for fairness.")] = (),
    ignore: Annotated[tuple[str, ...], _names("Columns to leave out.")] = (),
    types: Annotated[
        tuple[str, ...],
        typer.Option(
            "--type", metavar="COLUMN=TYPE", help="numeric, date, categorical, identifier or text."
        ),
    ] = (),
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
    force: Annotated[bool, typer.Option("--force", help="Replace a table that exists.")] = False,
) -> None:
    """Compute metrics for synthetic tables.

    Tables are CSV, Parquet or Excel files. A file's stem names its generator, or write NAME=FILE.
    """
    from sdgrank.evaluation.plan import name_files

    files, kinds = name_files(synthetic), _types(types)
    _guard(output, list(files.values()), force=force, checking=check is not None)
    if spec_file is None and options.SPEC.exists():
        spec_file = options.SPEC
        tell(Text(f"Using {spec_file}.", terminal.QUIET))

    # A dossier draws on the evidence of a whole evaluation, not of a few metrics.
    keeps_evidence = output.format == "csv" and output.file is not None and not metrics

    from sdgrank.api.evaluate import evaluate
    from sdgrank.cli.observer import Printer
    from sdgrank.report.toolkit.progress import progress_bar

    with progress_bar("Measuring") as bar:
        result = evaluate(
            real,
            files,
            holdout,
            target,
            metrics,
            references=not no_references,
            seed=seed,
            spec=spec_file,
            quasi_identifiers=quasi_identifiers,
            sensitive=sensitive,
            protected=protected,
            ignore=ignore,
            types=kinds,
            jobs=jobs,
            charts=output.format == "html" or keeps_evidence,
            check=check,
            observer=Printer(bar),
        )
    if output.file and keeps_evidence:
        result.save_evidence(output.file)
    _write(result, output, details=details)
    status = max((error.exit_status for error in result.evaluation.errors), default=0)
    raise typer.Exit(status or int(bool(result.check and not result.check.confirmed)))


def _guard(output: Output, inputs: list[Path], *, force: bool, checking: bool) -> None:
    """Refuse before the work, not after it."""
    from sdgrank.tables.scores.grid import is_table as is_table_name

    if checking and output.format not in ("text", "json"):
        raise UsageError("--check reports as text or json.")
    if output.file is None:
        return
    refuse_to_destroy(output.file, [*inputs, options.SPEC])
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
