"""The linked metrics against pandas and SciPy, by hand, and under changes that mean nothing."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from sdgrank.metrics.linked.entries import LINKED
from tests.metrics.linked.hospital import (
    as_one_table,
    changed,
    hospital,
    numbers,
    rekeyed,
    scrambled,
    spec,
    values,
)

ALL = [metric.id for metric in LINKED]
REAL, FRESH = hospital(300, 0), hospital(300, 1)
VISITS = {"person": "patient_id", "order": "day"}


def distance(ours, theirs):
    shares = (pd.DataFrame(it).value_counts(normalize=True) for it in (ours, theirs))
    return next(shares).sub(next(shares), fill_value=0).abs().sum() / 2


def small(people, visits):
    """`visits` has a patient and a word for each."""
    patient, word = zip(*visits, strict=True)
    return {
        "patients": pd.DataFrame({"id": people, "sex": (["f", "m"] * 9)[: len(people)]}),
        "visits": pd.DataFrame({"patient_id": patient, "stage": word}),
    }


SMALL = small([1, 2, 3], [(1, "a"), (1, "b"), (2, "a"), (3, "b")])


def test_cardinality_is_scipys_statistic_and_counts_childless_parents():
    def children(tables):
        return tables["visits"].patient_id.value_counts().reindex(tables["patients"].id).fillna(0)

    assert (children(REAL) == 0).any()
    links = values("cardinality", REAL, FRESH)["cardinality"].details["links"]
    expected = ks_2samp(children(REAL), children(FRESH)).statistic
    assert links["visits.patient_id"] == pytest.approx(expected)

    tables = as_one_table(REAL), as_one_table(FRESH)
    expected = ks_2samp(*(it.patient_id.value_counts() for it in tables)).statistic
    assert numbers("cardinality", *tables, **VISITS) == {"cardinality": pytest.approx(expected)}


def test_more_people_may_take_more_of_each_drug():
    twice = {**REAL}
    for name, keys in {
        "patients": ["id"],
        "visits": ["id", "patient_id"],
        "labs": ["visit_id"],
        "prescriptions": ["visit_id"],
    }.items():
        again = REAL[name].assign(**{key: REAL[name][key] + 10_000 for key in keys})
        twice[name] = pd.concat([REAL[name], again])
    assert numbers("cardinality", REAL, twice) == {"cardinality": 0}


def test_transitions_are_those_of_pandas():
    def steps(table):
        table = table.sort_values(["patient_id", "day"])
        return table.assign(next=table.groupby("patient_id").stage.shift(-1)).dropna()[
            ["stage", "next"]
        ]

    tables = (
        as_one_table(REAL),
        as_one_table(scrambled(FRESH)).drop_duplicates(["patient_id", "day"]),
    )
    found = values("transitions", *tables, **VISITS)["transitions"]
    assert found.details["columns"]["stage"] == pytest.approx(distance(*map(steps, tables)))
    assert found.number == pytest.approx(np.mean(list(found.details["columns"].values())))


def test_words_order_rows_as_people_sort_them():
    def table(*stages):
        weeks = ["week 1", "week 2", "week 10"]
        return pd.DataFrame(
            {"id": np.repeat(range(30), 3), "week": weeks * 30, "stage": stages * 30}
        )

    found = values(
        "transitions", table("a", "b", "c"), table("a", "b", "d"), person="id", order="week"
    )
    assert found["transitions"].details["columns"] == {"week": 0, "stage": 0.5}


def test_linked_pairs_reach_over_several_links_and_through_a_table_of_links():

    def pairs(tables):
        patients = tables["patients"].merge(tables["clinics"].rename(columns={"id": "clinic_id"}))
        visits = tables["visits"].merge(patients.rename(columns={"id": "patient_id"}))
        visits = visits.rename(columns={"id": "visit_id"})
        labs = tables["labs"].merge(visits)
        given = (
            tables["prescriptions"]
            .merge(visits)
            .merge(tables["drugs"].rename(columns={"code": "drug"}))
        )
        for table, own, above in [
            (patients, "sex", ["setting"]),
            (visits, "stage", ["setting", "sex"]),
            (labs, "test", ["setting", "sex", "stage"]),
            (given, "kind", ["setting", "sex", "stage"]),
        ]:
            yield from (table[[own, other]] for other in above)

    expected = list(
        itertools.starmap(distance, zip(pairs(REAL), pairs(scrambled(FRESH)), strict=True))
    )
    ignore = ["age", "day", "pressure", "result"]
    found = values("linked_pairs", REAL, scrambled(FRESH), ignore=ignore)["linked_pairs"]
    assert found.number == pytest.approx(np.mean(expected))
    assert found.details["worst_pairs"][0]["value"] == pytest.approx(max(expected))


@pytest.mark.parametrize(
    ("people", "links", "expected"),
    [
        ([7, 8], [7, 7, 8, 8], 1),
        (["007", "008"], ["7", "7.0", "008", "8"], 1),
        (["07", "7"], ["07", "7", "7", "7"], 1),
        ([7, 8], [7, 7, 8, 9], 3 / 4),
        ([7, 8], [7, 7, None, None], 2 / 4),
        ([7, 7, 8], [7, 8, 8, 8], 3 / 4),
        ([7, 7, 8], [8, 8, 8, 8], 4 / 6),
        ([7, None], [7, 7, 7, 7], 4 / 5),
        ([1, 2], [7, 7, 8, 8], 0),
    ],
)
def test_key_integrity_by_hand(people, links, expected):
    synthetic = small(people, [(link, "a") for link in links])
    assert numbers("key_integrity", SMALL, synthetic) == {"key_integrity": pytest.approx(expected)}


def test_a_link_may_be_empty_where_real_ones_are():
    def partly(tables):
        return changed(tables, "prescriptions", drug=lambda it: it.drug.mask(it.index % 5 == 0))

    assert numbers("key_integrity", partly(REAL), partly(FRESH)) == {"key_integrity": 1}
    assert numbers("key_integrity", REAL, partly(FRESH))["key_integrity"] < 0.97


def test_an_orphan_agrees_with_no_real_pair():
    synthetic = changed(SMALL, "visits", patient_id=[1, 1, 2, 9])
    assert numbers("linked_pairs", SMALL, synthetic) == {"linked_pairs": 1 / 4}


def test_scrambled_histories_score_badly_and_strangers_do_not(tmp_path):
    declared = spec(tmp_path)
    good, bad = (numbers(ALL, REAL, it, spec=declared) for it in (FRESH, scrambled(FRESH)))
    assert good["linked_detection"] < 0.6 < 0.9 < bad["linked_detection"]
    assert bad["linked_pmse"] > 3 * good["linked_pmse"]
    assert bad["transitions"] > 1.5 * good["transitions"]
    assert bad["linked_pairs"] > 1.3 * good["linked_pairs"]
    assert (bad["key_integrity"], bad["cardinality"]) == (1, good["cardinality"])


def test_keys_and_the_order_of_rows_and_tables_change_nothing(tmp_path):
    def shuffled(tables):
        names = reversed(tables)
        return {name: tables[name].sample(frac=1, random_state=1).iloc[:, ::-1] for name in names}

    # Rows that share a day must not follow the file either.
    real, synthetic = (changed(it, "visits", day=it["visits"].day // 400) for it in (REAL, FRESH))
    usual = values(ALL, real, synthetic, spec=spec(tmp_path))
    found = numbers(ALL, shuffled(real), shuffled(rekeyed(synthetic)), spec=spec(tmp_path))
    assert found == pytest.approx({name: it.number for name, it in usual.items()}, abs=1e-9)
    for metric in LINKED:
        assert metric.range[0] <= usual[metric.id].number <= metric.range[1]
        assert "female" not in json.dumps(usual[metric.id].details)


def test_a_table_that_drops_its_people_has_no_histories():
    real, synthetic = as_one_table(REAL), as_one_table(FRESH).drop(columns="patient_id")
    found = numbers("transitions,cardinality", real, synthetic, **VISITS)
    assert found["transitions"] == 1
    assert found["cardinality"] == pytest.approx((real.patient_id.value_counts() > 1).mean())


def test_strangers_pass_for_fresh_rows_though_each_has_many():
    def visits(seed):
        """Each patient's eight rows are much alike, and the age alone tells whose they are."""
        table = as_one_table(hospital(300, seed)).drop_duplicates("patient_id")
        return pd.concat([table.assign(day=day) for day in range(8)])

    real, metrics = visits(0), "dependence,pmse,detection,cross_classification_rs"
    strangers = pd.DataFrame(
        numbers(metrics, real, visits(it), **VISITS) for it in (1, 2, 3)
    ).mean()
    random = np.random.default_rng(0)
    unrelated = numbers(metrics, real, real.apply(lambda it: random.permutation(it)), **VISITS)
    assert strangers.dependence == pytest.approx(1, abs=0.15)
    assert strangers.cross_classification_rs == pytest.approx(1, abs=0.15)
    assert strangers.pmse < 0.01 < 0.05 < unrelated["pmse"]
    assert strangers.detection < 0.6 < 0.8 < unrelated["detection"]


def test_linked_dependence_is_dependence_across_the_link_at_any_size():
    def two(tables):
        return {
            "patients": tables["patients"][["id", "age"]],
            "visits": tables["visits"][["patient_id", "stage"]],
        }

    def across(synthetic):
        return numbers("linked_dependence", two(REAL), two(synthetic))["linked_dependence"]

    joined = (as_one_table(it)[["patient_id", "age", "stage"]] for it in (REAL, FRESH))
    expected = numbers("dependence", *joined, person="patient_id")["dependence"]
    assert across(FRESH) == pytest.approx(expected, abs=0.1)
    assert across(hospital(60, 2)) == pytest.approx(1, abs=0.25)
    assert across(scrambled(FRESH)) == pytest.approx(0, abs=0.05)
