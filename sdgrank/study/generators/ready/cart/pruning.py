"""A tree without the splits that fit chance, since those are what remembers people."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeRegressor

from .numbers import Floats


def pruned_leaves(
    features: Any, target: Floats, owners: NDArray[np.intp], leaf: int, chance: np.random.Generator
) -> NDArray[np.intp]:
    """Each row's leaf. The first rows of `features` are real, one for each row of `target`.

    The tree grows on half of them, and a branch stays only if it predicts the other half better
    (reduced-error pruning; Quinlan, 1987). A person's rows all go to one half.
    """
    people, person = np.unique(owners, return_inverse=True)
    is_growing = chance.permutation(len(people))[person] >= len(people) // 2
    checking, growing = np.flatnonzero(~is_growing), np.flatnonzero(is_growing)
    model = DecisionTreeRegressor(
        min_samples_leaf=leaf, random_state=int(chance.integers(2**31))
    ).fit(features[growing], target[growing])
    tree, leaves = model.tree_, model.apply(features)
    counts = np.bincount(leaves[checking], minlength=tree.node_count)
    sums = np.zeros((tree.node_count, target.shape[1]))
    np.add.at(sums, leaves[checking], target[checking])
    means, left, right = tree.value[:, :, 0], tree.children_left, tree.children_right

    # Squared errors, less the sum of the squared targets, which no split changes.
    error, is_split = np.zeros(tree.node_count), left >= 0
    for node in reversed(range(tree.node_count)):
        children = [left[node], right[node]] if is_split[node] else [node]
        for totals in (counts, sums):
            totals[node] = totals[children].sum(axis=0)
        whole = means[node] @ (counts[node] * means[node] - 2 * sums[node])
        is_split[node] &= error[children].sum() < whole
        error[node] = error[children].sum() if is_split[node] else whole

    merged = np.arange(tree.node_count)
    for node in np.flatnonzero(left >= 0).tolist():
        if merged[node] != node or not is_split[node]:
            merged[[left[node], right[node]]] = merged[node]
    return np.asarray(merged[leaves])


def sliced(leaves: NDArray[np.intp], scores: Floats, real: int, size: int) -> NDArray[np.intp]:
    """Each leaf cut along the score into slices of at least `size` real rows.

    Pruning leaves a steady trend as a few steps, which a regression would find too weak. These
    cuts restore it, and they fit no chance, since they do not look at the target.
    """
    slices, steps = np.zeros(len(leaves), np.intp), max(real // size, 1)
    order = np.argsort(leaves, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(leaves[order])) + 1):
        ordered = np.sort(scores[rows[rows < real]])
        cuts, start = [], 0
        while start + 2 * size <= len(ordered):
            start = int(np.searchsorted(ordered, ordered[start + size - 1], "right"))
            if start + size <= len(ordered):
                cuts.append(ordered[start])
        slices[rows] = np.searchsorted(cuts, scores[rows], "right")
    return np.asarray(leaves * (steps + 1) + slices)
