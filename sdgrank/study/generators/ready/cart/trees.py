"""The columns made so far, as predictors of the next, and the donors that a tree finds for it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import Ridge

from .numbers import Floats, Smoother
from .pruning import pruned_leaves, sliced

Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]

SPLIT_LEVELS = 8
"""A tree splits on this many of a column's commonest levels. The scores carry the others."""
SCORED_LEVELS = 1000
TARGET_LEVELS = 24
TARGET_AXES = 8
SLICE = 2
"""A slice of a leaf has at least this many times the square root of the number of rows."""


@dataclass
class Settings:
    leaf: int
    rare: int
    chance: np.random.Generator


class Predictors:
    """Each predictor holds the real rows, and below them the synthetic ones."""

    def __init__(self, owners: Codes, made: int, settings: Settings) -> None:
        """`owners` says whose each real row is, since what is rare is counted in people."""
        self.settings, self._chance, self._owners, self.made = (
            settings,
            settings.chance,
            owners,
            made,
        )
        self._has_repeats = len(np.unique(owners)) < len(owners)
        constant = np.ones((len(owners) + made, 1), np.float32)
        self._splits: list[Any] = [constant]
        self._design: list[Any] = [sparse.csr_matrix(constant)]

    def add_numbers(self, real: Floats, synthetic: Floats) -> None:
        values, ordered = np.append(real, synthetic), np.sort(real[~np.isnan(real)])
        missing = np.isnan(values)
        shapes = np.where(missing[:, None], 0, _shapes(values, ordered))
        columns = np.column_stack([shapes, missing] if missing.any() else [shapes])
        self._splits.append(columns[:, 1:].astype(np.float32))
        self._design.append(sparse.csr_matrix(columns))

    def add_categories(self, real: Codes, synthetic: Codes) -> None:
        levels = _indicators(np.append(real, synthetic), self._common(real)[:SCORED_LEVELS])
        self._splits.append(levels[:, :SPLIT_LEVELS].toarray().astype(np.float32))
        self._design.append(levels)

    def draw_classes(self, codes: Codes) -> Codes:
        """Rare classes have no donors. If all are rare, every row gets -1."""
        common, made = self._common(codes), self.made
        if len(common) < 2:
            return np.full(made, common[0] if len(common) else -1)
        donors = np.isin(codes, common)
        # Of two classes, one indicator says it all.
        named = common[: 1 if len(common) == 2 else TARGET_LEVELS]
        target = _indicators(codes[donors], named).toarray()
        if len(common) > TARGET_LEVELS:
            target = np.column_stack([target, self._level_axes(codes[donors], common, donors)])
        leaves, made_leaves = self._leaves(target, donors, np.ones(made, bool))
        order = np.argsort(leaves, kind="stable")
        return codes[donors][order[self._pick(leaves[order], made_leaves)]]

    def draw_numbers(self, real: Floats, donors: Mask, wanted: Mask) -> Floats:
        values, chance = real[donors], self._chance
        smoother = self.smoother(real, donors)
        leaves, made_leaves = self._leaves(_shapes(values, np.sort(values)), donors, wanted)
        ranks = smoother.ranks(values, chance)
        order = np.lexsort((ranks, leaves))
        leaves, ranks, is_mass = leaves[order], ranks[order], smoother.is_mass[order]
        donor = self._pick(leaves, made_leaves)
        # Nothing is smoothed across a point mass, or from one leaf to the next.
        groups = np.cumsum(np.diff(2 * leaves + is_mass, prepend=0) != 0)
        ranks = _evened(ranks, groups, self.settings.rare)
        # A value lies between its donor's and the next in the leaf, so the leaf keeps its spread.
        other = np.clip(donor + chance.choice([-1, 1], len(donor)), 0, len(leaves) - 1)
        other = np.where(groups[other] == groups[donor], other, donor)
        between = ranks[donor] + chance.random(len(donor)) * (ranks[other] - ranks[donor])
        return np.where(is_mass[donor], values[order][donor], smoother.values(between, chance))

    def smoother(self, real: Floats, donors: Mask) -> Smoother:
        values = real[donors]
        people = self._people(np.unique(values, return_inverse=True)[1], self._owners[donors])
        return Smoother(values, people, self.settings.rare)

    def _common(self, codes: Codes) -> Codes:
        """The levels that are not rare, the commonest first."""
        counts = np.bincount(codes) * (self._people(codes, self._owners) >= self.settings.rare)
        return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]

    def _people(self, codes: Codes, owners: Codes) -> Codes:
        """How many people have each code."""
        size = codes.max() + 1
        return np.bincount(np.unique(owners * size + codes) % size if self._has_repeats else codes)

    def _level_axes(self, codes: Codes, common: Codes, donors: Mask) -> Floats:
        """Many levels as a few numbers, which are close for levels whose rows are alike."""
        members = _indicators(codes, common)
        sizes = np.asarray(members.sum(axis=0)).T
        rows = sparse.hstack(self._design, format="csr")[np.flatnonzero(donors)]
        means = (members.T @ rows).toarray() / sizes - np.asarray(rows.mean(axis=0))
        axes = np.linalg.svd(means * np.sqrt(sizes), full_matrices=False)[2][:TARGET_AXES]
        return np.asarray(members @ (means @ axes.T))

    def _leaves(self, target: Floats, donors: Mask, wanted: Mask) -> tuple[Codes, Codes]:
        """The leaf of each donor, and of each synthetic row that is wanted.

        The tree may also split on a linear prediction of the target. Without it, large leaves
        would lose the many small effects that add up, and a regression would find them weakened.
        """
        rows, count = np.flatnonzero(np.append(donors, wanted)), len(target)
        design = sparse.hstack(self._design, format="csr")[rows]
        linear = Ridge(fit_intercept=False, solver="cholesky")
        scores = linear.fit(design[:count], target - target.mean(axis=0)).predict(design)
        features = np.column_stack([scores.astype(np.float32), np.hstack(self._splits)[rows]])
        leaves = pruned_leaves(
            features, target, self._owners[donors], self.settings.leaf, self._chance
        )
        scores = scores.reshape(len(rows), -1)
        axis = np.linalg.eigh(scores[:count].T @ scores[:count])[1][:, -1]
        trend = scores @ axis
        slices = _slices(trend[:count], target @ axis, design.shape[1])
        size = max(2 * self.settings.leaf, round(count / slices))
        leaves = sliced(leaves, trend, count, size)
        return leaves[:count], leaves[count:]

    def _pick(self, sorted_leaves: Codes, made_leaves: Codes) -> Codes:
        first = np.searchsorted(sorted_leaves, made_leaves, "left")
        return self._chance.integers(first, np.searchsorted(sorted_leaves, made_leaves, "right"))


def _slices(trend: Floats, values: Floats, terms: int) -> float:
    """How many a trend deserves. Each remembers its own rows a little, so a weak one gets few.

    As for the bins of a histogram, the best number grows with the cube root of the signal.
    """
    signal = trend @ trend / max((values - trend).var(), 1e-12) - terms
    return float(max(min(2 * np.cbrt(signal), np.sqrt(len(trend)) / SLICE), 1))


def _evened(ranks: Floats, groups: Codes, rare: int) -> Floats:
    """A moving average of each group's sorted ranks.

    Without it, synthetic values would crowd where real ones happen to, and show who was there.
    """
    first, end = np.searchsorted(groups, groups), np.searchsorted(groups, groups, "right")
    at = np.arange(len(ranks))
    reach = np.maximum(rare, np.sqrt(end - first).astype(np.intp))
    # It narrows towards the ends, which it would otherwise pull in.
    reach = np.minimum(reach, np.minimum(at - first, end - 1 - at) + 1)
    low, high = np.maximum(at - reach, first), np.minimum(at + reach + 1, end)
    sums = np.append(0, np.cumsum(ranks))
    return np.asarray((sums[high] - sums[low]) / (high - low))


def _shapes(values: Floats, ordered: Floats) -> Floats:
    """The values and their ranks, standardised: one follows sums and tails, the other the bulk."""
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    standard = (values - ordered.mean()) / (ordered.std() or 1)
    return np.column_stack([standard, (ranks / len(ordered) - 1) * np.sqrt(3)])


def _indicators(codes: Codes, levels: Codes) -> Any:
    place = np.full(max(codes.max(), levels.max(initial=0)) + 2, -1)
    place[levels] = np.arange(len(levels))
    rows = np.flatnonzero(place[codes] >= 0)
    shape = (len(codes), len(levels))
    return sparse.csr_matrix((np.ones(len(rows)), (rows, place[codes[rows]])), shape)
