"""Each definition beside an independent implementation, or a number worked by hand."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn import metrics as scores
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.algorithms import level_trees
from sdgrank.metrics.encoding.associations import association_matrix, information_matrix
from sdgrank.metrics.encoding.table import level_counts, levels
from sdgrank.metrics.fidelity.cross_classification import level_grid
from sdgrank.metrics.fidelity.likelihood import chow_liu_tree
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import columns_shuffled_apart, patients, value

REAL, HOLDOUT = patients(2000, 0), patients(800, 1)
SYNTHETIC = pd.concat([patients(900, 2), columns_shuffled_apart(patients(600, 3))])
TITANIC = Roles(types={"Survived": "categorical", "Pclass": "categorical"})

tied_numbers = st.lists(st.integers(-5, 5).map(lambda n: n / 4), min_size=1, max_size=30)


@pytest.mark.filterwarnings("ignore")
@given(tied_numbers, tied_numbers)
def test_ks_is_scipys_with_gaps_left_out(real, synthetic):
    ours = value(
        "ks",
        {"x": [*real, None]},
        {"x": [None, *synthetic, None]},
        roles=Roles(types={"x": "numeric"}),
    )
    assert ours.number == pytest.approx(stats.ks_2samp(real, synthetic, method="asymp").statistic)


def test_column_metrics_by_hand():
    real, synthetic = {"x": list("aabc")}, {"x": ["a", "b", "z", None]}
    expected = {
        "hellinger": math.sqrt(((0.5**0.5 - 0.5) ** 2 + 3 * 0.25) / 2),
        "tvd": 0.5,
        "support_coverage": 2 / 3,
        "range_adherence": 0.5,
        "missing_gap": 0.25,
    }
    assert {name: value(name, real, synthetic).number for name in expected} == pytest.approx(
        expected
    )
    kl = value("kl", real, {"x": list("abbc")}).number
    assert kl == pytest.approx(stats.entropy([2, 1, 1], [1, 2, 1]), abs=1e-5)


def test_a_value_that_holds_most_rows_has_a_level_of_its_own():
    real = {"gain": [0] * 920 + list(range(1000, 9000, 100))}
    never_zero = {"gain": [1] * 920 + real["gain"][920:]}
    assert value("hellinger", real, never_zero).number == pytest.approx(0.92**0.5)


@given(st.lists(st.none() | st.floats(-1e6, 1e6), min_size=1, max_size=40), tied_numbers)
def test_counts_from_sorted_numbers_match_each_rows_level(real, synthetic):
    real, synthetic = (pd.DataFrame({"x": cells}, dtype=float) for cells in (real, synthetic))
    comparison = prepare(real, roles=Roles(types={"x": "numeric"})).compare(synthetic)
    for table in (comparison.real, comparison.synthetic):
        counts = level_counts(table, 0)
        assert counts.tolist() == np.bincount(levels(table, 0), minlength=len(counts)).tolist()


def association_by_the_book(table, a, b):
    numeric = [name for name in (a, b) if table[name].dtype == float]
    if len(numeric) == 2:
        return table[a].corr(table[b])
    if not numeric:
        return stats.contingency.association(pd.crosstab(table[a], table[b]).values)
    rows = table.dropna(subset=numeric)
    numbers = rows[numeric[0]]
    means = numbers.groupby(rows[b if numeric == [a] else a]).transform("mean")
    return means.std() / numbers.std()


@pytest.mark.parametrize("rows", [40, 30_000])
def test_associations_are_those_of_pandas_and_scipy(rows):
    table = patients(rows, 0).drop(columns="admitted").fillna({"ward": "gap"})
    table.loc[::7, "age"] = np.nan
    matrix = association_matrix(prepare(table).real_data.real)
    for (i, a), (j, b) in itertools.permutations(enumerate(table), 2):
        assert matrix[i, j] == pytest.approx(association_by_the_book(table, a, b)), (a, b)


def test_pcd_is_the_norm_of_the_whole_matrix_and_a_constant_correlates_zero():
    real = {"x": [0.1, 0.2, 0.3], "y": [1.5, 2.5, 3.5]}
    assert value("pcd", real, {**real, "y": [3.5, 2.5, 1.5]}).number == pytest.approx(8**0.5)
    assert value("pcd", real, {**real, "y": [0.1] * 3}).number == pytest.approx(2**0.5)


def level_frames(real, synthetic, roles=None):
    comparison = prepare(real, roles=roles).compare(synthetic)
    return [
        pd.DataFrame({name: levels(table, i) for i, name in enumerate(table.names)})
        for table in (comparison.real, comparison.synthetic)
    ]


@pytest.mark.parametrize(("rows", "codes"), [(50, 3), (30_000, 3), (3000, 900)])
def test_two_way_tables_whether_packed_plain_or_sparse(rows, codes):
    random = np.random.default_rng(0)
    real, synthetic = (
        patients(rows, seed)[["age", "sex", "ward"]].assign(
            a=random.integers(0, codes, rows), b=random.integers(0, codes + seed, rows)
        )
        for seed in (0, 1)
    )
    roles = Roles(types={"a": "categorical", "b": "categorical"})
    ours, theirs = level_frames(real, synthetic, roles)
    distances, information = [], []
    for a, b in itertools.combinations(ours, 2):
        p, q = (table.value_counts([a, b], normalize=True) for table in (ours, theirs))
        distances.append(p.sub(q, fill_value=0).abs().sum() / 2)
        x, y = (scores.normalized_mutual_info_score(t[a], t[b]) for t in (ours, theirs))
        information.append(x - y)
    found = {
        name: value(name, real, synthetic, roles=roles).number
        for name in ("contingency", "mutual_information")
    }
    assert found["contingency"] == pytest.approx(np.mean(distances))
    assert found["mutual_information"] == pytest.approx(2**0.5 * np.linalg.norm(information))


def test_pmse_tells_tables_apart_as_well_as_scikit_learns_boosting():
    both = pd.concat([REAL, SYNTHETIC]).astype({"admitted": "int64"})
    both = both.astype(dict.fromkeys(["sex", "ward", "outcome"], "category"))
    labels = np.repeat([0, 1], [len(REAL), len(SYNTHETIC)])
    model = HistGradientBoostingClassifier(
        max_iter=40, learning_rate=0.25, max_leaf_nodes=4, l2_regularization=5
    )
    folds = KFold(3, shuffle=True, random_state=0)
    theirs = cross_val_predict(model, both, labels, cv=folds, method="predict_proba")[:, 1]
    ours = value("pmse", REAL, SYNTHETIC)
    assert ours.details["auc"] == pytest.approx(scores.roc_auc_score(labels, theirs), abs=0.025)
    assert ours.number == pytest.approx(np.mean((theirs - labels.mean()) ** 2), rel=0.2)


@pytest.mark.parametrize("metric", ["pmse", "pmse_logit"])
def test_pmse_runs_from_a_copy_to_separable_tables(metric):
    assert value(metric, REAL, REAL[::-1]).number == pytest.approx(0, abs=1e-12)
    assert value(metric, REAL, HOLDOUT).number < 0.004
    share = len(HOLDOUT) / (len(REAL) + len(HOLDOUT))
    apart = value(metric, REAL, HOLDOUT.assign(sex="other")).number
    assert apart == pytest.approx(share * (1 - share), abs=0.002)


def test_pmse_logit_is_synthpops_utility_gen(shared):
    folder = shared / "data" / "titanic"
    for row in pd.read_csv(folder / "synthpop_utility_gen.csv").itertuples():
        file = next(folder.rglob(row.file))
        ours = value("pmse_logit", folder / "train.csv", file, roles=TITANIC)
        assert ours.number == pytest.approx(row.logit_pMSE, abs=1e-7), row.file


def test_hellinger_is_synthpops_dbhatt(shared):
    folder = shared / "data" / "titanic"
    table = pd.read_csv(folder / "synthpop_utility_tab.csv")
    single = table[table.categorical & ~table.vars.str.contains(":")]
    assert len(single) > 30
    for row in single.itertuples():
        ours = value("hellinger", folder / "train.csv", next(folder.rglob(row.file)), roles=TITANIC)
        assert ours.details["columns"][row.vars] == pytest.approx(row.dBhatt), row


@pytest.mark.parametrize(
    ("generator", "expected"),
    [
        ("sdv_ctgan", [0.15283012, 0.79314082, 0.00420757, 0.04394577, 0.16456288]),
        (
            "datasynthesizer_corr_eps0.1",
            [0.57296057, 0.85461916, 0.03225806, 0.19728845, 0.29546517],
        ),
    ],
)
def test_values_that_sdmetrics_0_32_gave(shared, generator, expected):
    """Worked out from its complements and similarities, column by column and pair by pair."""
    folder = shared / "data" / "titanic"
    tables = [pd.read_csv(folder / name) for name in ("train.csv", f"synthetic/{generator}.csv")]
    numeric = [table[["Age", "SibSp", "Parch", "Fare"]] for table in tables]
    categorical = [table[["Survived", "Pclass", "Sex"]] for table in tables]
    found = [value(name, *numeric) for name in ("ks", "pcd", "missing_gap")]
    found += [value(name, *categorical, roles=TITANIC) for name in ("tvd", "contingency")]
    assert [it.number for it in found] == pytest.approx(expected, abs=1e-7)


def test_log_cluster_by_hand():
    real, synthetic = {"x": [0.5] * 30 + [9.5] * 10}, {"x": [0.5, 0.6] * 5 + [9.5, 9.6] * 15}
    assert value("log_cluster", real, synthetic, clusters=2).number == pytest.approx(
        math.log(1 / 16)
    )
    assert value("log_cluster", REAL, REAL).number == pytest.approx(math.log(1e-12))


def test_level_trees_fit_as_scikit_learns_do():
    grid = level_grid(prepare(REAL).real_data.real)
    for target in range(grid.shape[1]):
        ours = level_trees.fit(grid, target, grid.max(axis=0).astype(np.int32) + 1)
        others = np.delete(grid, target, axis=1)
        theirs = DecisionTreeClassifier(max_depth=10, min_samples_leaf=5, random_state=0)
        theirs.fit(others, grid[:, target])
        root = theirs.tree_.feature[0]
        assert (ours.column[1], ours.cut[1]) == (
            root + (root >= target),
            int(theirs.tree_.threshold[0]),
        )
        # The two break ties between equally good splits differently.
        accuracy = level_trees.hits(grid, ours) / len(grid)
        assert accuracy == pytest.approx(theirs.score(others, grid[:, target]), abs=0.005)


def test_cross_classification_by_hand():
    real = {"a": list("pq") * 50, "b": list("pq") * 50}
    quarter_swapped = {"a": real["a"], "b": list("qp") * 12 + ["q"] + (list("qp") * 38)[:75]}
    assert value("cross_classification_rs", real, quarter_swapped).number == pytest.approx(0.75)
    assert value("cross_classification_sr", quarter_swapped, real).number == pytest.approx(0.75)


def test_the_chow_liu_tree_is_scipys_spanning_tree():
    table = prepare(REAL).real_data.real
    theirs = minimum_spanning_tree(-np.triu(information_matrix(table), 1)).nonzero()
    assert set(map(frozenset, chow_liu_tree(table))) == set(
        map(frozenset, zip(*theirs, strict=True))
    )


def test_likelihood_by_hand():
    def rows(*pairs):
        return pd.DataFrame(map(list, pairs), columns=["a", "b"])

    # Each column has four levels with the gap and the unseen, so each cell gains 1/16 of a row.
    found = value("likelihood", rows(*["pp"] * 6, *["qq"] * 3), rows("pp", "pq"), rows("qq"))
    assert found.number == pytest.approx(math.log((6 + 1 / 16) / 16) / 2 - math.log(3 + 1 / 16))


def design(table):
    numbers = (table[["age", "charge"]] - REAL[["age", "charge"]].mean()) / REAL[
        ["age", "charge"]
    ].std(ddof=0)
    return np.c_[numbers, table.sex == "male", table.sex == "female"]


def test_prediction_and_fairness_are_those_of_a_plain_pipeline():
    tables = [table[["age", "charge", "sex", "outcome"]] for table in (REAL, SYNTHETIC, HOLDOUT)]
    on_real, predicted = (
        LogisticRegression(tol=1e-8).fit(design(table), table.outcome).predict(design(HOLDOUT))
        for table in (REAL, SYNTHETIC)
    )
    truth = HOLDOUT.outcome
    chosen = pd.Series(predicted == "care")
    expected = {
        "accuracy": (predicted == truth).mean(),
        "f1": scores.f1_score(truth, predicted, average="macro"),
        "accuracy_loss": abs((predicted == truth).mean() - (on_real == truth).mean()),
        "parity_gap": np.ptp(chosen.groupby(HOLDOUT.sex).mean()),
        "odds_gap": chosen.groupby([truth, HOLDOUT.sex]).mean().groupby(level=0).agg(np.ptp).max(),
    }
    roles = Roles(target="outcome", protected=("sex",))
    found = {name: value(name, *tables, roles, models="logistic").number for name in expected}
    assert found == pytest.approx(expected, abs=0.005)


def test_r2_leaves_out_rows_whose_target_is_blank():
    tables = [table[["age", "charge", "sex", "weight"]] for table in (REAL, SYNTHETIC, HOLDOUT)]
    training, test = (table.dropna(subset="weight") for table in tables[1:])
    expected = Ridge().fit(design(training), training.weight).score(design(test), test.weight)
    found = value("r2", *tables, Roles(target="weight"), models="logistic")
    assert found.number == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("metric", "target", "least"), [("accuracy", "outcome", 0.72), ("r2", "age", 0.2)]
)
def test_every_model_learns(metric, target, least):
    models = ["logistic", "linear_svm", "forest", "tree", "knn", "svm"]
    models += ["naive_bayes"] * (metric == "accuracy")
    found = value(metric, REAL[:300], REAL[300:600], HOLDOUT, Roles(target=target), models=models)
    assert list(found.details["models"]) == models
    assert min(min(both.values()) for both in found.details["models"].values()) > least


def test_best_model_match_follows_the_shape_of_the_relation():
    def table(seed, rule):
        x, y = np.random.default_rng(seed).normal(size=(2, 400))
        return pd.DataFrame({"x": x, "y": y, "t": rule(x, y) > 0})

    def match(synthetic):
        real, holdout = table(0, np.multiply), table(1, np.multiply)
        models = ["logistic", "tree"]
        return value("best_model_match", real, synthetic, holdout, Roles(target="t"), models=models)

    assert match(table(2, np.multiply)).number == 1
    assert match(table(2, np.multiply).assign(t=True)).number == 0
