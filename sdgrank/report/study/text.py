"""What came of a study, on the terminal and in a notebook."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.phrases import counted
from sdgrank.evaluation.result import Evaluation
from sdgrank.ranking.leak_verdict import Finding
from sdgrank.report.evaluation.standing import standing_sections
from sdgrank.report.grid import REFERENCE_MEANINGS, GridColumn, ValueGrid, column_keys, short
from sdgrank.report.leaks import leak_sections
from sdgrank.report.study import formats
from sdgrank.report.toolkit import blocks, terminal
from sdgrank.report.toolkit.terminal import BAD, CAUTION, QUIET
from sdgrank.study.options import Options
from sdgrank.study.plan import EPSILON
from sdgrank.study.results.describe import MEASURED_OUTSIDE
from sdgrank.study.results.summary import Summary

MOST_FAILURES_SHOWN = 10


def results(summary: Summary) -> RenderableType:
    parts: list[RenderableType] = [blocks.to_terminal([it]) for it in leak_sections(summary.leaks)]
    for dataset, evaluation in summary.evaluations.items():
        keys = column_keys([row.name for row in evaluation.rows if not row.reference])
        means = summary.means[dataset]
        legend = [(keys[it], REFERENCE_MEANINGS.get(it, it)) for it in means if keys[it] != it]
        columns = [
            GridColumn(keys[it.name], means[it.name], it.reference) for it in evaluation.rows
        ]
        title = terminal.heading(dataset, "means over runs")
        parts.append(Group(title, terminal.indented(terminal.table(["", ""], legend, "rl"))))
        parts += [blocks.to_terminal([it]) for it in standing_sections(evaluation, keys)]
        parts.append(Group(ValueGrid(summary.requests, columns)))
    return terminal.sections([*parts, *(Text(it, QUIET) for it in _limits(summary))])


def verdict_of(name: str, summary: Summary) -> RenderableType:
    """All that needs saying when a generator's file is fetched from a finished study."""
    return blocks.to_terminal(
        leak_sections({it: summary.leaks[it] for it in {name} & {*summary.leaks}})
    )


def sections(summary: Summary) -> Iterator[blocks.Section]:
    """The same values for Markdown and notebooks, which are as wide as they need to be."""
    yield from leak_sections(summary.leaks)
    for dataset, evaluation in summary.evaluations.items():
        notes = map(blocks.note, _limits(summary))
        yield blocks.Section(dataset, "means over runs", [_table(evaluation), *notes])
        yield from standing_sections(evaluation, {it.name: it.name for it in evaluation.rows})


def _table(evaluation: Evaluation) -> blocks.TableBlock:
    names = [request.name for request in evaluation.requests]
    lines = [[row.name, *(_cell(row.values[it].number) for it in names)] for row in evaluation.rows]
    return blocks.TableBlock(["", *names], lines, "l" + "r" * len(names))


def _cell(number: float | None) -> str:
    return "n/a" if number is None else short(number)


def _limits(summary: Summary) -> list[str]:
    return [MEASURED_OUTSIDE] if any(it.metric.id == EPSILON for it in summary.requests) else []


def closing(
    summary: Summary, options: Options, released: Sequence[Path]
) -> Iterator[RenderableType]:
    """What follows the results: failed runs, warnings, the files, and what to do next."""
    yield ""
    yield from _failures(summary, options)
    for caution in formats.cautions(summary):
        yield Text.assemble(("warning: ", CAUTION), caution)
    failed = f", of which {summary.failed:,} failed" if summary.failed else ""
    yield f"Wrote {options.table}: {counted(summary.runs, 'run')}{failed}."
    if options.keep:
        yield f"Kept the files in {options.keep}. They are personal data."
    if options.release:
        yield from _release(options.release, released, summary)
    elif summary.failed < summary.runs and options.out == Path():
        yield "Next, `sdgrank rank`. `sdgrank study --release NAME` then gives the winner's file."


def _release(name: str, paths: Sequence[Path], summary: Summary) -> Iterator[RenderableType]:
    verdict = summary.leaks.get(name)
    if verdict and verdict.finding is Finding.FOUND:
        yield Text(f"{name} exposes people. What it made in its first run is personal data:", BAD)
        yield from (terminal.unbroken(str(path)) for path in paths)
        return
    yield f"This is what {name} made in its first run, as it was evaluated. To release it:"
    for path in paths:
        words = ["sdgrank", "record", "release", str(path), "--generator", name]
        yield terminal.unbroken(f"{shlex.join(words)} --purpose PURPOSE")


def _failures(summary: Summary, options: Options) -> Iterator[RenderableType]:
    shown = summary.failures[:MOST_FAILURES_SHOWN]
    for failure in shown:
        sentence = Text.assemble(("failed: ", BAD), formats.failure_sentence(failure))
        yield Group(sentence, terminal.indented(*formats.failure_advice(failure, options)))
    if more := len(summary.failures) - len(shown):
        yield f"… and {counted(more, 'other kind')} of failure."
    for (metric, reason), count in summary.undefined.items():
        sentence = Text(f"{metric} in {counted(count, 'run')}: {reason}.")
        yield Text.assemble(("no value: ", CAUTION), sentence)
