"""Whether trees that predict each column from the rest work as well on the other table."""

import numpy as np

from sdgrank.metrics.algorithms import level_trees
from sdgrank.metrics.algorithms.level_trees import LEVELS, DecisionTree, Grid
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Table, by_name, levels, shuffled
from sdgrank.metrics.metric import UndefinedError, Value

TRAINING_SHARE = 0.6
FEWEST_ROWS = 10


def cross_classification_rs(comparison: Comparison) -> Value:
    return _cross_classification(comparison.real, comparison.synthetic, comparison.seed)


def cross_classification_sr(comparison: Comparison) -> Value:
    return _cross_classification(comparison.synthetic, comparison.real, comparison.seed)


def _cross_classification(fitted_on: Table, other: Table, seed: int) -> Value:
    if len(fitted_on) < FEWEST_ROWS:
        raise UndefinedError(f"needs at least {FEWEST_ROWS} rows to fit trees on")
    grid = level_grid(other)
    ratios = {
        name: _accuracy(tree, grid) / own_accuracy
        for name, (tree, own_accuracy) in _trees(fitted_on, seed).items()
        if own_accuracy > 0
    }
    if not ratios:
        raise UndefinedError("no column could be predicted in the table that the trees came from")
    details = {"columns": ratios, "worst": max(ratios, key=lambda name: abs(ratios[name] - 1))}
    if never := sorted(set(other.names) - set(ratios)):
        details["never_predicted"] = never
    return Value(float(np.mean(list(ratios.values()))), details)


@cached
def _trees(table: Table, seed: int) -> dict[str, tuple[DecisionTree, float]]:
    """For each column, its tree and that tree's accuracy on the rows it has not seen."""
    training, unseen = np.split(
        level_grid(shuffled(table, seed)), [round(TRAINING_SHARE * len(table))]
    )
    level_counts = training.max(axis=0).astype(np.int32) + 1
    trees = {
        table.names[index]: level_trees.fit(training, place, level_counts)
        for place, index in enumerate(by_name(table))
    }
    return {name: (tree, _accuracy(tree, unseen)) for name, tree in trees.items()}


def _accuracy(tree: DecisionTree, grid: Grid) -> float:
    return level_trees.hits(grid, tree) / len(grid)


def level_grid(table: Table) -> Grid:
    """The rarest of very many categories count as one."""
    columns = [np.minimum(levels(table, index), LEVELS - 1) for index in by_name(table)]
    return np.stack(columns, axis=1).astype(np.uint8, copy=False)
