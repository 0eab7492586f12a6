"""From rows to people, so that each person counts once, however many rows they have."""

import numpy as np

from sdgrank.metrics.encoding.labels import people_by_level
from sdgrank.metrics.encoding.table import Floats, Integers, Table, person_of


def person_means(table: Table, by_row: np.ndarray) -> Floats:
    if table.person is None:
        return by_row.astype(np.float64, copy=False)
    means: Floats = np.bincount(table.person, by_row) / np.bincount(table.person)
    return means


def first_rows(table: Table) -> Integers:
    """Each person's first row."""
    return np.unique(person_of(table), return_index=True)[1]


def holders(levels: Integers, person: Integers, size: int) -> np.typing.NDArray[np.int32]:
    """How many people have each level, in half the memory."""
    return people_by_level(levels, person, size).astype(np.int32)


def owners(record: Integers, person: Integers) -> Integers:
    """For each distinct record its person. One that several people share is a further person."""
    size, people = int(record.max()) + 1, int(person.max()) + 1
    owner = np.empty(size, np.int64)
    owner[record] = person
    return np.where(holders(record, person, size) > 1, people + np.arange(size), owner)
