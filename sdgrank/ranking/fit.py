"""Whether a table has what a spec needs."""

from collections.abc import Iterable, Iterator, Sequence

from sdgrank.core.errors import Problem
from sdgrank.core.phrases import listed, nearest, quoted
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.panel import Panel
from sdgrank.spec.model import Purpose, Spec

_MOST_GUESSES = 20
_OR_COUNT_IT = "or set `method: {missing: worst}` to count it against the generator."


def table_problems(spec: Spec, table: Evaluations, purposes: Iterable[Purpose]) -> list[Problem]:
    origin = table.origin
    problems = []

    def add(code: str, message: str, line: int | None = None) -> None:
        problems.append(Problem(origin.file, line, code, message))

    needed = dict.fromkeys(name for purpose in purposes for name in purpose.metrics)
    taken = {spec.metrics[name].column for name in table.values}
    free = set(origin.metric_names) - taken
    for index, name in enumerate(name for name in needed if name not in table.values):
        column = spec.metrics[name].column
        match = nearest(column, free) if index < _MOST_GUESSES else None
        fix = f"If it is {quoted(match)}, give that as its `column`." if match else "Add it."
        message = f"The table has no metric {quoted(column)}, which the spec needs. {fix}"
        add("missing-metric", message, origin.header_row)
    if not table.generators:
        add("no-generators", "The table has no generator to rank.")
    if both := sorted(set(table.generators) & set(table.references)):
        message = f"Only some rows of {listed(map(quoted, both))} are references. Mark all or none."
        add("reference", message)
    for key, wanted, found in (
        ("generators", spec.generators, table.generators),
        ("datasets", spec.datasets, table.datasets),
    ):
        if wanted and (lacking := sorted(set(wanted) - set(found))):
            message = f"The table lacks {listed(map(quoted, lacking))}, of the spec's `{key}`."
            add(key, message)
        if wanted and (extra := sorted(set(found) - {*wanted, ""})):
            message = f"The table has {listed(map(quoted, extra))}, not among the spec's `{key}`."
            add(key, message)
    return problems


def missing_value_problems(
    panel: Panel, generators: Sequence[str], metrics: Iterable[str]
) -> Iterator[Problem]:
    table, origin = panel.evaluations, panel.evaluations.origin
    for generator in generators:
        for label in panel.absent[generator]:
            message = f"There is no row for {label}, which others have. Add it, {_OR_COUNT_IT}"
            yield Problem(origin.file, None, "missing-row", message)
    among = set(generators)
    for metric in metrics:
        for at in [at for at, cell in enumerate(table.values[metric]) if cell is None]:
            if (label := table.labels[at]).generator in among:
                message = f"{label} has no value for {quoted(metric)}. Fill it in, {_OR_COUNT_IT}"
                if place := origin.missing_cells.get((label.key, metric)):
                    yield Problem(place.file, place.row, "missing-value", f"{place}: {message}")
                else:
                    yield Problem(origin.file, None, "missing-value", message)
