"""The tables of Dankar et al.: who wins each metric, how steadily, and which metrics agree.

They describe the whole table, so they know nothing of weights or requirements.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isnan

import numpy as np

from sdgrank.analysis.sensitivity.arrays import Floats, Integers, half_points
from sdgrank.analysis.sensitivity.contest import Contest, contests
from sdgrank.analysis.undefined import Undefined, too_few
from sdgrank.ranking.result import Result
from sdgrank.spec.model import MetricSpec, Ties

Figure = float | Undefined

_ONE_DATASET = Undefined("the table has one data set")
_MISSING = Undefined("a value is missing")
_ONE_RUN = Undefined("a data set has only one run")


@dataclass(frozen=True)
class MetricRecord:
    """One generator on one metric.

    `mean`, `sd` and `range` are over the data sets' means. `run_sd` and `run_range` are over the
    runs in a data set, then averaged: the paper's measures of stability.
    """

    wins: float
    mean: Figure
    sd: Figure
    range: Figure
    run_sd: Figure
    run_range: Figure


@dataclass(frozen=True)
class MetricPair:
    """`kappa_winner` and `kappa_top_two` are Cohen's.

    `kappa_winner_uniform` takes all generators as equally likely to win by chance, which is how
    the paper's Table 7 comes out.
    """

    first: str
    second: str
    correlation: Figure
    kappa_winner: Figure
    kappa_winner_uniform: Figure
    kappa_top_two: Figure


Records = Mapping[str, Mapping[str, MetricRecord]]


def metric_tables(
    result: Result, names: Sequence[str]
) -> tuple[Records | Undefined, tuple[MetricPair, ...]]:
    """The records by metric and generator, best first, and the agreement of each two metrics."""
    table = result.ranked
    competing = [not label.reference for label in table.labels]
    values = {name: np.array(table.values[name], dtype=np.float64) for name in names}
    units = {name: _unit(column) for name, column in values.items()}
    # Scaled to at most 1, so that no square overflows.
    values = {name: column / units[name] for name, column in values.items()}
    held = contests(result, table.generators)
    pairs = list(combinations(names, 2))
    records: Records | Undefined
    kappas: list[tuple[Figure, Figure, Figure]]
    if len(held) < 2 or len(table.generators) < 2:
        records = too_few(1) if len(table.generators) < 2 else _ONE_DATASET
        kappas = [(records, records, records)] * len(pairs)
    else:
        leads = {name: _Leads(held, result.spec.metrics[name]) for name in names}
        kappas = [leads[first].kappas(leads[second]) for first, second in pairs]
        rows = _rows(held)
        records = {
            name: _records(table.generators, leads[name], values[name], units[name], rows)
            for name in names
        }
    columns = {name: column[competing] for name, column in values.items()}
    return records, tuple(
        MetricPair(first, second, _correlation(first, second, columns), *own)
        for (first, second), own in zip(pairs, kappas, strict=True)
    )


def _unit(column: Floats) -> float:
    """A power of two, since dividing by one is exact."""
    return 2.0 ** int(np.frexp(np.nan_to_num(np.abs(column)).max())[1])


class _Leads:
    """[data set, generator]: a metric's first place and its first two, shared out among ties."""

    def __init__(self, held: list[Contest], metric: MetricSpec) -> None:
        self.name = metric.name
        levels = np.array([contest.mean_levels(metric) for contest in held], dtype=np.float64)
        self.is_constant = bool((levels == levels[0, 0]).all())
        self.mean_level = levels.mean(axis=0)
        ahead = levels.shape[1] - levels
        level_with = levels - ahead.shape[1] + half_points(-levels, Ties.MIN) // 2
        self.first, self.top_two = (np.clip((n - ahead) / level_with, 0, 1) for n in (1, 2))

    def kappas(self, other: "_Leads") -> tuple[Figure, Figure, Figure]:
        for metric in (self, other):
            if metric.is_constant:
                why = Undefined(f"every generator has the same {metric.name}")
                return why, why, why
        return (
            _kappa(self.first, other.first),
            _kappa(self.first, other.first, by_chance=1 / self.first.shape[1]),
            _kappa(self.top_two, other.top_two),
        )


def _kappa(one: Floats, other: Floats, by_chance: float | None = None) -> Figure:
    picks = float(one[0].sum())
    observed = float(np.vdot(one, other)) / len(one) / picks
    if by_chance is None:
        by_chance = float(one.mean(axis=0) @ other.mean(axis=0)) / picks
    if by_chance > 1 - 1e-9:
        return Undefined("both metrics pick the same generators in every data set")
    return round((observed - by_chance) / (1 - by_chance), 12) + 0.0


def _rows(held: list[Contest]) -> tuple[Integers, Integers]:
    """Row indices by data set, generator and run, with −1 for an absent row; the run counts."""
    groups = [runs.values() for contest in held for runs in contest.rows]
    indices = [-1 if at is None else at for group in groups for at in group]
    return np.array(indices), np.array([len(group) for group in groups])


def _records(
    generators: Sequence[str],
    leads: _Leads,
    column: Floats,
    unit: float,
    rows: tuple[Integers, Integers],
) -> dict[str, MetricRecord]:
    indices, counts = rows
    cells, starts = np.append(column, np.nan)[indices], counts.cumsum() - counts
    means = np.add.reduceat(cells, starts) / counts
    squares = np.add.reduceat((cells - means.repeat(counts)) ** 2, starts)
    sds = np.sqrt(squares / np.maximum(counts - 1, 1))
    ranges = np.maximum.reduceat(cells, starts) - np.minimum.reduceat(cells, starts)
    grids = np.array([means, sds, ranges, counts]).reshape(4, -1, len(generators))
    mean, run_sd, run_range, _ = grids.mean(axis=1)
    between = grids[0].std(axis=0, ddof=1), np.ptp(grids[0], axis=0)
    figures = unit * np.array([mean, *between, run_sd, run_range])
    wins, has_runs = leads.first.sum(axis=0).round(9), grids[3].min(axis=0) > 1
    records = {}
    for at in np.lexsort((-leads.mean_level, -wins)).tolist():
        own: list[Figure] = [_MISSING if isnan(it) else it for it in figures[:, at].tolist()]
        if not has_runs[at]:
            own[3:] = _ONE_RUN, _ONE_RUN
        records[generators[at]] = MetricRecord(float(wins[at]), *own)
    return records


def _correlation(first: str, second: str, columns: Mapping[str, Floats]) -> Figure:
    """Pearson's r over every row that has both values."""
    has_both = ~np.isnan(columns[first] + columns[second])
    if np.count_nonzero(has_both) < 3:
        return Undefined("fewer than three rows have both values")
    directions = []
    for name in (first, second):
        values = columns[name][has_both]
        if values.min() == values.max():
            return Undefined(f"{name} is constant")
        centred = values - values.mean()
        centred /= np.abs(centred).max()
        directions.append(centred / np.linalg.norm(centred))
    return round(float(directions[0] @ directions[1]), 12) + 0.0
