"""`worst_group` and `three_way`."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import columns_shuffled_apart, patients, value
from tests.metrics.utility.declared import cohort

REAL, FRESH = cohort(4000, 0), cohort(4000, 1)


def sentences(real, synthetic, **roles):
    found = value("worst_group", real, synthetic, roles=Roles(**roles))
    return [it["text"] for it in found.details["distortions"]]


def test_the_old_who_no_longer_die_are_named_first():
    synthetic = FRESH.assign(died=FRESH.died * ((FRESH.age < 85) | (FRESH.index % 9 == 0)))
    real, here = (it.died[it.age >= 85].mean() for it in (REAL, synthetic))
    expected = f"age 85 and over: died is {real:.0%} in the real data and {here:.0%} here"
    assert sentences(REAL, synthetic)[0] == expected
    assert 0.5 < value("worst_group", REAL, synthetic).number < real - here


def test_the_same_in_flchain(shared):
    real = pd.read_csv(shared / "data" / "clinical" / "flchain.csv")
    saved = (real.age >= 85) & (real.index % 9 > 0)
    synthetic = real.assign(death=real.death.mask(saved, 0), chapter=real.chapter.mask(saved))
    assert sentences(real, synthetic)[0].startswith("age 85 and over: death is 94% in the real")


@pytest.mark.parametrize(
    ("change", "start"),
    [
        (
            lambda it: it.assign(weight=it.weight.where(it.sex == "female")),
            "sex = male: the share with weight missing is",
        ),
        (
            lambda it: it.assign(smoker=it.smoker | (it.admitted < "2024-03")),
            "admitted before 2024-03: smoker is",
        ),
        (
            lambda it: it.assign(sex=it.sex.mask(it.age.between(45, 54), "male")),
            "age 45 to 54: the share with sex = ",
        ),
        (lambda it: it[["ward"]].replace("day", "east"), "everyone: the share with ward = "),
    ],
)
def test_groups_and_traits_of_each_kind(change, start):
    synthetic = change(patients(6000, 1))
    assert sentences(patients(6000, 0)[synthetic.columns], synthetic)[0].startswith(start)


def test_a_wrong_column_is_named_once_and_for_everyone():
    first, *others = sentences(REAL, FRESH.assign(noise=FRESH.noise + 9))
    assert first.startswith("everyone: the share with noise ")
    assert not any("share with noise" in it for it in others)


def test_fresh_rows_distort_nobody():
    sizes = [(rows, seed) for rows in (40, 300, 4000) for seed in range(1, 9)]
    assert [value("worst_group", REAL, cohort(*it)).number for it in sizes] == [0] * len(sizes)


def test_a_persons_many_rows_are_one_witness():
    def visits(seed):
        return pd.concat([cohort(150, seed).rename_axis("id").reset_index()] * 20)

    assert sentences(visits(0), visits(1), person="id") == []
    assert sentences(visits(0).drop(columns="id"), visits(1).drop(columns="id")) != []


def test_a_site_of_one_patient_is_never_named():
    real = REAL.assign(
        id=np.maximum(REAL.index, 59), site=np.where(REAL.index < 60, "Tromsø", "Oslo")
    )
    real.loc[:59, "died"] = 1
    synthetic = FRESH.assign(id=FRESH.index, site="Tromsø", died=0)
    found = value("worst_group", real, synthetic, roles=Roles(person="id"))
    assert found.number > 0.5
    assert "Troms" not in json.dumps(found.details)


def test_more_damage_scores_worse():
    real, fresh = patients(1500, 0), patients(1500, 1)
    hits = [np.random.default_rng(0).random(fresh.shape) < it for it in (0, 0.2, 0.5, 1)]
    tables = [fresh.mask(it, columns_shuffled_apart(fresh)) for it in hits]
    for metric in ("worst_group", "three_way"):
        assert np.diff([value(metric, real, it).number for it in tables]).min() > 0.01


def test_three_way_is_the_mean_distance_between_crosstabs():
    names = ["sex", "stage", "relapse", "died"]
    real, synthetic = REAL[names], FRESH[names][:500].replace("late", "unheard of")
    distances = [
        real.value_counts(it, normalize=True)
        .sub(synthetic.value_counts(it, normalize=True), fill_value=0)
        .abs()
        .sum()
        / 2
        for it in map(list, combinations(names, 3))
    ]
    assert value("three_way", real, synthetic).number == pytest.approx(np.mean(distances))


def test_three_way_sees_what_no_pair_does():
    a, b = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 50)
    real, synthetic = ({"a": a, "b": b, "c": a ^ b ^ flip} for flip in (0, 1))
    assert [value(it, real, synthetic).number for it in ("contingency", "three_way")] == [0, 1]


def test_a_sample_of_tables_is_said_to_be_one():
    details = value("three_way", REAL, FRESH, most_tables=20).details
    assert (details["tables"], details["possible_tables"]) == (20, 84)
