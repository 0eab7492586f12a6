import shlex
from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import show
from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.files import shipped, write_new
from sdgrank.core.phrases import listed
from sdgrank.report.toolkit import terminal

app = App()


@app.command(
    "init",
    epilog=examples(
        "sdgrank init example",
        "sdgrank init --from results.csv",
        "sdgrank init --real train.csv --target income",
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
        Path | None, typer.Option(metavar="DATA", help="Draft a spec for this real data.")
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="With --real: the column that models predict."),
    ] = None,
) -> None:
    """Start a project: a working example, or a draft spec.

    Beside spec.yaml goes its schema, from which editors complete and check it. No file is ever
    overwritten.
    """
    from sdgrank.spec.schema import schema_text
    from sdgrank.spec.write import SCHEMA_COMMENT, SCHEMA_FILE

    if tables and real:
        raise UsageError("Give either --from or --real.")
    if target and not real:
        raise UsageError("--target goes with --real.")
    names = [options.SPEC.name, *([] if tables or real else [options.EVALUATIONS.name])]
    if existing := [str(folder / name) for name in names if (folder / name).exists()]:
        raise InputError(
            f"sdgrank will not overwrite {listed(existing)}. "
            "Name another folder, as in `sdgrank init example`."
        )

    spec, advice, commands = _draft(folder, tables, real, target)
    files = {options.SPEC.name: SCHEMA_COMMENT + spec.removeprefix(SCHEMA_COMMENT)}
    files |= {name: shipped("specs", "paper", name) for name in names[1:]}
    if not (folder / SCHEMA_FILE).exists():
        files[SCHEMA_FILE] = schema_text("spec")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write_new(folder / name, text)
    show(f"Wrote {listed(str(folder / name) for name in files)}.\n\n{advice}")
    for words in commands:
        show(terminal.unbroken(f"  {shlex.join(words)}"))


def _draft(
    folder: Path, tables: tuple[Path, ...], real: Path | None, target: str | None
) -> tuple[str, str, list[list[str]]]:
    """The spec's text, what to do with it, and the commands to run then."""
    spec = [] if folder == Path() else [str(folder / options.SPEC)]
    if real:
        from sdgrank.drafting.from_data import draft_for_data

        data = ["--real", str(real), "--holdout", "HOLDOUT", *(["--spec", *spec] if spec else [])]
        evaluate = ["sdgrank", "evaluate", "FILE...", *data, "-o", str(options.EVALUATIONS)]
        advice = "Adjust it. Then measure synthetic files, or have `sdgrank study` make them:"
        return draft_for_data(real, target), advice, [evaluate, ["sdgrank", "rank", *spec]]
    if tables:
        from sdgrank.drafting.from_scores import draft_for_table

        text, undirected = draft_for_table(tables, _built_in())
        task = "Fill in each empty `better` and remove" if undirected else "Remove"
        rank = ["sdgrank", "rank", *spec, *map(str, tables)]
        return text, f"{task} the metrics that you do not need. Then:", [rank]
    enter = [["cd", str(folder)]] if spec else []
    return shipped("specs", "paper", "spec.yaml"), "Next:", [*enter, ["sdgrank", "rank"]]


def _built_in() -> dict[str, tuple[str, str]]:
    from sdgrank.metrics.metric import Family
    from sdgrank.metrics.registry import METRICS

    own = (Family.PRIVACY, Family.FAIRNESS, Family.COST)
    return {
        name: (
            str(metric.family) if metric.family in own else "utility",
            metric.better if metric.to is None else f"closer, to: {metric.to:g}",
        )
        for name, metric in METRICS.items()
    }
