"""One column of a data table as it was given, readable as text, numbers or dates."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdgrank.core.phrases import quoted
from sdgrank.tables.io.missing import MISSING_MARKS

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
_SAMPLE, _SAMPLED_ROWS = 200, 10_000


class Declared(Enum):
    """What a source says of a column that its text does not show."""

    CATEGORIES = auto()
    NESTED = auto()


@dataclass(frozen=True)
class Parsed:
    """A column read as numbers: NaN where a value is missing or could not be read."""

    values: Floats
    unread: Mask | None = None
    """Which of the column's distinct values could not be read. None if all could."""
    format: str | None = None
    latest_year: int | None = None


@dataclass(frozen=True, eq=False)
class Cells:
    origin: str
    name: str
    array: pa.ChunkedArray
    missing: Collection[str] = ()
    """Further spellings of a missing value."""
    declared: Declared | None = None
    value_labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def place(self) -> str:
        return f"{self.origin}: column {quoted(self.name)}"

    @property
    def is_text(self) -> bool:
        kind = self.array.type
        return bool(kind in (pa.string(), pa.large_string()) or pa.types.is_dictionary(kind))

    def head(self, rows: int) -> "Cells":
        return replace(self, array=self.array[:rows])

    def as_codes(self) -> "Cells":
        """With the code that the file stores in place of each value label."""
        if not self.value_labels:
            return self
        labels = pc.index_in(self.array, pa.array(self.value_labels.values()))
        return replace(self, array=pa.array(self.value_labels).take(labels), value_labels={})

    @cached_property
    def _dictionary(self) -> tuple[pa.Array, NDArray[np.int32]]:
        """The values in order of first appearance, and each row's place among them."""
        array, words = self.array, None
        if pa.types.is_dictionary(array.type):
            array = array.unify_dictionaries()
            words = array.chunk(0).dictionary
            array = pa.chunked_array([chunk.indices for chunk in array.chunks])
        elif self.is_text or pa.types.is_null(array.type):
            array = array.cast(_text_type(array.nbytes))
        encoded = pc.dictionary_encode(array, null_encoding="encode").combine_chunks()
        values = encoded.dictionary if words is None else words.take(encoded.dictionary)
        return values, encoded.indices.to_numpy()

    @cached_property
    def distinct(self) -> pa.StringArray:
        """Each value once, as trimmed text; a null is empty text."""
        values = self._dictionary[0]
        text = values if self.is_text else values.cast(pa.string())
        if pa.types.is_floating(values.type):
            # SAS stores ids as floats, which Arrow would write as 1.2345678901e+10.
            numbers = as_numpy(values)
            is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 2**63)
            digits = pa.array(np.where(is_whole, numbers, 0).astype(np.int64)).cast(pa.string())
            text = pc.if_else(is_whole, digits, text)
        return pc.utf8_trim_whitespace(text).fill_null("")

    @property
    def positions(self) -> NDArray[np.int32]:
        """Each row's place in `distinct`."""
        return self._dictionary[1]

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each of `distinct`."""
        return np.bincount(self.positions)

    @cached_property
    def missing_spellings(self) -> frozenset[str]:
        """`missing` in lower case. Programs may write -99 as -99.0."""
        spellings = {text.strip().lower() for text in self.missing}
        return frozenset(spellings | {f"{it}.0" for it in spellings if it.lstrip("-").isdecimal()})

    @cached_property
    def is_missing(self) -> Mask:
        """Which of `distinct` would be missing among numbers or dates."""
        spellings = pa.array(MISSING_MARKS | self.missing_spellings)
        return as_numpy(pc.is_in(pc.utf8_lower(self.distinct), spellings))

    @cached_property
    def present(self) -> pa.StringArray:
        return self.distinct.filter(~self.is_missing)

    @cached_property
    def sample(self) -> list[str]:
        """Some of `present`, from all over the column: enough to rule a reading out."""
        step = len(self.array) // _SAMPLED_ROWS
        if step > 1:  # Finding every distinct value of a long column is slow.
            rows = take(self.array, np.arange(0, len(self.array), step))
            if len(thinned := replace(self, array=rows).present) >= _SAMPLE:
                return spaced(thinned, _SAMPLE)
        return spaced(self.present, _SAMPLE)

    @cached_property
    def is_tidy(self) -> bool:
        """Whether each value is there and written in one way, as keys mostly are."""
        kind = self.array.type
        is_verbatim = pa.types.is_integer(kind) or self.distinct.equals(self._dictionary[0])
        return is_verbatim and not pa.types.is_dictionary(kind) and not self.is_missing.any()

    def text(self) -> pa.StringArray:
        """Each row's trimmed text, or null where it is missing."""
        if self.is_text and self.is_tidy:
            return self.array.cast(_text_type(self.array.nbytes)).combine_chunks()
        size = as_numpy(pc.binary_length(self.distinct)) @ self.counts
        text = pc.if_else(self.is_missing, None, self.distinct).cast(_text_type(size))
        return text.take(self.positions)

    def spread(self, read: Floats) -> Parsed:
        """From a number for each of `distinct`, NaN where it has none, to one for each row."""
        unread = np.isnan(read) & ~self.is_missing
        values = np.where(self.is_missing, np.nan, read)[self.positions]
        return Parsed(values, unread if unread.any() else None)


def _text_type(size: int) -> pa.DataType:
    """One array of Arrow's usual text holds less than 2 GiB."""
    return pa.large_string() if size > 2**30 else pa.string()


def take(array: pa.ChunkedArray, rows: Rows) -> pa.ChunkedArray:
    """These rows, which must be in order. Arrow would first copy the whole column."""
    starts = np.cumsum([0, *map(len, array.chunks)])
    parts = np.split(rows, np.searchsorted(rows, starts[1:-1]))
    chunks = zip(array.chunks, parts, starts, strict=False)
    return pa.chunked_array([it.take(part - start) for it, part, start in chunks], array.type)


def spaced(text: pa.StringArray, most: int) -> list[str]:
    """Up to `most` of the values, at even steps."""
    step = max(1, -(-len(text) // most))
    values: list[str] = text.take(np.arange(0, len(text), step)).to_pylist()
    return values


def as_numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    converted: NDArray[Any] = array.to_numpy(zero_copy_only=False)
    return converted


def matches(text: pa.StringArray, pattern: str) -> Mask:
    """Which values the pattern matches from end to end, in any letter case."""
    return as_numpy(pc.match_substring_regex(text, f"^(?i:{pattern})$"))


def floats_where(text: pa.StringArray, readable: Mask) -> Floats:
    numbers = np.full(len(text), np.nan)
    numbers[readable] = as_numpy(text.filter(readable).cast(pa.float64()))
    return numbers


def has_fractions(values: Floats) -> bool:
    return bool((np.floor(values) < values).any())


def tally(values: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The distinct numbers in order, and how often each occurs."""
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    starts = np.flatnonzero(np.concatenate([[len(ordered) > 0], ordered[1:] != ordered[:-1]]))
    return ordered[starts], np.diff(starts, append=len(ordered))
