"""Bivariate fidelity: whether the synthetic table keeps the relations between columns."""

from typing import Any

import numpy as np

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.associations import association_matrix, normalised_information
from sdgrank.metrics.encoding.joint import counts_at, pair_counts, pair_order
from sdgrank.metrics.encoding.table import Floats
from sdgrank.metrics.metric import Value

WORST_PAIRS = 5


def pcd(comparison: Comparison) -> Value:
    difference = association_matrix(comparison.real) - association_matrix(comparison.synthetic)
    return _norm(comparison, difference)


def mutual_information(comparison: Comparison) -> Value:
    real, synthetic = map(normalised_information, (comparison.real, comparison.synthetic))
    return _norm(comparison, real - synthetic)


def contingency(comparison: Comparison) -> Value:
    distances = contingency_distances(comparison)
    mean = distances[np.triu_indices_from(distances, 1)].mean()
    return Value(float(mean), _worst_pairs(comparison, distances))


def contingency_distances(comparison: Comparison) -> Floats:
    """The total variation distance between each pair's real and synthetic two-way tables."""
    real, synthetic = comparison.real, comparison.synthetic
    distances = np.zeros((len(real.columns),) * 2)
    for index in pair_order(real)[:-1]:
        ours, theirs = pair_counts(real, index), pair_counts(synthetic, index)
        matched = counts_at(ours.cells, theirs.cells, theirs.counts)
        excess = np.maximum(ours.counts / len(real) - matched / len(synthetic), 0)
        distances[index, ours.partners] = distances[ours.partners, index] = ours.sums(excess)
    return np.minimum(distances, 1)


def _norm(comparison: Comparison, difference: Floats) -> Value:
    return Value(float(np.linalg.norm(difference)), _worst_pairs(comparison, np.abs(difference)))


def _worst_pairs(comparison: Comparison, differences: Floats) -> dict[str, Any]:
    """Many unrelated pairs can drown one lost relation in the total, so name the worst."""
    names = comparison.real.names
    first, second = np.triu_indices_from(differences, 1)
    values = differences[first, second]
    return {
        "worst_pairs": [
            {"columns": [names[first[pair]], names[second[pair]]], "value": float(values[pair])}
            for pair in np.argsort(-values, kind="stable")[:WORST_PAIRS]
        ]
    }
