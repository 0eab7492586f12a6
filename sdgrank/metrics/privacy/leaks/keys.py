"""The values of an identifier or text column, and what their shape says about chance."""

import math
import zlib
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.table import Integers, Table, person_of
from sdgrank.metrics.privacy.leaks.population import RUNNING_DENSITY
from sdgrank.metrics.privacy.leaks.text import dictionary, is_numeric, numbers_of
from sdgrank.metrics.privacy.people import holders
from sdgrank.tables.microdata.keys import as_digits

_NEARLY_ALL = 0.95
_SMALLEST_NUMBER = 100_000
_SAMPLE = 10_000
_LONGEST = 24
_PHRASE_WORDS = 8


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
def phrases(table: Table, name: str) -> Values:
    """Of each long text, the run of words with the smallest hash. Words that are added to a text
    or cut from it seldom change that run, and chance makes twins of runs as it does of values."""
    texts, places = dictionary(table, name)
    split = pc.utf8_split_whitespace(pc.utf8_lower(texts.cast(pa.large_string())))
    words, owner = _plain(split.flatten()), pc.list_parent_indices(split).to_numpy()
    starts = np.flatnonzero(owner[: 1 - _PHRASE_WORDS] == owner[_PHRASE_WORDS - 1 :])
    encoded = pc.dictionary_encode(words)
    of_word = np.array(
        [zlib.crc32(it.encode()) for it in encoded.dictionary.to_pylist()], np.uint64
    )
    of_word, hashes = of_word[encoded.indices.to_numpy()], np.zeros(len(starts), np.uint64)
    for offset in range(_PHRASE_WORDS):
        hashes = (hashes + of_word[starts + offset]) * np.uint64(0x9E3779B97F4A7C15)
    smallest = np.full(len(texts), np.iinfo(np.uint64).max)
    np.minimum.at(smallest, owner[starts], hashes)
    starts = starts[hashes == smallest[owner[starts]]]
    chosen = np.full(len(texts), -1)
    chosen[owner[starts]] = starts
    runs = (words.take(pa.array(chosen + it, mask=chosen < 0)) for it in range(_PHRASE_WORDS))
    return _distinct(reduce(_joined, runs), places, person_of(table))


@cached
def hiding_places(table: Table) -> list[Values]:
    """Wherever an identifier can stand: in a column, among stray values, or within a text."""
    strays = [name for name, labels in table.unseen.items() if labels]
    for index in table.numeric:
        if (table.values[index] > max(table.columns[index].high, _SMALLEST_NUMBER)).any():
            strays.append(table.names[index])
    places = [key_values(table, name) for name in (*table.withheld, *strays)]
    if table.withheld:
        # A name may be split over two columns.
        cells = [it.cast(pa.large_string()).fill_null("") for it in table.withheld.values()]
        lines = pc.binary_join_element_wise(*cells, pa.scalar(" ", pa.large_string()))
        for find in (_codes, _long_numbers, _names):
            texts, rows = find(lines)
            found = _distinct(
                _plain(pc.utf8_lower(texts)), np.arange(len(rows)), person_of(table)[rows]
            )
            places.append(found._replace(rows=rows))
    return [it for it in places if len(it.texts)]


def _codes(lines: pa.Array) -> tuple[pa.Array, Integers]:
    """The words with a digit or an @, and their rows."""
    return _matching(pc.utf8_split_whitespace(lines), r"[\d@]\S{4}|\S{4}[\d@]")


def _long_numbers(lines: pa.Array) -> tuple[pa.Array, Integers]:
    """Also those behind a prefix."""
    marked = pc.replace_substring_regex(lines, r"\d{6,}", "\t\\0\t")
    return _matching(pc.split_pattern(marked, "\t"), r"^\d{6,}$")


def _names(lines: pa.Array) -> tuple[pa.Array, Integers]:
    """Each two capitalised words that follow each other, in both orders."""
    split = pc.utf8_split_whitespace(lines)
    words, rows = split.flatten(), pc.list_parent_indices(split).to_numpy()
    is_name = pc.match_substring_regex(words, r"^\PL?\p{Lu}\pL").to_numpy(zero_copy_only=False)
    at = np.flatnonzero(is_name[:-1] & is_name[1:] & (rows[:-1] == rows[1:]))
    first, second = words.take(at), words.take(at + 1)
    return pa.concat_arrays([_joined(first, second), _joined(second, first)]), np.tile(rows[at], 2)


def _matching(split: pa.Array, pattern: str) -> tuple[pa.Array, Integers]:
    chosen = pc.match_substring_regex(split.flatten(), pattern)
    return split.flatten().filter(chosen), pc.list_parent_indices(split).filter(chosen).to_numpy()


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
    return pc.replace_substring_regex(
        as_digits(texts), r"^[^\pL\pN]*0+([^.])|\.0*$|[^\pL\pN]", r"\1"
    )
