import tracemalloc

import numpy as np
import pandas as pd
import pytest

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.algorithms.neighbours import index
from sdgrank.metrics.algorithms.neighbours.geometry import Geometry
from sdgrank.metrics.encoding.spaces import euclidean_nearest, gower_nearest
from sdgrank.metrics.privacy.matching import Matcher
from tests.metrics.privacy import brute_force
from tests.metrics.privacy.tables import people

SEEDS = range(40)


def encoded(real, other):
    comparison = prepare(real).compare(other)
    assert comparison.real.names == list(real)
    return comparison.real, comparison.synthetic


def assert_nearest(found, distances, k):
    ordered = np.sort(distances, axis=1)
    np.testing.assert_allclose(found.distances, ordered[:, :k], rtol=1e-9, atol=1e-12)
    ties = np.isclose(distances, ordered[:, :1], rtol=1e-9, atol=0).sum(axis=1)
    np.testing.assert_array_equal(found.ties, ties)


@pytest.mark.parametrize("seed", SEEDS)
def test_gower_search_matches_brute_force_both_ways(seed):
    real, other = brute_force.random_tables(seed, 700, 300)
    real_table, other_table = encoded(real, other)
    distances, k = brute_force.gower(other, real, real), 1 + seed % 5
    assert_nearest(gower_nearest(other_table, real_table, k), distances, k)
    assert_nearest(gower_nearest(real_table, other_table, k), distances.T, k)


@pytest.mark.parametrize("seed", SEEDS)
def test_euclidean_search_matches_brute_force(seed):
    real, other = brute_force.random_tables(seed, 700, 300)
    real_table, other_table = encoded(real, other)
    expected = brute_force.euclidean(other, real).min(axis=1)
    np.testing.assert_allclose(
        euclidean_nearest(other_table, real_table)[:, 0], expected, atol=1e-8
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_neighbourhoods_on_some_columns_match_brute_force(seed):
    real, other = brute_force.random_tables(seed, 200, 500)
    real_table, other_table = encoded(real, other)
    known, k = list(real)[:: 1 + seed % 3], (1, 2, 7, 100)[seed % 4]
    matcher = Matcher(other_table, known, k)
    matches = matcher.match(real_table)
    found = matches.chances.toarray()[matches.look_up][:, matcher.groups]
    expected = brute_force.chances(brute_force.gower(real[known], other[known], real), k)
    np.testing.assert_allclose(found, expected)


def test_wide_table_with_many_levels_matches_brute_force():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(2200, 60))).add_prefix("x")
    table["level"] = [f"v{n}" for n in random.integers(500, size=len(table))]
    real, other = table[:2100], table[2100:]
    real_table, other_table = encoded(real, other)
    distances = brute_force.gower(other, real, real)
    assert_nearest(gower_nearest(other_table, real_table, 2), distances, 2)


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("origin", [0.9, 1e4, 1e20])
def test_rows_that_single_precision_cannot_tell_apart(squared, origin):
    random = np.random.default_rng(1)
    rows, queries = origin * (1 + random.normal(0, 1e-7, (2, 500, 3)))
    apart = np.abs(queries[:, None] - rows[None])
    distances = (apart**2 if squared else np.minimum(apart, 1)).sum(axis=2)
    found = index.Index(Geometry.of(3, [], squared=squared), rows).nearest(queries, 2)
    np.testing.assert_allclose(found.distances, np.sort(distances)[:, :2], rtol=1e-12)


def test_more_neighbours_than_rows():
    real, other = encoded(people(2, 0), people(3, 1))
    distances = gower_nearest(other, real, k=3).distances
    assert np.isfinite(distances[:, :2]).all()
    assert np.isinf(distances[:, 2]).all()


def test_block_size_does_not_change_the_distances(monkeypatch):
    real, other = encoded(people(900, 0), people(900, 1))
    whole = gower_nearest(other, real, k=2)
    monkeypatch.setattr(index, "_BLOCK", 37)
    np.testing.assert_array_equal(gower_nearest(other, real, k=2).distances, whole.distances)


def test_memory_is_a_small_multiple_of_the_tables():
    """SDMetrics' issue 760: 30,000 rows exhaust memory."""
    real, other = encoded(people(30_000, 0), people(30_000, 1))
    gower_nearest(other.take(np.arange(1)), other)  # Compiling takes memory too.
    tracemalloc.start()
    gower_nearest(other, real, k=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 30_000 * len(real.columns) * 8
