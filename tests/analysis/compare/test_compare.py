import random
import statistics

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from sdgrank.analysis.compare.agreement import agreement
from sdgrank.analysis.compare.comparison import compare
from sdgrank.analysis.undefined import Undefined
from tests.analysis.cases import random_result, simple_result

HALVES = {"x": 0.5, "y": 0.5}


def test_the_papers_pairs_of_purposes(run, paper, examples):
    found = run("compare", examples / "sensitivity.yaml", "--format", "json").json()["agreement"]
    expected = {
        "D D2": (0.6039, 0.703),
        "E E2": (0.5, 0.6667),
        "F F2": (0.2143, 0.1905),
        "G G2": (0.7143, 0.8095),
        "H H2": (-1, -1),
        "I I2": (-1, -1),
    }
    told = {pair: (round(found[pair]["tau"], 4), round(found[pair]["rho"], 4)) for pair in expected}
    assert told == expected


@pytest.mark.parametrize("seed", range(30))
def test_tau_and_rho_match_scipy(seed):
    draw = random.Random(seed)
    one, other = ([1, 9, *draw.choices(range(1, 9), k=seed)] for _ in range(2))
    found = agreement(dict(enumerate(one)), {**dict(enumerate(other)), "only here": 3})
    assert found.generators == len(one)
    assert found.tau == pytest.approx(stats.kendalltau(one, other).statistic)
    assert found.rho == pytest.approx(stats.spearmanr(one, other).statistic)


def test_agreement_with_no_order_is_undefined():
    assert "all generators tie" in agreement({"a": 1, "b": 1}, {"a": 1, "b": 2}).reason
    assert "fewer than two" in agreement({"a": 1, "b": 2}, {"a": 1, "c": 2}).reason


def test_baselines_worked_by_hand():
    # a wins x by a hair and loses y by a mile, which only min-max sees.
    rows = {"a": [100, 0, 5], "b": [99, 10, 5], "c": [0, -1, 5]}
    found = compare(simple_result({"x": 0.5, "y": 0.3, "z": 0.2}, rows)).baselines["P"]
    assert found["min_max"].scores == pytest.approx({"b": 0.795, "a": 0.5 + 0.3 / 11, "c": 0})
    assert found["min_max"].constant == ("z",)
    assert found["min_max"].agreement.tau == pytest.approx(1 / 3)
    assert found["mean_rank"].scores == pytest.approx({"a": 1.3, "b": 1.5, "c": 2.6})
    assert found["mean_rank"].agreement.tau == 1


def test_min_max_keeps_true_ties_and_scales_within_each_data_set():
    rows = {("a", "small"): [0.1], ("b", "small"): [0.2], ("c", "small"): [0.3]}
    rows |= {("a", "large"): [700], ("b", "large"): [400], ("c", "large"): [100]}
    found = compare(simple_result({"x": 1}, rows)).baselines["P"]["min_max"]
    assert found.places == {"a": 1, "b": 1, "c": 1}


def test_the_mean_rank_reproduces_the_papers_table_xxx(run, paper):
    found = run("compare", "--format", "json").json()["baselines"]
    assert [found[purpose]["mean_rank"]["tau"] for purpose in "ABC"] == [1, 1, 1]


@pytest.mark.parametrize("seed", range(10))
def test_tables_over_data_sets_match_plain_statistics(seed):
    values = np.random.default_rng(seed).normal(size=(4, 9, 3, 2)).round(6)
    rows = {(f"g{g}", f"d{d}", str(r)): values[g, d, r] for g, d, r in np.ndindex(4, 9, 3)}
    found = compare(simple_result(HALVES, rows))
    means = values.mean(axis=2)
    winners = means.argmax(axis=0).T
    record, own = found.records["x"]["g2"], values[2, :, :, 0]
    assert vars(record) == pytest.approx(
        {
            "wins": list(winners[0]).count(2),
            "mean": own.mean(),
            "sd": statistics.stdev(means[2, :, 0]),
            "range": np.ptp(means[2, :, 0]),
            "run_sd": statistics.mean(map(statistics.stdev, own)),
            "run_range": np.ptp(own, axis=1).mean(),
        }
    )
    [pair] = found.metric_pairs
    assert pair.correlation == pytest.approx(stats.pearsonr(*values.reshape(-1, 2).T).statistic)
    assert pair.kappa_winner == pytest.approx(cohen_kappa_score(*winners), abs=1e-9)
    one, other = ([set(it) for it in np.argsort(-means[..., m], axis=0)[:2].T] for m in (0, 1))
    observed = statistics.mean(len(a & b) / 2 for a, b in zip(one, other, strict=True))
    by_chance = statistics.mean(len(a & b) / 2 for a in one for b in other)
    expected = (observed - by_chance) / (1 - by_chance)
    assert pair.kappa_top_two == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("agreeing", "kappa"), [(10, 0.368421), (12, 0.508772), (5, 0.017544)])
def test_dankar_2022_table_7_follows_from_its_counts_of_agreement(agreeing, kappa):
    rows = {
        (f"g{g}", f"d{d}"): [int(g == 0), int(g == (d >= agreeing))]
        for g in range(4)
        for d in range(19)
    }
    [pair] = compare(simple_result(HALVES, rows)).metric_pairs
    assert round(pair.kappa_winner_uniform, 6) == kappa


def test_a_tie_splits_a_win_and_a_constant_metric_is_undefined():
    rows = {("a", "1"): [2, 7], ("b", "1"): [2, 7], ("a", "2"): [2, 7], ("b", "2"): [1, 7]}
    found = compare(simple_result(HALVES, rows))
    assert {name: it.wins for name, it in found.records["x"].items()} == {"a": 1.5, "b": 0.5}
    [pair] = found.metric_pairs
    assert pair.correlation == Undefined("y is constant")
    assert pair.kappa_winner == Undefined("every generator has the same y")


@pytest.mark.parametrize("seed", range(20))
def test_the_wins_of_each_metric_sum_to_the_data_sets(seed):
    for own in compare(random_result(seed, datasets=3)).records.values():
        assert sum(it.wins for it in own.values()) == pytest.approx(3)
