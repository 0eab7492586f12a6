"""`sdgrank study`"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output, tell, warn
from sdgrank.core.errors import InputError, UnfinishedError, UsageError
from sdgrank.core.outputs import refuse_input
from sdgrank.report.toolkit import blocks, terminal
from sdgrank.report.toolkit.markup import json_text

app = App()


@app.command(
    "study",
    epilog=examples(
        "sdgrank study --dry-run",
        "sdgrank study study.yaml --jobs 4",
        "sdgrank study --cluster tls://head-node:8786 --out results",
        "sdgrank study --release cart",
    ),
)
@options.output("text", "json", "markdown")
def command(
    output: Output,
    study_file: Annotated[Path, argument("[STUDY]")] = Path("study.yaml"),
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Runs at once, each on one core.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler. It gets the real rows.")
    ] = None,
    allow_plaintext: Annotated[
        bool, typer.Option("--allow-plaintext", help="Allow a remote cluster without TLS.")
    ] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For evaluations.csv.")] = Path(),
    release: Annotated[
        str | None, typer.Option(metavar="NAME", help="Save this generator's evaluated file.")
    ] = None,
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep splits, synthetic files and logs.")
    ] = None,
    keep_only: Annotated[
        tuple[str, ...], typer.Option(metavar="NAME", help="Keep only this generator's files.")
    ] = (),
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse no earlier result.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a table that exists, and retry failed runs.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would run.")] = False,
) -> None:
    """Split the data, run generators and measure what they make.

    STUDY is study.yaml unless you name another. It runs the commands in that file, so read one
    that others wrote. A study that was stopped resumes where it was. A small study file:

    \b
      version: 2
      datasets:
        patients: {file: patients.csv, target: outcome}
      generators:
        cart: {builtin: cart}
        mine: {command: [python, gen.py, "{train}", "{output}", "{seed}"]}
    """
    if os.name != "posix":
        raise UsageError("Studies need Linux. On Windows, use WSL.")
    if not study_file.exists():
        raise UnfinishedError(
            f"There is no {study_file}. `sdgrank study --help` shows a small one."
        )

    from sdgrank.report.study import formats, text
    from sdgrank.report.study import plan as plan_text
    from sdgrank.report.study.progress import show_progress
    from sdgrank.study.options import Options
    from sdgrank.study.session import open_session

    if dry_run and output.format == "markdown":
        raise UsageError("A dry run is shown as text or as json.")
    chosen = Options(out, jobs, cluster, allow_plaintext, keep, keep_only, fresh, force, release)
    if output.file and output.file.resolve() in map(Path.resolve, chosen.outputs):
        raise UsageError(f"The study writes {output.file} itself. -o is for its summary.")
    with open_session(study_file, chosen, warn, dry_run=dry_run) as session:
        plan, trials = session.plan, session.trial_runs()
        if output.file:
            refuse_input(output.file, plan.inputs())
        for caution in session.cautions:
            warn(caution)
        if dry_run:
            output.write(
                text=lambda: plan_text.dry_run(plan, session.agenda(), trials),
                json=lambda: json_text(formats.plan_document(plan, session.agenda())),
            )
            return
        tell(plan_text.opening(plan))
        with _resumable():
            if trials:
                tell(terminal.indented(plan_text.trying(trials)))
                session.drop_stale_results()
            agenda = session.agenda()
            tell(terminal.indented(*plan_text.reuse(plan, agenda), ""))
            summary = session.run(agenda, show_progress)
        released = session.released()
    fetched = release if agenda.runs == len(agenda.for_files) and not force else None
    output.write(
        text=lambda: text.verdict_of(fetched, summary) if fetched else text.results(summary),
        json=lambda: json_text(formats.to_document(summary, chosen, agenda.reused, released)),
        markdown=lambda: blocks.to_markdown(text.sections(summary)),
    )
    for line in text.closing(summary, chosen, released):
        tell(line)
    if summary.failed == summary.runs:
        raise InputError("Every run failed.")


@contextmanager
def _resumable() -> Iterator[None]:
    # A batch system ends a job with this signal, which must clean up as Ctrl-C does.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        tell("Finished runs are saved. Run the study again, without --fresh, to resume.")
        raise
    finally:
        signal.signal(signal.SIGTERM, earlier)
