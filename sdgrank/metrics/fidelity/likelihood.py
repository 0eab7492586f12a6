"""How likely the synthetic rows are under a Bayesian network fitted on the real table."""

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.associations import information_matrix
from sdgrank.metrics.encoding.joint import counts_at
from sdgrank.metrics.encoding.table import Integers, Table, level_counts, levels
from sdgrank.metrics.encoding.weights import unweighted
from sdgrank.metrics.metric import Value


def likelihood(comparison: Comparison) -> Value:
    synthetic = _mean_log_likelihood(comparison.synthetic, comparison.real)
    holdout = _mean_log_likelihood(comparison.holdout, comparison.real)
    return Value(synthetic - holdout, {"synthetic": synthetic, "holdout": holdout})


@cached
def chow_liu_tree(real: Table) -> list[tuple[int, int]]:
    """The spanning tree with the most mutual information, as (parent, child), by Prim's method."""
    # Ties go by name, so that the order of the file's columns changes nothing.
    order = np.argsort(real.names)
    information = information_matrix(unweighted(real))[np.ix_(order, order)].round(12)
    best, parents = information[0].copy(), np.zeros(len(order), int)
    waiting = np.arange(len(order)) > 0
    edges = []
    while waiting.any():
        child = np.where(waiting, best, -1).argmax()
        edges.append((int(order[parents[child]]), int(order[child])))
        waiting[child] = False
        parents[information[child] > best] = child
        best = np.maximum(best, information[child])
    return edges


@cached
def _mean_log_likelihood(table: Table, real: Table) -> float:
    """One imaginary row is spread evenly over each table of counts, so no row is impossible."""

    def of_column(index: int) -> float:
        smoothed = level_counts(real, index) + 1 / real.columns[index].level_count
        return float(level_counts(table, index) @ np.log(smoothed / (len(real) + 1))) / len(table)

    def of_pair(parent: int, child: int) -> float:
        cells, counts = _cells(table, parent, child)
        size = real.columns[parent].level_count * real.columns[child].level_count
        smoothed = counts_at(cells, *_cells(real, parent, child)) + 1 / size
        return float(counts @ np.log(smoothed / (len(real) + 1))) / len(table)

    edges = chow_liu_tree(real)
    root = edges[0][0] if edges else 0
    return of_column(root) + sum(of_pair(*edge) - of_column(edge[0]) for edge in edges)


@cached
def _cells(table: Table, parent: int, child: int) -> tuple[Integers, Integers]:
    joined = levels(table, parent).astype(np.int64) * table.columns[child].level_count
    return np.unique(joined + levels(table, child), return_counts=True)
