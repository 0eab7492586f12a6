"""Cells as the leak tests compare them, whatever type their column was given."""

import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.labels import all_labels
from sdgrank.metrics.encoding.table import Floats, Integers, Table

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$"


def has_column(table: Table, name: str) -> bool:
    return name in table.names or name in table.withheld


def is_numeric(table: Table, name: str) -> bool:
    return name in table.names and table.columns[table.names.index(name)].is_numeric


def numbers_of(table: Table, name: str) -> Floats:
    """NaN for whatever is no number."""
    if is_numeric(table, name):
        return table.values[table.names.index(name)]
    texts, places = dictionary(table, name)
    numbers: Floats = as_numbers(texts)[places]
    return numbers


@cached
def dictionary(table: Table, name: str) -> tuple[pa.Array, Integers]:
    """A categorical or withheld column's texts, the first of them null, and each row's place.

    The texts are in lower case, so two of them may be equal.
    """
    if name in table.withheld:
        encoded = pc.dictionary_encode(table.withheld[name].cast(pa.large_string()))
        texts = pa.concat_arrays([pa.nulls(1, pa.large_string()), encoded.dictionary])
        return pc.utf8_lower(texts), encoded.indices.fill_null(-1).to_numpy() + 1
    index = table.names.index(name)
    texts = pa.array([None, *all_labels(table, index)], pa.large_string())
    codes, last = table.values[index], len(texts) - 1
    return pc.utf8_lower(texts), codes if codes.max() <= last else codes.clip(0, last)


def as_numbers(texts: pa.Array) -> Floats:
    """NaN for whatever is no number."""
    numbers = pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None)
    found: Floats = numbers.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return found
