"""Each metric against its definition, worked out the slow way."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score, roc_curve

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.algorithms.neighbours import index
from sdgrank.metrics.privacy import matching
from sdgrank.metrics.privacy.attacker import Attacker
from sdgrank.metrics.privacy.risk import wilson_rate
from sdgrank.metrics.requests import requests
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import measured
from tests.metrics.privacy import brute_force
from tests.metrics.privacy.tables import ROLES, people, score, scores


@pytest.fixture(params=range(12))
def tables(request):
    real, synthetic, holdout = brute_force.random_tables(request.param, 300, 250, 120)
    random = np.random.default_rng(request.param)
    for table in (real, synthetic, holdout):
        table["secret"] = random.choice(["a", "b", "c"], len(table))
    return real, pd.concat([synthetic, real[:40]], ignore_index=True), holdout


def test_distances(tables):
    real, synthetic, holdout = tables
    found = scores(*tables, ["exact_copies", "dcr", "nndr", "distance", "dcr_share"], None)
    closest, second = np.sort(brute_force.gower(synthetic, real, real))[:, :2].T
    pooled = brute_force.gower(synthetic, pd.concat([real, holdout]), real)
    closer = brute_force.chances(pooled, 1)[:, : len(real)].sum(axis=1).mean()
    assert {name: value.number for name, value in found.items()} == pytest.approx(
        {
            "exact_copies": np.mean(closest == 0),
            "dcr": np.median(closest),
            "nndr": np.median(closest / np.maximum(second, 1e-300)),
            "distance": brute_force.euclidean(synthetic, real).min(axis=1).mean(),
            "dcr_share": 1 / (1 + (1 - closer) / closer * len(real) / len(holdout)),
        }
    )


@pytest.mark.parametrize("k", [1, 5])
def test_attribute_disclosure(tables, k):
    real, synthetic, holdout = tables
    known = list(real)[:-1][:2]

    def accuracy(targets):
        chances = brute_force.chances(brute_force.gower(targets[known], synthetic[known], real), k)
        votes = chances @ pd.get_dummies(synthetic["secret"]).to_numpy(float)
        wins = np.isclose(votes, votes.max(axis=1, keepdims=True), rtol=1e-9)
        return np.mean((wins & pd.get_dummies(targets["secret"])).sum(axis=1) / wins.sum(axis=1))

    roles = Roles(quasi_identifiers=tuple(known), sensitive=("secret",))
    found = score("attribute_disclosure", *tables, roles, neighbours=k)
    assert found.number == pytest.approx(accuracy(real))
    assert found.details["holdout"] == pytest.approx(accuracy(holdout))


@pytest.mark.parametrize("k", [1, 4])
def test_linkability(tables, k):
    real, synthetic, holdout = tables
    found = score("linkability", *tables, neighbours=k)
    assert sorted(itertools.chain(*found.details["halves"])) == sorted(real)

    def linked(targets):
        first, second = (
            brute_force.chances(brute_force.gower(targets[half], synthetic[half], real), k)
            for half in found.details["halves"]
        )
        return np.minimum((first * second).sum(axis=1), 1).mean()

    attack, control = linked(real), linked(holdout)
    assert (found.details["training"], found.details["holdout"]) == pytest.approx((attack, control))
    assert found.number == pytest.approx(max((attack - control) / (1 - control), 0))


def test_membership(tables):
    real, synthetic, holdout = tables
    everyone = pd.concat([real, holdout])
    is_member = np.arange(len(everyone)) < len(real)
    to_synthetic = brute_force.gower(everyone, synthetic, real).min(axis=1)
    to_holdout = brute_force.gower(everyone, holdout, real)
    np.fill_diagonal(to_holdout[len(real) :], np.inf)
    with np.errstate(invalid="ignore"):
        ratio = np.nan_to_num(to_synthetic / (to_synthetic + to_holdout.min(axis=1)), nan=0.5)
    attacks = [-np.round(attack, 11) for attack in (to_synthetic, ratio)]
    found = score("membership_auc", *tables)
    assert found.number == pytest.approx(
        max(roc_auc_score(is_member, a) for a in attacks), abs=1e-4
    )
    assert found.details["true_positive_rate_at_1_percent"] == pytest.approx(
        max(np.interp(0.01, *roc_curve(is_member, attack)[:2]) for attack in attacks)
    )

    claimed = to_synthetic <= 0.0123
    right, wrong = (claimed[group].mean() * len(holdout) for group in (is_member, ~is_member))
    assert score("membership_recall", *tables, threshold=0.0123).number * len(holdout) == right
    precision = score("membership_precision", *tables, threshold=0.0123).number
    assert precision == pytest.approx((right + 1) / (right + wrong + 2))


def test_singling_out_counts_as_pandas_does(tables):
    real, synthetic, holdout = (table.iloc[:, -4:].drop_duplicates() for table in tables)
    synthetic = synthetic[-70:]

    def fitting(table, row, names):
        fits = np.ones(len(table), bool)
        for name in names:
            cells, cell = table[name].to_numpy(), row[name]
            if pd.isna(cell):
                fits &= pd.isna(cells)
            elif isinstance(cell, str):
                fits &= cells == cell
            else:
                fits &= cells >= cell if cell > synthetic[name].median() else cells <= cell
        return fits.sum()

    found = score("singling_out", real, synthetic, holdout)
    isolating = [
        (row, names)
        for row in synthetic.to_dict("records")
        for names in itertools.combinations(real, found.details["width"])
        if fitting(synthetic, row, names) == 1
    ]
    assert found.details["sample"] == len(isolating)
    for name, table in [("training", real), ("holdout", holdout)]:
        rate = np.mean([fitting(table, *predicate) == 1 for predicate in isolating])
        assert found.details[name] == pytest.approx(rate)


def test_in_a_large_table_every_description_that_is_kept_fits_one_row():
    attacker = Attacker(prepare(people(9000, 0)).real_data.real, seed=0)
    sources, (columns, low, high) = attacker.isolating(3, 200)
    cells = attacker.rows[:, columns]
    fitting = ((low <= cells) & (cells <= high)).all(axis=2)
    assert attacker.owner[np.nonzero(fitting.T)[1]].tolist() == sources.tolist()
    assert len(sources) == 200


def test_attacking_in_blocks_changes_nothing(monkeypatch):
    tables, ids = [people(400, seed) for seed in range(3)], ["attribute_disclosure", "linkability"]
    whole = scores(*tables, ids)
    monkeypatch.setattr(matching, "_BLOCK", 53)
    for name, value in scores(*tables, ids).items():
        assert value.number == pytest.approx(whole[name].number)
        assert value.details["holdout"] == pytest.approx(whole[name].details["holdout"])


def test_a_person_who_ties_with_every_row_is_attacked_in_a_smaller_block(monkeypatch):
    real, synthetic = people(400, 0), people(300, 1).assign(job="unheard of", income=np.nan)
    roles = Roles(quasi_identifiers=("income", "job", "age"), sensitive=("illness",))
    real.loc[1:, "age"] = np.nan
    whole = score("attribute_disclosure", real, synthetic, roles=roles)
    monkeypatch.setattr(index, "_PAIRS", 0)
    in_blocks = score("attribute_disclosure", real, synthetic, roles=roles)
    assert in_blocks.number == pytest.approx(whole.number)
    assert whole.details["unmatched_rows"] == 399


def test_the_default_membership_threshold_is_the_same_for_every_generator():
    real, holdout = people(500, 0), people(400, 1)
    evaluator, wanted = prepare(real, holdout, ROLES), requests(["membership_recall"])
    copy, fresh = (
        measured(evaluator, s, wanted)["membership_recall"] for s in (real, people(50, 2))
    )
    assert copy.details["threshold"] == fresh.details["threshold"]
    assert copy.details["holdout"] == 0.05


@pytest.mark.parametrize("successes", [0, 7, 40])
def test_wilson_interval_matches_scipy(successes):
    expected = binomtest(successes, 40).proportion_ci(method="wilson")
    assert wilson_rate(successes / 40, 40).interval == pytest.approx(list(expected))


def test_near_copies_by_hand():
    real = pd.DataFrame({"x": [0.0, 10.0, 20.0, 20.0]})
    # The ratios are 0, 1/9, 1/3, 2/3, 1 beside the twins, and 0 upon them.
    synthetic = pd.DataFrame({"x": [0.0, 1.0, 2.5, 4.0, 19.0, 20.0]})
    assert score("near_copies", real, synthetic).number == 0.5
