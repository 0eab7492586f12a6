"""How much of a ranking is the luck of the runs.

Runs are drawn again, with replacement, within each data set. Generators whose runs have the same
names get the same draw, since such runs often share a split of the data.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from sdgrank.analysis.sensitivity.arrays import Floats, Integers, batches, half_points, places
from sdgrank.analysis.sensitivity.contest import Contest, contests, whole_floats
from sdgrank.analysis.undefined import Undefined, too_few
from sdgrank.ranking.points import merits
from sdgrank.ranking.result import Outcome, Result
from sdgrank.spec.model import MetricSpec, Ties

RESAMPLES = 1000
CONFIDENCE = 0.95
MAX_RUNS = 20_000


@dataclass(frozen=True)
class Interval:
    score: tuple[float, float]
    rank: tuple[int, int]
    win_share: float


Bootstrap = Mapping[str, Interval] | Undefined


def bootstrap(result: Result, seed: int) -> dict[str, Bootstrap]:
    """For each purpose, each generator's intervals. Who qualifies stays as it is."""
    by_field: dict[tuple[str, ...], list[Outcome]] = {}
    for outcome in result.purposes.values():
        by_field.setdefault(outcome.generators, []).append(outcome)
    found: dict[str, Bootstrap] = {}
    for generators, outcomes in by_field.items():
        names = [outcome.purpose.name for outcome in outcomes]
        held = contests(result, generators)
        if len(generators) < 2:
            found |= dict.fromkeys(names, too_few(len(generators)))
        elif all(contest.most_runs == 1 for contest in held):
            found |= dict.fromkeys(names, Undefined("the table has one run of each generator"))
        elif any(sum(map(len, _run_names(contest))) > MAX_RUNS for contest in held):
            reason = f"a data set is past the limit of {MAX_RUNS:,} differently named runs"
            found |= dict.fromkeys(names, Undefined(reason))
        else:
            scores = _scores(result, held, outcomes, seed)
            found |= {name: _intervals(generators, scores[name]) for name in names}
    return found


def _scores(
    result: Result, held: list[Contest], outcomes: list[Outcome], seed: int
) -> dict[str, Floats]:
    """[resample, generator] for purposes with the same generators, which can share points."""
    scores = {it.purpose.name: np.zeros((RESAMPLES, len(it.generators))) for it in outcomes}
    users: dict[tuple[str, bool], dict[str, float]] = {}
    for outcome in outcomes:
        for metric, weight in outcome.weights.items():
            users.setdefault((metric, weight < 0), {})[outcome.purpose.name] = float(weight)
    random = np.random.default_rng(seed)
    for contest in held:
        resampled = Resampled(contest, result.spec.method.ties, draws(contest, random))
        for (metric, undesired), weights in sorted(users.items()):
            points = resampled.points(result.spec.metrics[metric], undesired=undesired)
            for purpose, share in weights.items():
                scores[purpose] += points * (share / len(held))
    return scores


def draws(contest: Contest, random: np.random.Generator) -> dict[tuple[str, ...], Integers]:
    """For each set of run names, [resample, run]: how often the run is drawn."""
    return {
        runs: random.multinomial(len(runs), [1 / len(runs)] * len(runs), RESAMPLES)
        for runs in _run_names(contest)
    }


def _run_names(contest: Contest) -> list[tuple[str, ...]]:
    return sorted({tuple(runs) for runs in contest.rows})


@dataclass(frozen=True)
class Resampled:
    contest: Contest
    ties: Ties
    draws: Mapping[tuple[str, ...], Integers]

    def points(self, metric: MetricSpec, *, undesired: bool) -> Floats:
        """[resample, generator]; a single row where there is nothing to resample."""
        if self.contest.most_runs == 1:
            levels = self.contest.levels(metric, undesired=undesired)
            return half_points(levels.T.astype(np.float64), self.ties) / 2
        if self.contest.is_pooled:
            return self._pooled_points(self.contest.levels(metric, undesired=undesired))
        means = self._means(metric)
        means[np.isnan(means)] = np.inf if undesired else -np.inf
        return np.vstack([half_points(means[it], self.ties) for it in batches(*means.shape)]) / 2

    def _means(self, metric: MetricSpec) -> Floats:
        """A generator with a missing run has no mean, whether or not that run is drawn."""
        rows = self.contest.rows
        cells = [cell for runs in self.contest.cells(metric) for cell in runs]
        unrounded = merits(replace(metric, precision=None), cells)
        values, scale = whole_floats(unrounded, 2**53 / self.contest.most_runs)
        starts = np.array([0, *accumulate(map(len, rows))])
        step = (metric.precision or 0) * scale * (metric.to.denominator if metric.to else 1)
        members: dict[tuple[str, ...], list[int]] = {}
        for index, runs in enumerate(rows):
            members.setdefault(tuple(runs), []).append(index)
        means = np.empty((RESAMPLES, len(rows)))
        for names, indices in members.items():
            own = values[starts[indices] + np.arange(len(names))[:, None]]
            # Generators with the same values must get the very same sums, so each is summed once.
            distinct, inverse = np.unique(own, axis=1, return_inverse=True)
            sums = (self.draws[names] @ np.nan_to_num(distinct))[:, inverse]
            sums[:, np.isnan(own).any(axis=0)] = np.nan
            # A step far from the values' size rounds all to zero, or nothing at all.
            if 1e-100 < step < 1e100:
                up, down = map(float, step.as_integer_ratio())
                means[:, indices] = np.rint(sums * down / (len(names) * up))
            else:
                means[:, indices] = 0 * sums if step > 1 else sums / len(names)
        return means

    def _pooled_points(self, levels: Integers) -> Floats:
        [drawn] = self.draws.values()
        size, runs = levels.shape
        order = np.argsort(levels, axis=None)
        ordered = levels.ravel()[order]
        below, reached = (ordered.searchsorted(levels, side) for side in ("left", "right"))
        points = np.empty((RESAMPLES, size))
        for batch in batches(RESAMPLES, levels.size):
            counts = drawn[batch]
            # How many drawn entries stand among the lowest 0, 1, 2, … of all entries.
            running = np.zeros((len(counts), levels.size + 1), np.int64)
            np.cumsum(counts.take(order % runs, axis=1), axis=1, out=running[:, 1:])
            top = running.take(reached, axis=1)
            halves = top + (top if self.ties is Ties.MIN else running.take(below, axis=1) + 1)
            points[batch] = np.einsum("bgr,br->bg", halves, counts) / (2 * runs)
        return points


def _intervals(generators: tuple[str, ...], scores: Floats) -> dict[str, Interval]:
    ranks = places(scores)
    wins = ranks == 1
    shares = (wins / wins.sum(axis=1, keepdims=True)).mean(axis=0)
    # Order statistics, so that both ends are figures that some resample gave.
    tail = int(RESAMPLES * (1 - CONFIDENCE) / 2)
    ends = [tail, -1 - tail]
    score_ends = np.sort(scores, axis=0)[ends].round(9).T.tolist()
    rank_ends = np.sort(ranks, axis=0)[ends].T.tolist()
    return {
        name: Interval(tuple(score), tuple(rank), round(share, 12))
        for name, score, rank, share in zip(
            generators, score_ends, rank_ends, shares.tolist(), strict=True
        )
    }
