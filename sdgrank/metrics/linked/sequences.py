"""Which rows follow each other."""

import re
from typing import NamedTuple

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.labels import all_labels
from sdgrank.metrics.encoding.table import Integers, Table, person_of, row_hashes
from sdgrank.metrics.linked.database import Database
from sdgrank.metrics.linked.links import BROKEN, Keys


class Steps(NamedTuple):
    """Each row that another follows, and that other."""

    earlier: Integers
    later: Integers


def ordered_tables(database: Database) -> list[str]:
    return [
        name for name, it in database.roles.items() if it.order and database.tables[name].columns
    ]


@cached
def steps(database: Database, name: str) -> Steps:
    sequence = sequences(database, name)
    rows = rows_in_order(database.tables[name], database.roles[name].order or "", sequence)
    follows = np.flatnonzero(np.diff(sequence[rows]) == 0)
    return Steps(rows[follows], rows[follows + 1])


def rows_in_order(table: Table, order: str, sequence: Integers) -> Integers:
    """By sequence, then by the column `order` if the table has it. Rows that tie go by their
    cells, so the order of a file's rows makes no difference."""
    ranks = _ranks(table, order).astype(np.uint64)
    # One sort of the three packed into a number is much faster than `lexsort`.
    place = sequence.astype(np.uint64) * (ranks.max(initial=0) + np.uint64(1)) + ranks
    used = np.uint64(max(int(place.max(initial=0)).bit_length(), 1))
    return np.argsort(place << (np.uint64(64) - used) | row_hashes(table, 0) >> used)


def sequences(database: Database, name: str) -> Integers:
    """A number that the rows of one parent share, as do the orphans that hold one key."""
    schema, table = database.schema, database.tables[name]
    links = schema.owning_links(name) or schema.links_of(name)
    if not links:
        return person_of(table)
    parents = database.links.parents[links[0]].astype(np.int64)
    alone = (parents < 0) & (parents > BROKEN)
    parents[alone] = parents.max(initial=0) + 1 + np.arange(np.count_nonzero(alone))
    sequence: Integers = parents - parents.min(initial=0)
    return sequence


def _ranks(table: Table, order: str) -> Integers:
    """Missing values come last. Words go as people sort them: "week 2" before "week 10"."""
    if order in table.withheld:
        keys = Keys.of(table.withheld[order])
        labels, positions = keys.distinct.to_pylist(), keys.positions
    elif order not in table.names:
        return np.zeros(len(table), np.intp)
    elif table.columns[index := table.names.index(order)].is_numeric:
        return np.unique(table.values[index], return_inverse=True)[1]
    else:
        labels, positions = list(all_labels(table, index)), table.values[index] - 1
    ranks = np.full(len(labels) + 1, len(labels))
    ranks[sorted(range(len(labels)), key=lambda at: _naturally(labels[at]))] = range(len(labels))
    return ranks[np.minimum(positions, len(labels))]


def _naturally(label: str) -> list[str | float]:
    parts = re.split(r"(^-\d+(?:\.\d+)?|\d+(?:\.\d+)?)", label.casefold())
    return [float(part) if at % 2 else part for at, part in enumerate(parts)]
