"""How strongly each pair of a table's columns is related."""

from collections.abc import Iterator

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.joint import counts_if_independent, pack, pair_counts, pair_order
from sdgrank.metrics.encoding.table import (
    MISSING,
    Floats,
    Table,
    level_counts,
    levels,
    sorted_numbers,
)
from sdgrank.metrics.encoding.weights import level_totals, scaled_weights


@cached
def association_matrix(table: Table) -> Floats:
    """Pearson's r between numbers, Cramér's V between categories, the correlation ratio across.

    A constant column correlates 0. A pair with a numeric column uses the rows that have it.
    """
    matrix = np.zeros((len(table.columns),) * 2)
    numeric, categorical = table.numeric, table.categorical
    if numeric:
        centred = _centred(table)
        weighted = _weighted(table, centred)
        matrix[np.ix_(numeric, numeric)] = _pearson(table, centred, weighted)
        squares = np.einsum("ij,ij->i", centred, weighted)
        for index, sums in _sums_by_category(table, weighted):
            ratios = np.sqrt(_share(_explained(table, index, sums), squares))
            matrix[index, numeric] = matrix[numeric, index] = ratios
    for index in categorical[:-1]:
        partners = pair_counts(table, index).partners
        matrix[index, partners] = matrix[partners, index] = _cramers_v(table, index)
    np.fill_diagonal(matrix, 1)
    return np.clip(matrix, -1, 1)


@cached
def information_matrix(table: Table) -> Floats:
    """Mutual information in nats between levels; the diagonal holds each column's entropy."""
    matrix = np.zeros((len(table.columns),) * 2)
    for index in pair_order(table)[:-1]:
        pairs = pair_counts(table, index)
        terms = pairs.counts * np.log(pairs.counts / counts_if_independent(table, index))
        information = np.maximum(pairs.sums(terms) / len(table), 0)
        matrix[index, pairs.partners] = matrix[pairs.partners, index] = information
    for index in range(len(table.columns)):
        counts = level_totals(table, index)
        shares = counts[counts > 0] / len(table)
        matrix[index, index] = -(shares * np.log(shares)).sum()
    return matrix


def normalised_information(table: Table) -> Floats:
    """Mutual information divided by the mean of the two entropies."""
    information = information_matrix(table)
    entropies = np.diag(information)
    matrix = _share(information, np.add.outer(entropies, entropies) / 2)
    np.fill_diagonal(matrix, 1)
    return matrix


def _share(part: Floats, whole: Floats) -> Floats:
    quotient: Floats = np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
    return quotient


def _centred(table: Table) -> Floats:
    """A row for each numeric column, with 0 where missing and throughout a constant one."""
    centred = np.zeros((len(table.numeric), len(table)))
    for row, index in zip(centred, table.numeric, strict=True):
        numbers = sorted_numbers(table, index)
        if len(numbers) and numbers[0] < numbers[-1]:
            np.subtract(table.values[index], numbers.mean(), out=row)
            if len(numbers) < len(table):
                row[np.isnan(row)] = 0
            if (weights := scaled_weights(table)) is not None:
                present = ~np.isnan(table.values[index])
                row -= present * (row @ weights / (present @ weights or 1))
    return centred


def _weighted(table: Table, rows: Floats) -> Floats:
    weights = scaled_weights(table)
    return rows if weights is None else rows * weights


def _pearson(table: Table, centred: Floats, weighted: Floats) -> Floats:
    products = weighted @ centred.T
    spreads = np.broadcast_to(np.diag(products)[:, None], products.shape)
    if any(level_counts(table, index)[MISSING] for index in table.numeric):
        # Entry (i, j) of each matrix is column i's figure over the rows that have column j too.
        present = np.stack([~np.isnan(table.values[i]) for i in table.numeric], dtype=np.float64)
        sums, squares = weighted @ present.T, (weighted * centred) @ present.T
        means = _share(sums, _weighted(table, present) @ present.T)
        products = products - means * sums.T
        spreads = squares - means * sums
        spreads = np.where(spreads > 1e-12 * squares, spreads, 0)
    deviations = np.sqrt(spreads)
    return _share(products, deviations * deviations.T)


def _sums_by_category(table: Table, centred: Floats) -> Iterator[tuple[int, Floats]]:
    """For each categorical column, a row of the numeric columns' sums for each category."""
    for bundle in pack(table, table.categorical, largest=min(len(table) // 16, 4096)):
        codes = bundle.codes.astype(np.intp)
        sums = np.stack([np.bincount(codes, row, bundle.size) for row in centred], axis=1)
        yield from ((index, bundle.margin(sums, index)) for index in bundle.columns)


def _explained(table: Table, index: int, sums: Floats) -> Floats:
    """For each numeric column, the sum of squares between the categories' means."""
    sizes = np.repeat(level_totals(table, index)[:, None].astype(float), sums.shape[1], axis=1)
    for place, other in enumerate(table.numeric):
        if level_counts(table, other)[MISSING]:
            present = _weighted(table, (levels(table, other) != MISSING).astype(np.float64))
            sizes[:, place] = np.bincount(levels(table, index), present, len(sizes))
    explained: Floats = _share(np.square(sums), sizes).sum(axis=0)
    return explained


def _cramers_v(table: Table, index: int) -> Floats:
    pairs = pair_counts(table, index)
    ratios = pairs.counts / counts_if_independent(table, index)
    phi_squared = pairs.sums(pairs.counts * (ratios - 1)) / len(table)
    own, *theirs = (np.count_nonzero(level_totals(table, i)) for i in (index, *pairs.partners))
    return np.sqrt(_share(np.maximum(phi_squared, 0), np.minimum(own, theirs) - 1.0))
