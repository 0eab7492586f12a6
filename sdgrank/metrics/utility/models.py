"""Models that predict the target: fitted once on a table, then asked about the holdout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn import dummy, ensemble, linear_model, naive_bayes, neighbors, svm, tree

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.features import (
    DENSE_WIDTH,
    Matrix,
    one_hot,
    ordinal,
    used_columns,
)
from sdgrank.metrics.encoding.table import Table, by_name, shuffled
from sdgrank.metrics.metric import UndefinedError
from sdgrank.metrics.utility.task import PredictionTask

MOST_ROWS_FOR_SVM = 50_000
MOST_CELLS_FOR_NAIVE_BAYES = 3 * 10**8
FOREST_TREES = 50
_TREE_MODELS = ("forest", "tree")


@cached
def predictions(training: Table, task: PredictionTask, model: str, holdout: Table) -> NDArray[Any]:
    estimator, columns = _fitted(training, task, model)
    predicted: NDArray[Any] = estimator.predict(_features(holdout, task, model, columns))
    return predicted


@cached
def _fitted(training: Table, task: PredictionTask, model: str) -> tuple[Any, NDArray[np.intp]]:
    """The estimator, and the one-hot columns that its training rows used."""
    table = shuffled(training, task.seed)
    answers = task.answers(table)
    if task.is_regression and np.isnan(answers).any():
        table, answers = table.take(~np.isnan(answers)), answers[~np.isnan(answers)]
    if not len(table):
        raise UndefinedError("the target is blank in every training row")
    if model == "svm" and len(table) > MOST_ROWS_FOR_SVM:
        raise UndefinedError(f"the model svm takes at most {MOST_ROWS_FOR_SVM:,} rows")
    columns = used_columns(_one_hot(table, task))
    make = _regressor if task.is_regression else _classifier
    # Most estimators refuse a single class; any of them would always predict it.
    name = "constant" if answers.min() == answers.max() else model
    estimator = make(name, len(table), task.seed % 2**32)
    return estimator.fit(_features(table, task, model, columns), answers), columns


@cached
def _one_hot(table: Table, task: PredictionTask) -> csr_array:
    return one_hot(table, task.real, by_name(table, without=task.target))


def _features(table: Table, task: PredictionTask, model: str, columns: NDArray[np.intp]) -> Matrix:
    if model in _TREE_MODELS:
        return ordinal(table, task.real, by_name(table, without=task.target))
    matrix = _one_hot(table, task)[:, columns]
    if model in ("logistic", "linear_svm"):
        return matrix
    if model == "naive_bayes":
        if len(table) * len(columns) > MOST_CELLS_FOR_NAIVE_BAYES:
            raise UndefinedError("there are too many categories for the model naive_bayes")
        return matrix.toarray()
    return matrix.toarray() if len(columns) <= DENSE_WIDTH else matrix


def _classifier(model: str, rows: int, seed: int) -> Any:
    return {
        "constant": dummy.DummyClassifier(),
        "logistic": linear_model.LogisticRegression(solver="newton-cg"),
        "linear_svm": svm.LinearSVC(dual=False, tol=1e-3),
        "forest": ensemble.RandomForestClassifier(FOREST_TREES, random_state=seed),
        "tree": tree.DecisionTreeClassifier(random_state=seed),
        # Without a floor, a rare category has no variance in some class and decides every row.
        "naive_bayes": naive_bayes.GaussianNB(var_smoothing=0.01),
        "knn": neighbors.KNeighborsClassifier(min(5, rows)),
        "svm": svm.SVC(random_state=seed),
    }[model]


def _regressor(model: str, rows: int, seed: int) -> Any:
    if model == "naive_bayes":
        raise UndefinedError("the model naive_bayes cannot predict a numeric target")
    return {
        "constant": dummy.DummyRegressor(),
        "logistic": linear_model.Ridge(),
        "linear_svm": svm.LinearSVR(loss="squared_epsilon_insensitive", dual=False, tol=1e-3),
        "forest": ensemble.RandomForestRegressor(
            FOREST_TREES, max_features=1 / 3, min_samples_leaf=5, random_state=seed
        ),
        "tree": tree.DecisionTreeRegressor(min_samples_leaf=5, random_state=seed),
        "knn": neighbors.KNeighborsRegressor(min(5, rows)),
        "svm": svm.SVR(),
    }[model]
