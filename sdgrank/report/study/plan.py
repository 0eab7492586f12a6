"""What a study will do, on the terminal."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.phrases import counted, figure, listed, percent
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.terminal import QUIET
from sdgrank.study.config.model import Generator
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.execution.agenda import Agenda
from sdgrank.study.execution.task import Task
from sdgrank.study.generators import commands
from sdgrank.study.generators.catalogue import BUILTINS
from sdgrank.study.plan import Plan
from sdgrank.tables.microdata.roles import AS_TOLD, Kind


def opening(plan: Plan) -> RenderableType:
    """Shows each column whose type was guessed, before any generator gets it."""
    lines: list[RenderableType] = [*_size(plan)]
    for dataset in plan.datasets.values():
        if dataset.units.column:
            lines.append(
                f"Rows of {dataset.name} with the same {dataset.units.column} stay together."
            )
        if withheld := [column.name for column in dataset.withheld]:
            lines.append(f"Generators do not get {listed(withheld)} of {dataset.name}.")
        if any(column.why != AS_TOLD for column in dataset.typing):
            lines.append(f"The columns of {dataset.name}, as read. `types` overrules a guess.")
            lines.append(terminal.indented(terminal.table(["", ""], _columns(dataset))))
    return Group(_title(plan), terminal.indented(*lines))


def trying(trials: Sequence[Task]) -> str:
    return (
        f"{listed(it.name for it in trials)} may load files that sdgrank cannot see, so one run "
        "is repeated to check that it makes the same file."
    )


def reuse(plan: Plan, agenda: Agenda) -> Iterator[str]:
    if reused := agenda.reused:
        yield (
            f"Reusing {counted(reused, 'result')} whose data, program, settings, seed and "
            "libraries match. --fresh runs everything again."
        )
    if agenda.failures_left:
        yield f"Of those, {agenda.failures_left:,} failed. --force tries them again."
    if agenda.for_files:
        runs = counted(len(agenda.for_files), "finished run")
        yield f"Repeating {runs} to get the files to keep."


def dry_run(plan: Plan, agenda: Agenda, trials: Sequence[Task]) -> RenderableType:
    protocol = plan.study.protocol
    head = [*_size(plan), f"{percent(protocol.holdout)} held out, seed {protocol.seed}."]
    generators = [(it.name, _generator(it, plan)) for it in plan.study.generators]
    sections = [
        (_title(plan), Group(*head)),
        *((terminal.heading("Data set", it.name), _dataset(it)) for it in plan.datasets.values()),
        (terminal.heading("Generators"), terminal.table(["", ""], generators)),
        (terminal.heading("Metrics"), ", ".join(request.name for request in plan.requests)),
    ]
    closing = [
        *([trying(trials)] if trials else []),
        *reuse(plan, agenda),
        f"{counted(agenda.runs, 'run')} to do. Nothing was run or written.",
    ]
    parts = [Group(title, terminal.indented(body)) for title, body in sections]
    return terminal.sections([*parts, Group(*closing)])


def _title(plan: Plan) -> RenderableType:
    return terminal.heading("Study", plan.study.name or str(plan.study.file))


def _size(plan: Plan) -> Iterator[str]:
    study = plan.study
    factors = (
        counted(len(plan.datasets), "data set"),
        counted(len(study.generators), "generator"),
        counted(study.protocol.splits, "split"),
        counted(study.protocol.repeats, "repeat"),
    )
    size = f"{' × '.join(factors)} = {counted(study.run_count, 'run')}"
    yield (
        f"{size}, and the reference rows of each split."
        if study.protocol.references
        else f"{size}."
    )
    if study.spec_file:
        yield f"With the spec {study.spec_file}."


def _dataset(dataset: Dataset) -> RenderableType:
    units = dataset.units
    sizes = f"{units.trained_on:,} to train on, {units.held_out:,} held out"
    target = f", stratified on {dataset.target}" if dataset.target else ""
    noun = f"groups by {units.column}" if units.column else "rows"
    return terminal.table(["", ""], [(noun, sizes + target), *_columns(dataset)])


def _columns(dataset: Dataset) -> list[tuple[str, str]]:
    names, given, stand_ins = defaultdict(list), dataset.given, dataset.stand_ins
    for column in dataset.typing:
        if column.name not in given:
            why = "ignored" if column.kind is Kind.IGNORED else f"{column.kind}: {column.why}"
            names["withheld"].append(f"{column.name} ({why})")
        elif column.name in stand_ins:
            names["stand-in keys"].append(column.name)
        else:
            names[column.kind if column.kind.measured else "passed on"].append(column.name)
    return [(kind, ", ".join(columns)) for kind, columns in sorted(names.items())]


def _generator(generator: Generator, plan: Plan) -> Text:
    found = plan.fingerprints[generator.name]
    settings = [f"{key}={text}" for key, text in generator.settings.items()]
    library = found.library and f"({BUILTINS[generator.builtin].library} {found.library})"
    words = [generator.builtin, library, *settings] if generator.builtin else []
    command = " ".join(filter(None, words)) or " ".join(map(_shown, commands.template(generator)))
    notes = [f"epsilon {figure(generator.epsilon)}"] if generator.epsilon else []
    notes += ["secret seeds"] if generator.secret_bits else []
    notes += [f"timeout {figure(generator.timeout)} s"] if generator.timeout else []
    if watched := [name for name in found.files if not Path(name).is_absolute()]:
        notes.append(f"runs again if {listed(watched, 'or')} changes")
    return Text.assemble(command, (f"\n{'; '.join(notes)}" if notes else "", QUIET))


def _shown(word: str) -> str:
    return shlex.quote(word) if not word or " " in word else word
