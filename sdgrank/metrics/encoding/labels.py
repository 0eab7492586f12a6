"""What the labels of a categorical column mean, and which of them a report may name."""

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.table import Column, Floats, Integers, Table, level_counts, levels

FEWEST_PEOPLE = 10
"""A value or a group that fewer people share is never named."""

_YES = {"1", "true", "t", "yes", "y", "dead", "died", "death", "deceased", "event"}
_NO = {"0", "false", "f", "no", "n", "alive", "living", "survived", "censored"}


def all_labels(table: Table, index: int) -> tuple[str, ...]:
    """The real table's labels and then this table's own, in the order of their codes."""
    column = table.columns[index]
    return column.labels + table.unseen.get(column.name, ())


def label_number(label: str) -> float:
    """NaN for a label that is no number."""
    try:
        number = float(label)
    except ValueError:
        return np.nan
    return number if np.isfinite(number) else np.nan


def holds_numbers(column: Column) -> bool:
    return column.is_numeric or not any(np.isnan(label_number(it)) for it in column.labels)


def as_numbers(table: Table, index: int) -> Floats:
    """A numeric column, or the numbers that a categorical one's labels spell."""
    if table.columns[index].is_numeric:
        return table.values[index]
    return by_code(table, index, list(map(label_number, all_labels(table, index))))


def by_code(table: Table, index: int, numbers: list[float]) -> Floats:
    """For each row the number of its label: NaN where it is missing or past the list's end."""
    return np.array([np.nan, *numbers, np.nan]).take(table.values[index], mode="clip")


def yes_code(column: Column) -> int | None:
    """The code of yes, where the two labels say yes and no."""
    words = [label.casefold() for label in column.labels]
    if len(words) == 2:
        for place, (word, other) in enumerate([words, words[::-1]]):
            if word in _YES and other in _NO:
                return place + 1
    return None


@cached
def people_counts(table: Table, index: int) -> Integers:
    """How many people have each level of a column."""
    if table.person is None:
        return level_counts(table, index)
    return people_by_level(levels(table, index), table.person, table.columns[index].level_count)


def people_by_level(of_rows: Integers, person: Integers, size: int) -> Integers:
    """How many people have a row at each of so many levels, from each row's level and person."""
    pairs = np.sort(person.astype(np.int64) * size + of_rows)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % size, minlength=size)


def common_codes(real: Table, index: int) -> list[int]:
    """The categories that may be named, commonest first."""
    return (np.flatnonzero(people_counts(real, index)[1:-1] >= FEWEST_PEOPLE) + 1).tolist()


def people_among(table: Table, rows: np.typing.NDArray[np.bool_]) -> int:
    if table.person is None:
        return int(np.count_nonzero(rows))
    return int(np.count_nonzero(np.bincount(table.person[rows])))
