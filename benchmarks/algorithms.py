"""The hand-written learners and vector code beside libraries, with matched settings.

Times are CPU seconds on one thread. Needs LightGBM, from the `dev` extra.
"""

import time
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from unittest import mock

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from threadpoolctl import threadpool_limits

from benchmarks import data_tables
from benchmarks.harness import Figure, speedup
from sdgrank.metrics.algorithms import boosting, level_trees, logit
from sdgrank.metrics.algorithms.compiled import inlined
from sdgrank.metrics.algorithms.neighbours import index, search
from sdgrank.metrics.algorithms.neighbours.simd import LANES
from sdgrank.metrics.encoding.encoder import learn
from sdgrank.metrics.encoding.features import one_hot
from sdgrank.metrics.encoding.spaces import gower_index, gower_points
from sdgrank.metrics.encoding.table import Table, by_name, stack
from sdgrank.metrics.fidelity.cross_classification import level_grid
from sdgrank.tables.microdata.data import read_data
from sdgrank.tables.microdata.roles import Roles


def measure() -> Iterator[Figure]:
    census = data_tables.census()
    learnt = learn(read_data(census.real, "real"), Roles())
    synthetic = learnt.encoder.encode(read_data(census.synthetic["s0"], "synthetic")).table
    labels = np.repeat([0.0, 1.0], [len(learnt.table), len(synthetic)])
    with threadpool_limits(1):
        yield from boosted_trees(census.name, stack(learnt.table, synthetic), labels)
        yield decision_trees(census.name, learnt.table)
        yield logistic_model(census.name, learnt.table, synthetic, labels)
        yield vector_search(f"{census.name}, rows near the real ones", learnt.table, synthetic)
        far = learnt.encoder.encode(read_data(census.synthetic["s3"], "synthetic")).table
        yield vector_search(f"{census.name}, rows far from the real ones", learnt.table, far)


def boosted_trees(name: str, both: Table, labels: np.ndarray) -> Iterator[Figure]:
    """Each learner gets the same binned columns, trees, leaves, learning rate and penalty."""
    from lightgbm import Dataset, train
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.metrics import roc_auc_score

    bins = boosting.binned(both, by_name(both))
    categorical = np.array([not both.columns[i].is_numeric for i in by_name(both)])
    held = np.random.default_rng(0).random(len(labels)) < 1 / 3

    def with_lightgbm() -> np.ndarray:
        settings = {
            "objective": "binary",
            "learning_rate": boosting.LEARNING_RATE,
            "num_leaves": boosting.MOST_LEAVES,
            "max_bin": boosting.BINS,
            "lambda_l2": boosting.L2_PENALTY,
            "min_sum_hessian_in_leaf": boosting.MIN_HESSIAN,
            "force_row_wise": True,
            "num_threads": 1,
            "verbose": -1,
        }
        categories = np.flatnonzero(categorical).tolist()
        data = Dataset(bins[~held], labels[~held], categorical_feature=categories)
        return train(settings, data, boosting.TREES).predict(bins[held], num_threads=1)

    def with_scikit_learn() -> np.ndarray:
        model = HistGradientBoostingClassifier(
            learning_rate=boosting.LEARNING_RATE,
            max_iter=boosting.TREES,
            max_leaf_nodes=boosting.MOST_LEAVES,
            max_bins=boosting.BINS,
            l2_regularization=boosting.L2_PENALTY,
            categorical_features=categorical,
            early_stopping=False,
        )
        return model.fit(bins[~held], labels[~held]).predict_proba(bins[held])[:, 1]

    ours, found = _timed(lambda: boosting.held_out_probabilities(bins, categorical, labels, held))
    for peer, fit in [("LightGBM", with_lightgbm), ("scikit-learn", with_scikit_learn)]:
        theirs, expected = _timed(fit)
        aucs = [roc_auc_score(labels[held], scores) for scores in (found, expected)]
        np.testing.assert_allclose(*aucs, atol=0.015)
        work = f"One fold of `pmse`, {name}, the same trees, leaves and bins"
        yield speedup(work, ours, peer, theirs, 2)


def decision_trees(name: str, real: Table) -> Figure:
    from sklearn.tree import DecisionTreeClassifier

    grid = level_grid(real)
    counts, targets = grid.max(axis=0).astype(np.int32) + 1, range(grid.shape[1])

    def with_scikit_learn(target: int) -> float:
        tree = DecisionTreeClassifier(
            max_depth=level_trees.DEPTH, min_samples_leaf=level_trees.SMALLEST_LEAF, random_state=0
        )
        others = np.delete(grid, target, axis=1)
        return tree.fit(others, grid[:, target]).score(others, grid[:, target])

    ours, hits = _timed(
        lambda: [level_trees.hits(grid, level_trees.fit(grid, t, counts)) for t in targets]
    )
    theirs, accuracies = _timed(lambda: list(map(with_scikit_learn, targets)))
    np.testing.assert_allclose(np.divide(hits, len(grid)), accuracies, atol=0.002)
    work = f"The trees of `cross_classification_rs`, {name}, the same depth and leaves"
    return speedup(work, ours, "scikit-learn", theirs, 2)


def logistic_model(name: str, real: Table, synthetic: Table, labels: np.ndarray) -> Figure:
    """Against the fastest of scikit-learn's solvers that reaches the same value."""
    from sklearn.linear_model import LogisticRegression

    features = one_hot(stack(real, synthetic), real, by_name(real))
    ours, found = _timed(lambda: logit.fitted_probabilities(features, labels))
    converged = {}
    for solver in ("lbfgs", "newton-cg", "newton-cholesky"):
        model = LogisticRegression(C=1e10, solver=solver, tol=1e-8, max_iter=5000)
        took, fitted = _timed(lambda m=model: m.fit(features, labels).predict_proba(features), 1)
        if np.isclose(fitted[:, 1].var(), found.var(), rtol=1e-4):
            converged[solver] = took
    solver = min(converged, key=converged.__getitem__)
    work = f"The fit of `pmse_logit`, {name}, to the same value"
    return speedup(work, ours, f"scikit-learn's {solver}", converged[solver], 2)


def vector_search(name: str, real: Table, synthetic: Table) -> Figure:
    """The same search, with its two vector loops written in plain Numba."""
    table, queries = gower_index(real), gower_points(synthetic)
    ours, found = _timed(lambda: table.nearest(queries, 2))
    with mock.patch.object(index, "search", _plain_search()):
        theirs, expected = _timed(lambda: table.nearest(queries, 2))
    np.testing.assert_array_equal(found.distances, expected.distances)
    return speedup(f"The search of `dcr`, {name}, with SIMD", ours, "plain Numba", theirs, 1)


def _plain_search() -> Callable[..., int]:
    simd = ModuleType("plain")
    simd.repeat = inlined(lambda number: number)
    simd.lowest_bit = inlined(lambda bits: trailing_zeros(bits))
    simd.at_most = _at_most
    plain = {"simd": simd, "_members_near": _members_near, "_rough_distances": _rough_distances}
    body = FunctionType(search.search.py_func.__code__, vars(search) | plain)
    return numba.njit(body, error_model="numpy", _nrt=False)


_plain = numba.njit(error_model="numpy", _nrt=False, fastmath=True, forceinline=True)


@_plain
def _at_most(tree, limit):
    values, bits = tree.cells[-LANES:], 0
    for lane in range(LANES):
        bits |= (values[lane] <= limit) << lane
    return bits


@_plain
def _clear(sums):
    for lane in range(LANES):
        sums[lane] = 0


@_plain
def _members_near(geometry, tree, node, scratch):
    sums, bits = tree.cells[-LANES:], 0  # The padding after the last leaf is the buffer.
    _clear(sums)
    for column in range(tree.low.shape[1]):
        low, high = tree.low[node, column], tree.high[node, column]
        for lane in range(LANES):
            cell = scratch.cells[column, lane]
            apart = max(low - cell, cell - high, np.float32(0))
            sums[lane] += min(apart, np.float32(1)) * scratch.penalties[column, lane]
    for lane in range(LANES):
        bits |= (sums[lane] <= scratch.limits[lane]) << lane
    return bits


@_plain
def _rough_distances(geometry, tree, leaf, queries, query):
    width, size = tree.low.shape[1], tree.stop[leaf] - tree.start[leaf]
    sums = tree.cells[-LANES:]
    _clear(sums)
    for column in range(width):
        cells = tree.cells[tree.start[leaf] * width + column * size :]
        cell, penalty = queries.singles[query, column], queries.penalties[query, column]
        for lane in range(LANES):
            sums[lane] += min(abs(cells[lane] - cell), np.float32(1)) * penalty
    return tree


def _timed(work: Callable[[], object], repeats: int = 3) -> tuple[float, object]:
    """The least CPU time of several runs, so that compiling does not count, and the result."""
    samples = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        samples.append(time.process_time() - start)
    return min(samples), result
