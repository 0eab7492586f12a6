"""An evaluation as one HTML page. It draws only what `evaluation.plot_data` has cleared."""

from collections.abc import Mapping, Sequence
from math import ceil
from statistics import fmean
from typing import NamedTuple

from sdgrank.evaluation import bins
from sdgrank.evaluation.plot_data import Distribution, PlotData
from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.evaluation.scores import reasons
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.metrics.metric import Family
from sdgrank.report import leaks
from sdgrank.report.evaluation import curves, estimates, findings, standing
from sdgrank.report.grid import short
from sdgrank.report.toolkit import page
from sdgrank.report.toolkit.axis import ChartAxis

_LABEL_ROOM = 30
"""The characters that fit under a histogram."""


class Histograms(NamedTuple):
    """One for each synthetic table, on the same axes."""

    each: Mapping[str, Distribution]
    top: float
    ticks: Sequence[tuple[float, str]]


class BarTable(NamedTuple):
    """A row for each label: the real value, then each synthetic table's."""

    rows: Sequence[tuple[str, float | None, Sequence[float | None]]]
    pooled: Sequence[tuple[str, float | None, Sequence[float | None]]] = ()
    """Rows that are ours and not the data's, such as the missing values."""

    @property
    def top(self) -> float:
        rows = (*self.rows, *self.pooled)
        return max(
            (it for _, real, rest in rows for it in (real, *rest) if it and it > 0), default=1
        )


def render(evaluation: Evaluation) -> str:
    drawn: dict[str, PlotData] = {
        row.name: row.plot_data for row in evaluation.rows if row.plot_data
    }
    by_column = zip(*(plots.columns for plots in drawn.values()), strict=True)
    distances = {name: it.distances for name, it in drawn.items() if it.distances}
    return page.render(
        "sdgrank.report.evaluation",
        "evaluation.html",
        evaluation=evaluation,
        families=[
            (family, requests)
            for family in Family
            if (requests := [it for it in evaluation.requests if it.metric.family is family])
        ],
        leaks=leaks.grouped(evaluation.leaks),
        standing=standing,
        estimates=estimates,
        curves=curves,
        findings=findings,
        names={row.name: row.name for row in evaluation.rows},
        cautions=_cautions(evaluation),
        undefined={row.name: reasons(row) for row in evaluation.rows if reasons(row)},
        drawn=drawn,
        columns=[
            (each[0], column_chart(dict(zip(drawn, each, strict=True)))) for each in by_column
        ],
        distances=_histograms(distances, thin=False) if distances else None,
        models=_models(evaluation, [row for row in evaluation.rows if row.name in drawn]),
        fewest=FEWEST_PEOPLE,
        rounded_to=bins.ROUNDED_TO,
        short=short,
    )


def _cautions(evaluation: Evaluation) -> list[str]:
    found = [*map(str, evaluation.errors), *evaluation.notes]
    for row in evaluation.rows:
        found += [f"{row.name}: {note}." for note in row.cautions]
    return found


def column_chart(each: Mapping[str, Distribution]) -> Histograms | BarTable:
    first = next(iter(each.values()))
    if first.is_histogram:
        return _histograms(each, thin=True)
    *named, other = zip(
        (*first.labels, "all other"),
        first.real,
        zip(*(it.synthetic for it in each.values()), strict=True),
        strict=True,
    )
    missing = ("missing", first.real_missing, tuple(it.synthetic_missing for it in each.values()))
    return BarTable(named, [row for row in (other, missing) if row[1] or any(row[2])])


def _histograms(each: Mapping[str, Distribution], *, thin: bool) -> Histograms:
    labels = next(iter(each.values())).labels
    highest = max(share or 0 for it in each.values() for share in (*it.real, *it.synthetic))
    every = ceil(len(labels) * (max(map(len, labels)) + 1) / _LABEL_ROOM) if thin else 1
    ticks = [((n + 1) / (len(labels) + 1), label) for n, label in enumerate(labels) if label]
    choices = [ticks[first::every] for first in range(min(every, len(ticks)))]
    roundest = max(choices, key=lambda some: fmean(label.count("0") for _, label in some))
    return Histograms(each, ChartAxis.covering(0, highest or 1).ticks[-1], roundest)


def _models(evaluation: Evaluation, rows: Sequence[Row]) -> dict[str, BarTable]:
    """For each metric that trains models, their scores when trained on each table."""
    tables = {}
    for request in evaluation.requests:
        scores = [row.values[request.name].details.get("models", {}) for row in rows]
        if request.metric.id in ("accuracy", "f1", "r2") and any(scores):
            tables[request.name] = BarTable(
                [
                    (model, it["real"], [each.get(model, {}).get("synthetic") for each in scores])
                    for model, it in next(filter(None, scores)).items()
                ]
            )
    return tables
