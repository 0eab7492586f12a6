import numpy as np
import pytest

from sdgrank.metrics.algorithms import linkage
from sdgrank.metrics.algorithms.linkage import MARKS, REAL, Rows, best_matches, span_costs


def rows_of(ranks, person, real):
    total = ranks.max() + 1
    spans = np.stack([ranks, ranks + 1], axis=2).astype(np.float32)
    marks = (ranks * MARKS // total).astype(np.uint16)
    shares = np.full((ranks.shape[1], MARKS), 1 / MARKS)
    return Rows(spans, float(total), marks, shares, person.astype(np.int32), real)


def test_a_cost_is_about_256_for_each_doubling():
    spans = np.geomspace(1, 10**7, 500)
    assert span_costs(spans) / 256 == pytest.approx(np.log2(spans), abs=0.1)


@pytest.mark.parametrize("size", [3, 64, 65, 200])
def test_a_small_table_gives_what_comparing_every_pair_gives(size):
    random, real = np.random.default_rng(size), size // 2 + 1
    ranks, person = random.integers(500, size=(size, 5)), random.integers(size // 2 + 1, size=size)
    found = best_matches(rows_of(ranks, person, real), (4,), seed=0)
    costs = span_costs(np.abs(ranks[:, None] - ranks) + 1).sum(axis=2)
    for row in range(size):
        for side in range(2):
            others = np.flatnonzero(((np.arange(size) >= real) == side) & (person != person[row]))
            by_person = [
                costs[row, others[person[others] == it]].min() for it in set(person[others])
            ]
            best_two = [*sorted(by_person), linkage.NO_MATCH, linkage.NO_MATCH][:2]
            assert found.cost[row, side].tolist() == best_two
            assert not len(others) or costs[row, found.partner[row, side]] == best_two[0]


def test_a_large_table_finds_every_copy_and_most_noisy_ones():
    random, size = np.random.default_rng(0), 20_000
    ranks = random.integers(1000, 19_000, size=(size, 12))
    noisy = ranks[500:1000] + random.integers(-400, 400, size=(500, 12))
    both = np.concatenate([ranks, ranks[:500], noisy])
    found = best_matches(rows_of(both, np.arange(len(both)), size), (4, 8, 4, 6), seed=0)
    is_found = found.partner[size:, REAL] == np.arange(1000)
    assert is_found[:500].all()
    assert is_found[500:].mean() > 0.95
