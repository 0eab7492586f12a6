"""`sdgrank study`"""

import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output, refuse_to_destroy, tell, warn
from sdgrank.core.errors import InputError, UnfinishedError, UsageError
from sdgrank.core.phrases import counted, quoted
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.markup import json_text

if TYPE_CHECKING:
    from sdgrank.api.run_study import Session
    from sdgrank.study.execution.eta import Eta
    from sdgrank.study.execution.task import Done

SECONDS_BETWEEN_LINES = 30

app = App()


@app.command(
    "study",
    epilog=examples(
        "sdgrank study --dry-run",
        "sdgrank study study.yaml --jobs 4",
        "sdgrank study --cluster tls://head-node:8786 --out results",
        "sdgrank study --keep ~/kept --keep-only ctgan",
    ),
)
@options.output("text", "json")
def command(
    output: Output,
    study_file: Annotated[Path, argument("[STUDY]")] = Path("study.yaml"),
    jobs: Annotated[int, typer.Option(min=1, metavar="N", help="Runs at once.")] = 1,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler. It gets the real rows.")
    ] = None,
    allow_plaintext: Annotated[
        bool, typer.Option("--allow-plaintext", help="Allow a remote cluster without TLS.")
    ] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For evaluations.csv.")] = Path(),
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
      version: 1
      datasets:
        patients: {file: patients.csv, target: outcome}
      generators:
        marginals: {builtin: marginals}
        mine: {command: [python, gen.py, "{train}", "{output}", "{seed}"]}
    """
    if os.name != "posix":
        raise UsageError("Studies run on Linux and macOS. On Windows, use WSL.")
    if not study_file.exists():
        raise UnfinishedError(
            f"There is no {study_file}. `sdgrank study --help` shows a small one."
        )

    from sdgrank.api.run_study import RUNS, STORE, TABLE, Options, open_session
    from sdgrank.report.study import formats as study
    from sdgrank.report.study import text as study_text

    own_files = [(out / name).resolve() for name in (TABLE, RUNS, STORE)]
    if output.file and output.file.resolve() in own_files:
        raise UsageError(f"The study writes {output.file} itself. -o is for its summary.")
    chosen = Options(
        jobs=jobs,
        cluster=cluster,
        allow_plaintext=allow_plaintext,
        out=out,
        keep=keep,
        keep_only=keep_only,
        fresh=fresh,
        force=force,
    )
    with open_session(study_file, chosen, dry_run=dry_run) as session:
        if output.file:
            refuse_to_destroy(output.file, session.plan.inputs())
        for caution in session.cautions:
            warn(caution)
        if dry_run:
            output.write(
                text=lambda: study_text.dry_run(session.plan, session.agenda),
                json=lambda: json_text(study.plan_document(session.plan, session.agenda)),
            )
        else:
            tell(study_text.opening(session.plan, session.agenda))
            _run(session, output)


def _run(session: "Session", output: Output) -> None:
    from sdgrank.report.study import formats as study
    from sdgrank.report.study import text as study_text

    # A batch system ends a job with this signal, which must clean up as Ctrl-C does.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        studied = session.run(_progress, warn)
    except KeyboardInterrupt:
        tell("Finished runs are saved. Run the study again, without --fresh, to resume.")
        raise
    finally:
        signal.signal(signal.SIGTERM, earlier)
    summary = studied.summary
    output.write(text=lambda: studied, json=studied.to_json)
    tell("")
    for gap in study_text.gaps(summary):
        tell(gap)
    for caution in study.cautions(summary):
        warn(caution)
    failed = f", of which {summary.failed:,} failed" if summary.failed else ""
    tell(f"Wrote {studied.table}: {counted(summary.runs, 'run')}{failed}.")
    if session.keep:
        tell(f"Kept the files in {session.keep.folder}. They are personal data.")
    if summary.failed == summary.runs:
        raise InputError("Every run failed.")


@contextmanager
def _progress(pace: "Eta") -> Iterator[Callable[["Done"], None]]:
    """A bar on a terminal; in a log, a line now and then. Failures show as they begin."""
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    from sdgrank.report.study.text import progress

    screen = terminal.console(stderr=True)
    columns = (BarColumn(24), TimeElapsedColumn(), "{task.description}")
    start = last_line = time.monotonic()
    failing = set()

    def say(message: str | Text) -> None:
        screen.print(Text.from_ansi(terminal.render(message, screen).rstrip()))

    def update(done: "Done") -> None:
        nonlocal last_line
        now, task = time.monotonic(), done.task
        if done.outcome.failure and task.name not in failing:
            failing.add(task.name)
            say(f"{quoted(task.name)} {done.outcome.failure}. The study goes on.")
        if screen.is_terminal:
            bar.update(line, completed=pace.finished, description=progress(pace, now - start))
        elif now - last_line > SECONDS_BETWEEN_LINES:
            last_line = now
            say(progress(pace, now - start))

    hidden = not screen.is_terminal
    with Progress(
        *columns, console=screen, transient=True, disable=hidden, refresh_per_second=2
    ) as bar:
        line = bar.add_task(progress(pace, 0), total=pace.total)
        yield update
