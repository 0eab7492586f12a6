"""Faults that users have reported against similar tools, and degenerate inputs."""

import numpy as np
import pandas as pd
import pytest

from sdgrank.tables.microdata.roles import Roles
from tests.metrics.privacy.tables import IDS, answers, people, score, scores, with_noise

ATTACKS = ["singling_out", "linkability"]


@pytest.mark.parametrize(("cell", "expected"), [(7, 0), (8, 1), (7.001, 1), (np.nan, 1)])
def test_a_constant_column_is_equal_or_not_sdmetrics_739(cell, expected):
    real, synthetic = pd.DataFrame({"x": [7, 7, 7]}), pd.DataFrame({"x": [cell] * 2})
    assert score("dcr", real, synthetic).number == expected


def test_attribute_disclosure_with_no_match_is_undefined_sdmetrics_692():
    real = pd.DataFrame({"known": list("pqpq"), "secret": list("abab")})
    roles = Roles(quasi_identifiers=("known",), sensitive=("secret",))
    found = score("attribute_disclosure", real, real.assign(known="z"), roles=roles)
    assert found.number is None
    assert "0 of 4 real rows" in found.reason


@pytest.mark.parametrize("attack", ATTACKS)
def test_a_copy_has_high_risk_and_a_finite_interval_anonymeter_32(attack):
    found = score(attack, people(500, 0), people(500, 0), people(200, 1))
    low, high = found.details["interval"]
    assert 0.8 < low < high <= 1
    assert low <= found.number <= high
    assert found.details["note"] == "leak detected"


@pytest.mark.parametrize("attack", ATTACKS)
def test_an_attack_that_fails_gives_both_rates_and_no_promise_anonymeter_33(attack):
    details = score(attack, people(500, 0), people(500, 2), people(200, 1)).details
    for rate in ("training", "holdout"):
        low, high = details[f"{rate}_interval"]
        assert low - 1e-12 <= details[rate] < high
    assert details["interval"][0] == 0 < details["interval"][1]
    assert details["note"] == "no leak detected by this attack"


@pytest.mark.parametrize("name", ["membership_precision", "membership_recall", "membership_auc"])
def test_a_synthetic_table_smaller_than_the_holdout_syntheval_25(name):
    found = score(name, people(300, 0), people(20, 2), people(100, 1))
    assert 0 <= found.number <= 1
    assert (found.details["members"], found.details["non_members"]) == (300, 100)


def test_a_sampled_attack_repeats_and_states_its_sample_sdmetrics_790():
    tables = [people(3000, seed) for seed in range(3)]
    first, again = (score("singling_out", *tables, attacks=100) for _ in range(2))
    assert first == again
    assert first.details["sample"] == 100


def test_the_copier_loses_to_noise_on_distance_synthcity_129():
    real = people(300, 0)
    copier, noise = (scores(real, s, ids=["dcr", "distance"]) for s in (real, with_noise(real, 1)))
    assert all(copier[name].number < noise[name].number for name in copier)


def test_fresh_rows_are_not_overfitted_with_a_quarter_size_holdout():
    """SDMetrics 0.32 takes the raw share, which is 0.8 here."""
    found = score("dcr_share", people(4000, 0), people(4000, 2), people(1000, 1))
    assert found.details["uncorrected"] == pytest.approx(0.8, abs=0.03)
    assert found.number == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("sizes", [(1, 1, 1), (1, 50, 50), (50, 1, 50), (50, 50, 1), (2, 2, 2)])
def test_tiny_tables_give_a_value_or_a_reason(sizes):
    for name, found in scores(*(people(rows, seed) for seed, rows in enumerate(sizes))).items():
        assert found.reason or found.number >= 0, name
        assert "finite" not in (found.reason or ""), name


def test_blank_and_enormous_cells_give_values():
    real, synthetic, holdout = (people(200, seed).assign(unused=np.nan) for seed in range(3))
    synthetic = synthetic.assign(age=np.nan, job=None, income=synthetic["income"] * 1e90)
    found = scores(real, synthetic, holdout)
    assert [name for name in IDS if found[name].number is None] == []


def test_writing_each_row_twice_does_not_hide_singling_out():
    real = people(500, 0)
    assert score("singling_out", real, pd.concat([real, real]), people(200, 1)).number == 1


def test_singling_out_is_undefined_where_every_row_is_a_crowd():
    real, fresh, holdout = (answers(1000, seed).iloc[:, :2] for seed in range(3))
    assert "by chance" in score("singling_out", real, fresh, holdout).reason


def test_descriptions_widen_until_they_can_isolate_a_row():
    found = score("singling_out", answers(3000, 0), answers(3000, 0), answers(1000, 1))
    assert found.details["width"] == 6
    assert found.number == pytest.approx(1)


@pytest.mark.parametrize(
    ("first_half", "reason"),
    [(["age", "shoe"], "'shoe', which is not"), (list(people(1, 0)), "leaves no column")],
)
def test_halves_that_cannot_be_linked_are_named(first_half, reason):
    tables = [people(50, seed) for seed in range(3)]
    assert reason in score("linkability", *tables, first_half=first_half).reason
