"""The points of one data set's generators in many resamples of its runs at once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate

import numpy as np

from sdgrank.analysis.sensitivity.arrays import Floats, Integers, batches, half_points
from sdgrank.analysis.sensitivity.contest import Contest, whole_floats
from sdgrank.ranking.points import merit_unit, merits
from sdgrank.ranking.result import Result
from sdgrank.ranking.scale import FULL_POINTS, ScaleScoring
from sdgrank.spec.model import MetricSpec, Ties

# For each set of run names, [resample, run]: how often the run is drawn.
Draws = Mapping[tuple[str, ...], Integers]

# Anchors this far beyond the values are as good as infinite, and still fit in a float.
_FAR = Fraction(10**200)


def resampling(result: Result, contest: Contest, draws: Draws) -> "ResampledBorda | ResampledScale":
    if isinstance(scoring := result.panel.scoring, ScaleScoring):
        return ResampledScale(contest, scoring, draws)
    return ResampledBorda(contest, result.spec.method.ties, draws)


@dataclass(frozen=True)
class ResampledBorda:
    contest: Contest
    ties: Ties
    draws: Draws

    def points(self, metric: MetricSpec, *, undesired: bool) -> Floats:
        """[resample, generator]."""
        if self.contest.is_pooled:
            return self._pooled_points(self.contest.levels(metric, undesired=undesired))
        means, _ = _means(self.contest, self.draws, metric)
        means[np.isnan(means)] = np.inf if undesired else -np.inf
        return np.vstack([half_points(means[it], self.ties) for it in batches(*means.shape)]) / 2

    def _pooled_points(self, levels: Integers) -> Floats:
        [drawn] = self.draws.values()
        size, runs = levels.shape
        order = np.argsort(levels, axis=None)
        ordered = levels.ravel()[order]
        below, reached = (ordered.searchsorted(levels, side) for side in ("left", "right"))
        points = np.empty((len(drawn), size))
        for batch in batches(len(drawn), levels.size):
            counts = drawn[batch]
            # How many drawn entries stand among the lowest 0, 1, 2, … of all entries.
            running = np.zeros((len(counts), levels.size + 1), np.int64)
            np.cumsum(counts.take(order % runs, axis=1), axis=1, out=running[:, 1:])
            top = running.take(reached, axis=1)
            halves = top + (top if self.ties is Ties.MIN else running.take(below, axis=1) + 1)
            points[batch] = np.einsum("bgr,br->bg", halves, counts) / (2 * runs)
        return points


@dataclass(frozen=True)
class ResampledScale:
    contest: Contest
    scoring: ScaleScoring
    draws: Draws

    def points(self, metric: MetricSpec, *, undesired: bool) -> Floats:
        """[resample, generator]."""
        contest = self.contest
        if contest.is_pooled:
            [drawn] = self.draws.values()
            cells = [cell for runs in contest.cells(metric) for cell in runs]
            each = self.scoring.of_values(metric, contest.dataset, cells, undesired=undesired)
            points: Floats = drawn @ np.reshape(each.floats(), (len(contest.rows), -1)).T
            return points / contest.most_runs
        means, unit = _means(contest, self.draws, metric)
        shares = np.ones_like(means)
        if span := self.scoring.scale(metric, contest.dataset).span:
            worst = float(max(min(span[0] / unit, _FAR), -_FAR))
            width = float(max(min((span[1] - span[0]) / unit, _FAR), Fraction(1, 10**100)))
            shares = np.clip((means - worst) / width, 0, 1)
        return FULL_POINTS * np.where(np.isnan(means), undesired, shares)


def _means(contest: Contest, draws: Draws, metric: MetricSpec) -> tuple[Floats, Fraction]:
    """[resample, generator] merits, and what 1 in them is worth in the metric's own unit.

    A generator with a missing run has no mean, whether or not that run is drawn.
    """
    rows = contest.rows
    cells = [cell for runs in contest.cells(metric) for cell in runs]
    unrounded = merits(replace(metric, precision=None), cells)
    values, scale = whole_floats(unrounded, 2**53 / contest.most_runs)
    starts = np.array([0, *accumulate(map(len, rows))])
    unit = merit_unit(replace(metric, precision=None)) / scale
    step = (metric.precision or 0) / unit
    members: dict[tuple[str, ...], list[int]] = {}
    for index, runs in enumerate(rows):
        members.setdefault(tuple(runs), []).append(index)
    means = np.empty((len(next(iter(draws.values()))), len(rows)))
    for names, indices in members.items():
        own = values[starts[indices] + np.arange(len(names))[:, None]]
        # Generators with the same values must get the very same sums, so each is summed once.
        distinct, inverse = np.unique(own, axis=1, return_inverse=True)
        sums = (draws[names] @ np.nan_to_num(distinct))[:, inverse]
        sums[:, np.isnan(own).any(axis=0)] = np.nan
        # A step far from the values' size rounds all to zero, or nothing at all.
        if 1e-100 < step < 1e100:
            up, down = map(float, step.as_integer_ratio())
            means[:, indices] = np.rint(sums * down / (len(names) * up))
        else:
            means[:, indices] = 0 * sums if step > 1 else sums / len(names)
    return means, unit * step if step > 1e-100 else unit
