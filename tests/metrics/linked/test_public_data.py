"""The drafted verdict on public cohorts, and the values that SDMetrics gives for baseball."""

import pytest

from benchmarks.linked.faults import COHORTS, judge, scores
from sdgrank.ranking.leak_verdict import Finding
from tests.metrics.linked.hospital import numbers


@pytest.mark.slow
@pytest.mark.parametrize("cohort", COHORTS)
def test_strangers_win_and_a_copy_under_new_keys_is_excluded(cohort, shared):
    measured, ranking = judge(cohort)
    found, leaks = scores(ranking), measured.evaluation.leaks
    assert list(found) == ["strangers"]
    assert found["strangers"] > 90
    assert leaks.pop("re-keyed").finding is Finding.FOUND
    assert all(it.finding is Finding.NONE_FOUND for it in leaks.values())
    for outcome in ranking.purposes.values():
        assert outcome.winners == ("strangers",)
        assert "re-keyed" in [it.generator for it in outcome.excluded]


def test_baseball_as_sdmetrics_0_32_measures_it(shared):
    folder = shared / "data" / "baseball"
    ignore = ["height", "weight", "year", "G", "AB", "H", "HR"]
    found = numbers(
        "cardinality,key_integrity,linked_pairs",
        folder / "training",
        folder / "synthetic",
        ignore=ignore,
    )
    assert found == pytest.approx(
        {"cardinality": 0.0218062, "key_integrity": 1.0, "linked_pairs": 0.1792597}, abs=1e-6
    )
