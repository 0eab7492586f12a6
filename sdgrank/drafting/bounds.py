"""Bounds that a copy of a table breaks and fresh rows keep, worked out from the table alone.

Each real row's distance to the other real rows shows how close a fresh row would come.
"""

import math
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from sdgrank.evaluation.measure import measure
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.spaces import euclidean_nearest, gower_nearest
from sdgrank.metrics.encoding.table import Table, shuffled
from sdgrank.metrics.fidelity.univariate import support_coverage
from sdgrank.metrics.privacy.distances import closeness_ratios, near_copy_share
from sdgrank.metrics.requests import request

SAMPLE = 5000
SLIGHT_NOISE = 0.05
"""In standard deviations, on every numeric column."""

_SMALLEST_TABLE = 0.2
"""The bounds leave room for the luck of a synthetic table this much the size of the real one."""


class Bound(NamedTuple):
    metric: str
    side: Literal["min", "max"]
    limit: float
    fresh: float
    """What fresh real rows would score."""


def copy_bounds(real_data: RealData) -> list[Bound]:
    real = real_data.real
    rows = shuffled(real, real_data.seed)
    sample = rows.take(np.arange(min(len(rows), SAMPLE)))
    to_others = gower_nearest(sample, real, k=3).distances[:, 1:]
    repeated = float(np.mean(to_others[:, 0] == 0))

    bounds, catches_noise = [], False
    if repeated < 0.5 or (1 - repeated) * len(sample) * _SMALLEST_TABLE >= 15:
        limit = min(_with_room(repeated, len(sample)), 1 - (1 - repeated) / 4)
        bounds.append(Bound("exact_copies", "max", limit, repeated))
        spacing = float(euclidean_nearest(sample, real, k=2)[:, 1].mean())
        noisy = float(euclidean_nearest(_with_noise(sample, real_data.seed), real).mean())
        limit = min(max(0.4 * spacing, 1.15 * noisy), 0.75 * spacing)
        if limit > 0:
            bounds.append(Bound("distance", "min", limit, spacing))
            catches_noise = noisy < limit
    if repeated <= 0.25:
        # A median, which a few far-off rows cannot lift as they can the mean distance.
        ratio = float(np.median(closeness_ratios(to_others)))
        bounds.append(Bound("nndr", "min", 0.4 * ratio, ratio))
    near = near_copy_share(to_others)
    if (limit := _with_room(near, len(sample))) < 1:
        bounds.append(Bound("near_copies", "max", limit, near))
    return bounds if catches_noise else [*bounds, *_likeness_bound(real_data, rows)]


def coverage_bound(real_data: RealData) -> Bound:
    """A handful of rows defeats every attack, and would win wherever privacy has weight."""
    rows = shuffled(real_data.real, real_data.seed)
    few = rows.take(np.arange(math.ceil(len(rows) * _SMALLEST_TABLE)))
    fresh = support_coverage(Comparison(real_data, few)).number or 0
    return Bound("support_coverage", "min", 0.6 * fresh, fresh)


def _with_room(share: float, rows: int) -> float:
    """A tenth more, and four standard errors of the smallest table."""
    return share + 0.1 + 4 * math.sqrt((share + 2 / rows) * (1 - share) / (rows * _SMALLEST_TABLE))


def _with_noise(table: Table, seed: int) -> Table:
    random, values = np.random.default_rng(seed), list(table.values)
    for index in table.numeric:
        present = values[index][~np.isnan(values[index])]
        deviation = SLIGHT_NOISE * present.std() if len(present) else 0
        values[index] = values[index] + random.normal(0, deviation, len(table))
    return Table(table.columns, tuple(values))


def _likeness_bound(real_data: RealData, rows: Table) -> list[Bound]:
    """Where rows are so crowded that fresh ones are as close as copies, only one thing marks a
    copy: it matches the real table better than a second sample from the same people could."""
    metric = "contingency" if len(rows.columns) > 1 else "hellinger"
    is_first = np.arange(len(rows)) % 2 == 0
    halves = Comparison(replace(real_data, real=rows.take(is_first)), rows.take(~is_first))
    fresh = (measure(halves, request(metric, metric)).number or 0) / math.sqrt(2)
    return [Bound(metric, "min", fresh / 4, fresh)] if fresh else []
