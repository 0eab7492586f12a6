"""The values of an identifier or text column, and what their shape says about chance."""

import math
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.table import Integers, Table, person_of
from sdgrank.metrics.privacy.leaks.population import RUNNING_DENSITY
from sdgrank.metrics.privacy.leaks.text import dictionary, is_numeric, numbers_of
from sdgrank.metrics.privacy.people import holders

_NEARLY_ALL = 0.95
_SAMPLE = 10_000
_LONGEST = 24


class Values(NamedTuple):
    """A column's distinct values, without case, punctuation or leading zeros."""

    texts: pa.Array
    holders: Integers
    of_cell: Integers
    """`len(texts)` where the cell is missing."""
    rows: Integers | None = None
    """Each cell's row, where the cells are not simply the table's rows."""

    def first_rows(self, places: Integers) -> Integers:
        """The first row that has each of these values."""
        cells = np.empty(len(self.texts) + 1, np.int64)
        cells[self.of_cell[::-1]] = np.arange(len(self.of_cell))[::-1]
        return cells[places] if self.rows is None else self.rows[cells[places]]


@cached
def key_values(table: Table, name: str) -> Values:
    places: Integers
    if is_numeric(table, name):
        numbers, places = np.unique(numbers_of(table, name), return_inverse=True)
        is_whole = (np.abs(numbers) < 2**62) & (numbers == np.round(numbers))
        whole = np.where(is_whole, numbers, 0).astype(np.int64)
        texts = pa.array(whole, mask=~is_whole).cast(pa.large_string())
    else:
        texts, places = dictionary(table, name)
        texts = _plain(texts)
    return _distinct(texts, places, person_of(table))


@cached
def codes_in_text(table: Table) -> Values | None:
    """The words with a digit or an @ within the texts of the columns that are not measured."""
    words, rows = [], []
    for texts in table.withheld.values():
        if len(chosen := np.flatnonzero(pc.match_substring(texts, " ").fill_null(False))):
            split = pc.utf8_split_whitespace(texts.take(chosen).cast(pa.large_string()))
            is_code = pc.match_substring_regex(split.flatten(), r"[\d@]\S{4}|\S{4}[\d@]")
            words.append(split.flatten().filter(is_code))
            rows.append(chosen[pc.list_parent_indices(split).filter(is_code).to_numpy()])
    if not sum(map(len, rows)):
        return None
    texts, row = _plain(pc.utf8_lower(pa.concat_arrays(words))), np.concatenate(rows)
    return _distinct(texts, np.arange(len(row)), person_of(table)[row])._replace(rows=row)


def _distinct(texts: pa.Array, places: Integers, person: Integers) -> Values:
    encoded = pc.dictionary_encode(pc.if_else(pc.equal(texts, ""), None, texts))
    size = len(encoded.dictionary)
    of_cell = encoded.indices.fill_null(size).to_numpy()[places]
    return Values(encoded.dictionary, holders(of_cell, person, size + 1)[:-1], of_cell)


def is_running(texts: pa.Array) -> bool:
    """Whether nearly all values are a counter, perhaps in steps or within fixed letters."""
    numbered = texts.filter(pc.match_substring_regex(texts, r"^\D*(\d\D*){1,18}$"))
    if len(numbered) < max(_NEARLY_ALL * len(texts), 2):
        return False
    texts = numbered
    frames = pc.count_distinct(pc.replace_substring_regex(texts, r"\d+", "0")).as_py()
    numbers = np.unique(pc.replace_substring_regex(texts, r"\D", "").cast(pa.int64()).to_numpy())
    if len(numbers) < 2 or frames > len(texts) / 10 + 1:
        return False
    # The median allows for a counter that starts anew in each site or year.
    steps = np.diff(numbers)
    return bool(np.median(steps) / np.gcd.reduce(steps) * RUNNING_DENSITY <= math.log(2))


def chance_of_equal_digits(texts: pa.Array) -> float:
    """The chance that two values have the same digits, were the places independent."""
    spread = texts.take(np.unique(np.linspace(0, len(texts) - 1, _SAMPLE).astype(np.int64)))
    digits = pc.utf8_reverse(pc.replace_substring_regex(spread, r"\D", ""))
    lengths = pc.utf8_length(digits).to_numpy().clip(max=_LONGEST)
    agreement = [1.0]
    for place in range(lengths.max()):
        there = pc.utf8_slice_codeunits(digits, place, place + 1).filter(lengths > place)
        shares = pc.value_counts(there).field("counts").to_numpy() / len(there)
        agreement.append(agreement[-1] * (shares @ shares))
    return float((np.bincount(lengths) / len(lengths)) ** 2 @ agreement)


def with_other_last_digit(texts: pa.Array) -> pa.Array:
    numbered = texts.filter(pc.match_substring_regex(texts, r"\d$"))
    last = pc.utf8_slice_codeunits(numbered, -1).cast(pa.int8()).to_numpy() ^ 1
    return _joined(pc.utf8_slice_codeunits(numbered, 0, -1), pa.array(last).cast(pa.large_string()))


def with_other_first_word(texts: pa.Array) -> pa.Array:
    """Such as one person's given name before another's surname."""
    texts = texts.take(pc.array_sort_indices(texts))
    first = pc.replace_substring_regex(texts, r"(?s)^(\pL*).*", r"\1")
    other = first.take(np.roll(np.arange(len(texts)), len(texts) // 2))
    return pc.unique(_plain(_joined(other, pc.replace_substring_regex(texts, r"^\pL+", ""))))


def _joined(heads: pa.Array, tails: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(heads, tails, pa.scalar("", pa.large_string()))


def _plain(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, r"^[^\pL\pN]*0+([^.])|\.0*$|[^\pL\pN]", r"\1")
