"""Shares of wins and places over sampled weights: stochastic multicriteria acceptability analysis.

Sampled weights are rounded up to whole numbers, small enough that a product of float matrices is
exact. So equal scores stay equal, and no linear algebra library can change a share.
"""

from collections.abc import Iterator

import numpy as np

from sdgrank.analysis.sensitivity.arrays import Floats, Integers, batches
from sdgrank.ranking.result import Outcome
from sdgrank.spec.model import Spec, Weights

CONCENTRATION = 50
_POINT_BITS = 24
_SCORE_BITS = 50


def place_shares(spec: Spec, outcome: Outcome, samples: int, seed: int) -> Floats:
    """[generator, place − 1], with each group of weights drawn from Dirichlet(50 × weights)."""
    sampler = _Sampler(spec, outcome, is_uniform=False)
    size = len(outcome.generators)
    bits = size.bit_length()
    counts = np.zeros(size * size, np.int64)
    for scores in sampler.scores(samples, seed):
        # With the generator's index in the low bits, a plain sort does the work of an argsort.
        keys = scores.astype(np.int64) << bits | np.arange(size)
        keys.sort(axis=1)
        np.add.at(counts, ((keys & (1 << bits) - 1) * size + np.arange(size)[::-1]).ravel(), 1)
    return sampler.shared_among_twins(counts.reshape(size, size)) / samples


def win_shares_any(spec: Spec, outcome: Outcome, samples: int, seed: int) -> Floats:
    """Each generator's share of wins, with each group of weights drawn uniformly."""
    sampler = _Sampler(spec, outcome, is_uniform=True)
    winners = np.concatenate([scores.argmax(axis=1) for scores in sampler.scores(samples, seed)])
    counts = np.bincount(winners, minlength=len(outcome.generators))
    return sampler.shared_among_twins(counts[:, None])[:, 0] / samples


class _Sampler:
    def __init__(self, spec: Spec, outcome: Outcome, *, is_uniform: bool) -> None:
        def shapes(weights: Weights) -> dict[str, float]:
            # Sorted, so that two spellings of one spec draw the same numbers.
            named = sorted(weights.items())
            return {n: 1 if is_uniform else float(CONCENTRATION * it) for n, it in named}

        purpose = outcome.purpose
        indicators, desired, undesired = self._groups = [
            shapes(group) for group in (purpose.indicators, purpose.desired, purpose.undesired)
        ]
        metrics = {**desired, **undesired}
        owners = [spec.metrics[name].indicator for name in metrics]
        self._is_uniform = is_uniform
        self._owners = [list(indicators).index(owner) for owner in owners]

        points = np.array([outcome.points[name].floats() for name in metrics])
        # Python's own numbers, since an exact denominator can be too large for NumPy's.
        finest = 2**_POINT_BITS / max(float(points.max()), 1)
        points = np.rint(points * min(outcome.denominator, finest))
        self._weight_scale = 2.0 ** (_SCORE_BITS - int(points.max()).bit_length())
        is_weighed = np.array(list(metrics.values())) > 0
        if undesired and len({it for it, on in zip(owners, is_weighed, strict=True) if on}) == 1:
            # Both groups sum to 1 under one indicator, so points that all metrics share cancel.
            points -= points[is_weighed.argmax()]
        counts = is_weighed & [indicators[owner] > 0 for owner in owners]
        signs = [1] * len(desired) + [-1] * len(undesired)
        self._points = points * (counts * signs)[:, None]

    def scores(self, samples: int, seed: int) -> Iterator[Floats]:
        # A stream for each group, so that the draws do not depend on the size of a batch.
        streams = np.random.default_rng([seed, self._is_uniform]).spawn(len(self._groups))
        for batch in batches(samples, max(self._points.shape)):
            indicators, *metrics = (
                stream.dirichlet(list(group.values()), batch.stop - batch.start)
                for stream, group in zip(streams, self._groups, strict=True)
                if group
            )
            weights = np.hstack(metrics) * (indicators * self._weight_scale)[:, self._owners]
            yield (np.floor(weights, out=weights) + 1) @ self._points

    def shared_among_twins(self, counts: Integers) -> Floats:
        """Generators that tie under all weights split their places equally."""
        twins: dict[tuple[float, ...], list[int]] = {}
        for index, points in enumerate(self._points.T.tolist()):
            twins.setdefault(tuple(points), []).append(index)
        shared = counts.astype(np.float64)
        for indices in twins.values():
            if len(indices) > 1:
                shared[indices] = shared[indices].mean(axis=0)
        return shared
