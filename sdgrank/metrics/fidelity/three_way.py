"""Three-way tables, which show what holds within groups and no pair of columns does."""

from itertools import combinations
from math import comb

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.joint import counts_at, tally_cells
from sdgrank.metrics.encoding.table import Floats, Integers, Table, by_name, levels
from sdgrank.metrics.encoding.weights import scaled_weights
from sdgrank.metrics.metric import Value

WORST_TRIPLES = 5

Triple = tuple[int, ...]


def three_way(comparison: Comparison, *, most_tables: int) -> Value:
    real, synthetic = comparison.real, comparison.synthetic
    triples = _triples(real, most_tables, comparison.seed)
    distances = np.empty(len(triples))
    for place, triple in enumerate(triples):
        cells, shares = _real_shares(real, triple)
        theirs, their_shares = _shares(synthetic, triple)
        shared = np.minimum(counts_at(theirs, cells, shares), their_shares).sum()
        distances[place] = round(max(1 - shared, 0), 12)
    details = {
        "tables": len(triples),
        "possible_tables": comb(len(real.columns), 3),
        "worst_triples": [
            {"columns": [real.names[it] for it in triples[at]], "value": float(distances[at])}
            for at in np.argsort(-distances, kind="stable")[:WORST_TRIPLES]
        ],
    }
    return Value(float(distances.mean()), details)


@cached
def _triples(real: Table, most: int, seed: int) -> list[Triple]:
    """All of them, or as in NIST's k-marginal score a sample, which every table shares."""
    columns = by_name(real)
    if comb(len(columns), 3) <= most:
        return list(combinations(columns, 3))
    random, chosen = np.random.default_rng(seed), set[Triple]()
    while len(chosen) < most:
        chosen.add(tuple(np.sort(random.choice(len(columns), 3, replace=False)).tolist()))
    return [tuple(columns[place] for place in places) for places in sorted(chosen)]


def _shares(table: Table, triple: Triple) -> tuple[Integers, Floats]:
    """The cells that hold rows, in order, and each one's share of them."""
    first, second, third = (table.columns[index].level_count for index in triple)
    size = first * second * third
    joined = np.multiply(levels(table, triple[0]), second, dtype=np.min_scalar_type(size))
    joined += levels(table, triple[1])
    joined *= third
    joined += levels(table, triple[2])
    cells, counts = tally_cells(joined, size, scaled_weights(table))
    return cells, counts / len(table)


_real_shares = cached(_shares)
