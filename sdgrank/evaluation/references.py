"""The tables behind the reference rows, which show what the numbers mean on this data."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdgrank.evaluation.subsamples import subsamples
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import (
    Column,
    Integers,
    Table,
    person_ranks,
    shuffled_order,
)
from sdgrank.metrics.linked.database import table_of_people
from sdgrank.metrics.linked.links import with_people

_MOST_RANDOM_ROWS = 50_000
"""Random values lie so far from real ones that more rows would not move an anchor."""


def copy_of_real(real_data: RealData) -> Comparison:
    return Comparison(real_data, real_data.real)


def whole_holdout(real_data: RealData) -> Comparison:
    """Fresh rows, for the metrics that use no holdout themselves."""
    return Comparison(replace(real_data, held_out=None), real_data.holdout)


def split_holdout(real_data: RealData) -> Comparison:
    """Half of the holdout plays the synthetic table, and is judged with the other half."""
    holdout = real_data.holdout
    fresh = person_ranks(holdout, real_data.seed) % 2 == 0
    if fresh.all():
        fault = "a holdout of one row cannot be split"
        return Comparison(replace(real_data, held_out=None, holdout_fault=fault), holdout)
    judge = replace(real_data, held_out=holdout.take_people(~fresh))
    return Comparison(judge, holdout.take_people(fresh))


def thirds(real_data: RealData, count: int) -> Iterator[Comparison]:
    """Random thirds of the real people, which stand for fresh tables as large as the real one.

    A share in a third of n people differs from that in all n with variance 3/n − 1/n. For n other
    people it is 1/n + 1/n, which is the same. A holdout, being smaller, differs by more.
    """
    real = real_data.real
    for third in subsamples(real, -(-real.people // 3), count, real_data.seed):
        yield Comparison(real_data, third)


def independent_columns(real_data: RealData) -> Comparison:
    """Each cell comes from a random real row. Rows keep their people, who mean nothing now."""
    real, seed = real_data.real, real_data.seed
    if (database := real.database) is None:
        return Comparison(real_data, _independent(real, seed))
    tables = {name: _independent(table, seed) for name, table in database.tables.items()}
    # Which drug a row links to is one of its cells, too.
    links, random = database.links, np.random.default_rng(seed)
    parents = dict(links.parents)
    for link in (it for it in parents if it.parent in database.schema.shared):
        order = shuffled_order(database.tables[link.table], seed)
        parents[link] = np.empty_like(parents[link])
        parents[link][order] = random.permutation(links.parents[link][order])
    links = replace(links, parents=parents)
    return Comparison(real_data, table_of_people(replace(database, tables=tables, links=links)))


def _independent(real: Table, seed: int) -> Table:
    random, order = np.random.default_rng(seed), shuffled_order(real, seed)
    chances = None if real.weights is None else real.weights[order] / real.weights.sum()

    def donors() -> Integers:
        drawn = np.empty_like(order)
        drawn[order] = order[random.choice(len(real), len(real), p=chances)]
        return drawn

    cells = {name: real.values[real.names.index(name)][donors()] for name in sorted(real.names)}
    return replace(
        real,
        values=tuple(cells[name] for name in real.names),
        withheld={name: real.withheld[name].take(donors()) for name in sorted(real.withheld)},
        weights=None,
    )


def random_values(real_data: RealData) -> Comparison:
    """What knowing only each column's range or categories gives: no skill at single columns.

    Each person has one row, in every table.
    """
    real, random = real_data.real, np.random.default_rng(real_data.seed)
    rows = np.arange(min(len(real), _MOST_RANDOM_ROWS))

    def uniform(column: Column) -> NDArray[Any]:
        if column.is_numeric:
            return column.low + (column.high - column.low) * random.random(len(rows))
        return random.integers(bool(column.labels), len(column.labels) + 1, len(rows), np.int32)

    def like(table: Table) -> Table:
        cells = {it.name: uniform(it) for it in sorted(table.columns, key=attrgetter("name"))}
        values = tuple(cells[name] for name in table.names)
        return Table(table.columns, values, person=None if values else rows)

    if (database := real.database) is None:
        return Comparison(real_data, like(real))
    schema = database.schema
    sizes, parents = dict.fromkeys(schema.tables, len(rows)), dict.fromkeys(schema.links, rows)
    tables = {name: like(table) for name, table in database.tables.items()}
    links = with_people(schema, sizes, parents, {})
    return Comparison(real_data, table_of_people(replace(database, tables=tables, links=links)))
