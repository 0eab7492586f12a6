import numpy as np
import pytest

from sdgrank.metrics.privacy.leaks import bounds


def test_the_tests_share_all_of_alpha():
    assert (
        pytest.approx(1)
        == bounds.COPIES
        + bounds.HOLDOUT_COPIES
        + bounds.MEMBERSHIP
        + bounds.IDENTIFIERS
        + bounds.INFERENCE
    )


@pytest.mark.parametrize("odds", [0.05, 1, 4])
def test_chance_passes_a_bar_at_most_alpha_of_the_time_and_not_far_less(odds):
    is_hit = np.random.default_rng(0).random((4000, 400)) < odds / (1 + odds)
    allowed = bounds.allowed(np.arange(401), odds, alpha=0.05)
    passed = (is_hit.cumsum(axis=1) > allowed[(~is_hit).cumsum(axis=1)]).any(axis=1)
    assert 0.01 < passed.mean() <= 0.05


def test_hits_that_tie_with_a_miss_do_not_count_before_it():
    bars = bounds.bars(np.full(30, 5.0), odds=1, alpha=0.01)
    assert bounds.excess(np.full(30, 5.0), bars).hits == 0
    assert 20 <= bounds.excess(np.full(30, 5.1), bars).hits < 30
