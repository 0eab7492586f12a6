"""A holdout only serves if it shares no rows with the training data or a synthetic table."""

import math

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdgrank.core.phrases import percent
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import RealData
from sdgrank.metrics.encoding.table import Table, levels, row_hashes
from sdgrank.tables.microdata.keys import unpadded


def holdout_fault(real: Table, holdout: Table, person: str | None = None) -> str | None:
    """A holdout drawn from the training rows would make every copy look safe.

    Some rows of a true holdout equal training rows too: about the share of training rows that
    equal another one.
    """
    rows, counts = np.unique(_fingerprints(real), return_counts=True)
    held_out = _fingerprints(holdout)
    if len(holdout) == len(real) and np.array_equal(np.sort(held_out), np.repeat(rows, counts)):
        return "the holdout is the training table"
    shared = _share_among(holdout, real)
    by_chance = counts[counts > 1].sum() / len(real)
    noise = 2 * math.sqrt(1 / len(holdout) + 1 / len(real))
    if shared - by_chance > min(0.1 + noise, 0.9):
        return f"{percent(shared)} of the holdout's rows are training rows"
    if (database := real.database) and holdout.database:
        name = database.schema.person
        real, holdout = database.tables[name], holdout.database.tables[name]
        person = database.schema.tables[name].key
    if person and (people := _people_in_both(real, holdout, person)):
        return f"{people:,} of the holdout's people have training rows too"
    return None


def _people_in_both(real: Table, holdout: Table, key: str) -> int:
    """Each table may number its people afresh. So equal keys only count if their rows are more
    alike than those of neighbouring keys."""
    if key not in holdout.withheld:
        return 0
    both = [unpadded(it.withheld[key]) for it in (real, holdout)]
    keys = pc.unique(both[0])
    keys = keys.filter(pc.is_in(keys, both[1], skip_nulls=True))
    if len(keys) < 3:
        return 0
    ours, theirs = (pc.index_in(keys, it).to_numpy() for it in both)
    lead = np.zeros(len(keys))
    for index in range(len(real.columns)):
        one, other = levels(real, index)[ours], levels(holdout, index)[theirs]
        lead += (one == other) * 1.0 - (one == np.roll(other, 1))
    return len(keys) if lead.mean() * math.sqrt(len(keys)) > 4 * max(lead.std(), 0.5) else 0


def is_holdout(table: Table, real_data: RealData) -> bool:
    """Whether most of a table's rows are those of the holdout, which chance does not explain."""
    if (holdout := real_data.held_out) is None:
        return False
    return _share_among(table, holdout) - _share_by_chance(real_data) > 0.5


@cached
def _share_by_chance(real_data: RealData) -> float:
    return _share_among(real_data.real, real_data.holdout)


def _share_among(table: Table, other: Table) -> float:
    """The share of a table's rows that the other has too."""
    ours, theirs = np.sort(_fingerprints(table)), np.sort(_fingerprints(other))
    return float(np.mean(theirs.take(np.searchsorted(theirs, ours), mode="clip") == ours))


def _fingerprints(table: Table) -> NDArray[np.uint64]:
    """A hash of each row. In a database's table of people, it covers all that person's rows."""
    return table.database.fingerprints() if table.database else row_hashes(table, 0)
