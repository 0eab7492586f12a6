"""Each value as a place between no skill and fresh real rows, for readers who know no metric."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.metrics.metric import Family, Request
from sdgrank.report.toolkit.blocks import Section, TableBlock, note

TITLE = "How useful is each table?"
EXPLANATION = "0% is what no skill gives, and 100% is as good as fresh real rows."


class StandingRow(NamedTuple):
    request: Request
    shares: list[float | None]
    """One for each of `measured_rows`."""


def measured_rows(evaluation: Evaluation) -> list[Row]:
    return [row for row in evaluation.rows if not row.reference and row.error is None]


def standings(evaluation: Evaluation) -> Iterator[StandingRow]:
    rows = measured_rows(evaluation)
    for request in evaluation.requests:
        scale = evaluation.scales.get(request.name)
        if scale and request.metric.family is not Family.PRIVACY:
            numbers = (row.values[request.name].number for row in rows)
            shares = [None if it is None else scale.standing(request.metric, it) for it in numbers]
            yield StandingRow(request, shares)


def standing_sections(evaluation: Evaluation, keys: Mapping[str, str]) -> list[Section]:
    """`keys` says what to call each row."""
    names = [keys[row.name] for row in measured_rows(evaluation)]
    lines = [
        [
            f"{request.meaning} ({request.name})",
            *("n/a" if it is None else f"{it:z.0%}" for it in shares),
        ]
        for request, shares in standings(evaluation)
    ]
    table = TableBlock(["", *names], lines, "l" + "r" * len(names))
    return [Section(TITLE, blocks=[table, note(EXPLANATION)])] if lines and names else []
