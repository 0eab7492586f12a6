"""A study on the terminal: what will run, and what came of it."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.phrases import counted, figure, listed, percent
from sdgrank.report.grid import REFERENCE_MEANINGS, Grid, GridColumn, column_keys, short
from sdgrank.report.study import formats as study
from sdgrank.report.toolkit import blocks, terminal
from sdgrank.report.toolkit.terminal import BAD, CAUTION, QUIET
from sdgrank.study.config.model import Generator
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.execution.agenda import Agenda
from sdgrank.study.generators import commands
from sdgrank.study.options import Options
from sdgrank.study.plan import Plan
from sdgrank.study.results.summary import Summary
from sdgrank.tables.microdata.roles import Kind

LOG_LINES_SHOWN = 6
MOST_FAILURES_SHOWN = 10


def opening(plan: Plan, agenda: Agenda) -> RenderableType:
    lines = list(_size(plan))
    for dataset in plan.datasets.values():
        if dataset.group:
            lines.append(f"Rows of {dataset.name} with the same {dataset.group} stay together.")
        if dataset.withheld:
            lines.append(f"Generators do not get {listed(dataset.withheld)} of {dataset.name}.")
    title = terminal.heading("Study", plan.study.name or str(plan.study.file))
    return Group(title, terminal.indented(*lines, *_reuse(plan, agenda)), "")


def dry_run(plan: Plan, agenda: Agenda) -> RenderableType:
    protocol = plan.study.protocol
    head = [*_size(plan), f"{percent(protocol.holdout)} held out, seed {protocol.seed}."]
    generators = [(it.name, _generator(it, plan)) for it in plan.study.generators]
    sections = [
        (terminal.heading("Study", plan.study.name or str(plan.study.file)), Group(*head)),
        *((terminal.heading("Data set", it.name), _dataset(it)) for it in plan.datasets.values()),
        (terminal.heading("Generators"), terminal.table(["", ""], generators)),
        (terminal.heading("Metrics"), ", ".join(request.name for request in plan.requests)),
    ]
    verdict = f"{counted(agenda.runs, 'run')} to do. Nothing was run or written."
    parts = [Group(title, terminal.indented(body)) for title, body in sections]
    return terminal.sections([*parts, Group(*_reuse(plan, agenda), verdict)])


def _size(plan: Plan) -> Iterator[str]:
    factors = (
        counted(len(plan.datasets), "data set"),
        counted(len(plan.study.generators), "generator"),
        counted(plan.study.protocol.splits, "split"),
        counted(plan.study.protocol.repeats, "repeat"),
    )
    size = f"{' × '.join(factors)} = {counted(plan.study.run_count, 'run')}"
    if plan.study.protocol.references:
        size += f", and {3 * len(plan.datasets) * plan.study.protocol.splits:,} reference rows"
    yield f"{size}."
    if plan.study.spec_file:
        yield f"With the spec {plan.study.spec_file}."


def _reuse(plan: Plan, agenda: Agenda) -> Iterator[str]:
    if reused := plan.study.run_count - agenda.runs:
        yield (
            f"Reusing {counted(reused, 'result')} whose data, command, settings, seed and sdgrank "
            "version match. --fresh runs everything again."
        )
    if agenda.failures_left:
        yield f"Of those, {agenda.failures_left:,} failed. --force tries them again."
    if agenda.for_files:
        yield f"Repeating {counted(agenda.for_files, 'finished run')} to get the files to keep."


def _dataset(dataset: Dataset) -> RenderableType:
    names = defaultdict(list)
    for column in dataset.typing:
        if column.name in dataset.withheld:
            why = "ignored" if column.kind is Kind.IGNORED else f"{column.kind}: {column.why}"
            names["withheld"].append(f"{column.name} ({why})")
        else:
            names[column.kind if column.kind.measured else "passed on"].append(column.name)
    sizes = f"{len(dataset.strata) - dataset.held_out:,} to train on, {dataset.held_out:,} held out"
    target = f", stratified on {dataset.roles.target}" if dataset.roles.target else ""
    lines = [(kind, ", ".join(columns)) for kind, columns in sorted(names.items())]
    units = f"groups by {dataset.group}" if dataset.group else "rows"
    return terminal.table(["", ""], [(units, sizes + target), *lines])


def _generator(generator: Generator, plan: Plan) -> Text:
    found = plan.fingerprints[generator.name]
    settings = [f"{key}={text}" for key, text in generator.settings.items()]
    words = [generator.builtin, found.library, *settings] if generator.builtin else []
    command = " ".join(filter(None, words)) or " ".join(map(_shown, commands.template(generator)))
    notes = [f"timeout {figure(generator.timeout)} s"] if generator.timeout else []
    if watched := [name for name in found.files if not Path(name).is_absolute()]:
        notes.append(f"runs again if {listed(watched, 'or')} changes")
    return Text.assemble(command, (f"\n{'; '.join(notes)}" if notes else "", QUIET))


def _shown(word: str) -> str:
    return shlex.quote(word) if not word or " " in word else word


def results(summary: Summary) -> RenderableType:
    keys = column_keys(summary.generators)
    parts = []
    for dataset, means in summary.means.items():
        legend = [(keys[it], REFERENCE_MEANINGS.get(it, it)) for it in means if keys[it] != it]
        columns = [GridColumn(keys[it], means[it], it not in summary.generators) for it in means]
        title = terminal.heading(dataset, "means over runs")
        parts.append(Group(title, terminal.indented(terminal.table(["", ""], legend, "rl"))))
        parts.append(Group(Grid(summary.requests, columns)))
    return terminal.sections(parts)


def sections(summary: Summary) -> Iterator[blocks.Section]:
    """The same values for Markdown and notebooks, which are as wide as they need to be."""
    names = [request.name for request in summary.requests]
    for dataset, means in summary.means.items():
        lines = [[name, *(_cell(values[it]) for it in names)] for name, values in means.items()]
        table = blocks.TableBlock(["", *names], lines, "l" + "r" * len(names))
        yield blocks.Section(dataset, "means over runs", [table])


def _cell(number: float | None) -> str:
    return "n/a" if number is None else short(number)


def closing(summary: Summary, options: Options) -> Iterator[RenderableType]:
    """What follows the results: failed runs, warnings, and the files that were written."""
    yield ""
    yield from _failures(summary)
    for caution in study.cautions(summary):
        yield Text.assemble(("warning: ", CAUTION), caution)
    failed = f", of which {summary.failed:,} failed" if summary.failed else ""
    yield f"Wrote {options.table}: {counted(summary.runs, 'run')}{failed}."
    if options.keep:
        yield f"Kept the files in {options.keep}. They are personal data."


def _failures(summary: Summary) -> Iterator[RenderableType]:
    shown = summary.failures[:MOST_FAILURES_SHOWN]
    for failure, sentence in zip(shown, study.failures(summary), strict=False):
        task, outcome, _ = failure.first
        log = [Text(f"| {line}", QUIET) for line in outcome.log.splitlines()[-LOG_LINES_SHOWN:]]
        place = f"First in {task.dataset}, run {task.run}."
        place += " Its log ends, with the data's values masked:" if log else ""
        yield Group(Text.assemble(("failed: ", BAD), sentence), terminal.indented(place, *log))
    if more := len(summary.failures) - len(shown):
        yield f"… and {counted(more, 'other kind')} of failure."
    for (metric, reason), count in summary.undefined.items():
        sentence = f"{metric} in {counted(count, 'run')}: {reason}."
        yield Text.assemble(("no value: ", CAUTION), sentence)
