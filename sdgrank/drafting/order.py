"""The column by which a person's rows follow each other."""

import re

import numpy as np

from sdgrank.metrics.linked.database import Database
from sdgrank.metrics.linked.sequences import sequences
from sdgrank.tables.microdata.roles import Kind

_TIME = re.compile(
    r"(.*[^a-z])?(date|time|day|week|month|year|age|visit|wave|round|period|cycle|seq(uence)?)s?"
    r"(n[or]|num(ber)?)?([^a-z].*)?",
    re.IGNORECASE,
)
_FEWEST_CHANGES = 0.3
"""Several rows may share a day, but a column that hardly ever changes orders nothing."""
_MOST_STEPS = 100_000


def guess_order(database: Database, name: str) -> str | None:
    """The column that the file is sorted by within each person, or else a date, or else a number
    that is named after time."""
    table, sequence = database.tables[name], sequences(database, name)
    rows = np.argsort(sequence, kind="stable")
    follows = np.flatnonzero(np.diff(sequence[rows]) == 0)[:_MOST_STEPS]
    signs = {}
    for index in table.numeric if len(follows) else ():
        column, values = table.columns[index], table.values[index]
        changes = values[rows[follows + 1]] - values[rows[follows]]
        rising, falling = np.mean(changes > 0), np.mean(changes < 0)
        found = falling <= rising / 50, column.kind is Kind.DATE, bool(_TIME.fullmatch(column.name))
        if any(found) and rising + falling >= _FEWEST_CHANGES:
            signs[column.name] = *found, rising + falling
    return max(sorted(signs), key=signs.__getitem__, default=None)
