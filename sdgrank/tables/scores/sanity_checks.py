"""Finds totals and misspelt names, which would move the others' places if they were ranked."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from sdgrank.core.errors import Problem
from sdgrank.core.phrases import nearest, quoted
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.spec.model import Spec
from sdgrank.tables.scores.sheet import folded
from sdgrank.tables.scores.vocabulary import SUMMARIES, spread_columns


def sanity_checks(spec: Spec, table: Evaluations) -> Iterator[Problem]:
    for code, messages in (
        ("summary-row", _summary_labels(spec, table)),
        ("summary-row", _summaries_of_runs(table)),
        ("spelling", _respelt_generators(spec, table)),
        ("spelling", _respelt_datasets(spec, table)),
        ("generators", _named_after_datasets(spec, table)),
        ("reference", _misspelt_references(spec, table)),
    ):
        yield from (Problem(table.origin.file, None, code, message) for message in messages)


def _summary_labels(spec: Spec, table: Evaluations) -> Iterator[str]:
    for names, key, stated in (
        (table.generators, "generators", spec.generators),
        (table.datasets, "datasets", spec.datasets),
    ):
        spreads = spread_columns(names)
        for name in names if len(names) > 1 else ():
            if (folded(name) in SUMMARIES or name in spreads) and name not in stated:
                yield (
                    f"{quoted(name)} looks like a summary, not one of the {key}. Remove it. "
                    f"If it is one, list them all under `{key}` in the spec."
                    + (" A reference row goes under `table.references`." * (key == "generators"))
                )


def _summaries_of_runs(table: Evaluations) -> Iterator[str]:
    runs = {label.run for label in table.labels}
    suspect = {run for run in runs if not run or folded(run) in SUMMARIES}
    for label in table.labels if suspect and len(runs) > 1 else ():
        if label.run in suspect and len(table.rows[label.generator][label.dataset]) > 1:
            what = f"{label} looks like a summary of its other runs"
            if not label.run:
                what = f"{label} has a row with no run beside its runs"
            yield f"{what}. Remove that row, or give it a run of its own."


def _respelt_generators(spec: Spec, table: Evaluations) -> Iterator[str]:
    """Two spellings are two generators only if both were measured on the same occasion."""

    def measured(generator: str) -> set[tuple[str, str, str]]:
        return {
            (dataset, table.labels[at].run, metric)
            for dataset, rows in table.rows[generator].items()
            for at in rows
            for metric, cells in table.values.items()
            if cells[at] is not None
        }

    for first, second in _look_alike(table.generators) if not spec.generators else ():
        if measured(first).isdisjoint(measured(second)):
            yield _respelt(first, second, "generators")


def _respelt_datasets(spec: Spec, table: Evaluations) -> Iterator[str]:
    for first, second in _look_alike(table.datasets) if not spec.datasets else ():
        yield _respelt(first, second, "datasets")


def _named_after_datasets(spec: Spec, table: Evaluations) -> Iterator[str]:
    """Files named `adult_gan` and `census_gan` would each be ranked against the other's absence."""
    if spec.generators or len(table.datasets) < 2:
        return
    lone = {name: next(iter(it)) for name in table.generators if len(it := table.rows[name]) == 1}
    fix = "Give a generator the same name in every data set, or rank each data set on its own."
    if len(lone) == len(table.generators):
        yield f"No generator's name occurs in two data sets, so they cannot be compared. {fix}"
        return
    stems: dict[str, str] = {}
    for name, dataset in lone.items():
        first = stems.setdefault(folded(name).replace(folded(dataset), "\0"), name)
        if lone[first] != dataset and folded(dataset) in folded(name):
            yield f"{quoted(first)} and {quoted(name)} differ only in their data sets' names. {fix}"
            return


def _look_alike(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    spellings: dict[str, str] = {}
    for name in names:
        visible = "".join(it for it in name if unicodedata.category(it) != "Cf")
        if (first := spellings.setdefault(folded(visible), name)) != name:
            yield first, name


def _respelt(first: str, second: str, key: str) -> str:
    return (
        f"{quoted(first)} and {quoted(second)} differ only in case, spaces or unseen characters. "
        f"Spell them alike, or list all the `{key}` in the spec."
    )


def _misspelt_references(spec: Spec, table: Evaluations) -> Iterator[str]:
    marked = set(map(folded, table.references))
    for name in (name for name in spec.table.references if folded(name) not in marked):
        longer = (it for it in table.generators if folded(name) in re.split("[ _-]", folded(it)))
        if match := nearest(name, table.generators, likeness=0.75) or next(longer, None):
            yield (
                f"The spec's `table.references` has {quoted(name)}, but the table has "
                f"{quoted(match)}. Spell them alike, or remove it from the spec."
            )
