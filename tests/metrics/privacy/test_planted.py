"""Copies are the worst case, fresh rows score at chance, and planted leaks lie in between."""

import functools

import numpy as np
import pandas as pd
import pytest

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.requests import requests
from tests.metrics.patients import measured
from tests.metrics.privacy.tables import IDS, MEASURES, ROLES, answers, people, scores, with_noise

ROWS = 4000
SHARES = (0, 0.01, 0.1, 0.5, 1)
CHANCE = {
    "dcr_share": 0.5,
    "membership_precision": 0.5,
    "membership_auc": 0.5,
    "singling_out": 0,
    "linkability": 0,
}
each_metric = pytest.mark.parametrize("metric", MEASURES, ids=IDS)


@functools.cache
def evaluator():
    return prepare(people(ROWS, 0), people(ROWS // 2, 1), ROLES)


@functools.cache
def planted(share, noise=0):
    leaked = round(share * ROWS)
    real = with_noise(people(ROWS, 0), noise) if noise else people(ROWS, 0)
    return measured(
        evaluator(), pd.concat([real[:leaked], people(ROWS, 2)[leaked:]]), requests(IDS)
    )


def risk(metric, values):
    return values[metric.id].number * (1 if metric.better == "lower" else -1)


@each_metric
@pytest.mark.parametrize("noise", [0, 0.01], ids=["exact", "perturbed"])
def test_a_planted_leak_worsens_each_metric_in_step(metric, noise):
    risks = [risk(metric, planted(share, noise)) for share in SHARES]
    if metric.id == "exact_copies":
        assert risks == ([0] * 5 if noise else pytest.approx(SHARES))
    elif metric.id == "singling_out":
        # It samples, so small leaks lie within its interval. Noise also puts a person on the
        # wrong side of half the bounds that describe them.
        seen_from = 3 if noise else 2
        assert np.all(np.diff([max(risks[:seen_from]), *risks[seen_from:]]) > 0), risks
    else:
        assert np.all(np.diff(risks) > 0), risks


@pytest.mark.parametrize("attack", ["singling_out", "linkability"])
def test_an_attack_detects_a_large_leak_and_no_other(attack):
    notes = [planted(share)[attack].details["note"] for share in (0, 0.5, 1)]
    assert notes == ["no leak detected by this attack", "leak detected", "leak detected"]


@each_metric
def test_shuffling_and_new_ids_do_not_hide_a_copy(metric):
    assert risk(metric, disguised_copy()) == pytest.approx(risk(metric, planted(1)))


@functools.cache
def disguised_copy():
    def with_ids(table, first):
        return table.assign(patient_id=np.arange(len(table)) + first)

    real, holdout = people(ROWS, 0), people(ROWS // 2, 1)
    copy = with_ids(real.sample(frac=1, random_state=0).iloc[:, ::-1], 900_000)
    return scores(with_ids(real, 1000), copy, with_ids(holdout, 50_000))


def test_a_copy_reaches_the_end_of_the_range():
    found = {name: value.number for name, value in planted(1).items()}
    assert [found[name] for name in ("dcr", "distance", "nndr")] == [0, 0, 0]
    for name in set(IDS) - {"dcr", "distance", "nndr"}:
        assert found[name] == pytest.approx(1, abs=0.06), name


@pytest.mark.parametrize("make", [people, answers], ids=["distinct", "duplicates"])
@pytest.mark.parametrize("holdout_rows", [150, 500, 1500, 4000])
def test_fresh_rows_score_at_chance_whatever_the_size_of_the_holdout(make, holdout_rows):
    runs = [
        scores(
            make(1500, seed), make(1500, seed + 100), make(holdout_rows, seed + 200), CHANCE, None
        )
        for seed in range(4)
    ]
    for name, chance in CHANCE.items():
        if "interval" in runs[0][name].details:
            assert sum(run[name].details["interval"][0] > 0 for run in runs) <= 1, name
        else:
            mean = np.mean([run[name].number for run in runs])
            assert mean == pytest.approx(chance, abs=0.06), name


@pytest.mark.slow
@pytest.mark.parametrize("make", [people, answers], ids=["distinct", "duplicates"])
def test_fresh_rows_seldom_raise_an_alarm(make):
    alarms, ids = np.zeros(3), ["singling_out", "linkability", "dcr_share"]
    for seed in range(0, 600, 3):
        found = scores(make(800, seed), make(800, seed + 1), make(200, seed + 2), ids, None)
        alarms[:2] += [found[name].details["interval"][0] > 0 for name in ids[:2]]
        alarms[2] += found["dcr_share"].number > found["dcr_share"].details["chance_up_to"]
    assert (alarms / 200 <= 0.05).all(), alarms
