"""One column of a data table as it was given, readable as text, numbers or dates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdgrank.core.phrases import quoted
from sdgrank.tables.io.missing import MISSING_MARKS


@dataclass(frozen=True)
class Parsed:
    """A column read as numbers: NaN for a missing value, and for a cell that is something else."""

    values: NDArray[np.float64]
    first_unread: int | None = None
    """The index of the first cell that is neither a number nor a missing value."""
    share_read: float = 1.0
    """Of the distinct values that are not missing values."""


@dataclass(frozen=True, eq=False)
class Cells:
    origin: str
    name: str
    array: pa.ChunkedArray

    @property
    def place(self) -> str:
        return f"{self.origin}: column {quoted(self.name)}"

    @cached_property
    def _dictionary(self) -> pa.DictionaryArray:
        array = self.array
        if pa.types.is_null(array.type):
            array = array.cast(pa.string())
        return pc.dictionary_encode(array, null_encoding="encode").combine_chunks()

    @cached_property
    def distinct(self) -> pa.StringArray:
        """Each value once, as trimmed text; a null is empty text."""
        return pc.utf8_trim_whitespace(self._dictionary.dictionary.cast(pa.string())).fill_null("")

    @cached_property
    def positions(self) -> NDArray[np.int32]:
        """Each row's place in `distinct`."""
        positions: NDArray[np.int32] = self._dictionary.indices.to_numpy()
        return positions

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each of `distinct`."""
        return np.bincount(self.positions)

    @cached_property
    def is_missing(self) -> NDArray[np.bool_]:
        """Which of `distinct` would be a missing value among numbers or dates."""
        return as_numpy(pc.is_in(pc.utf8_lower(self.distinct), pa.array(MISSING_MARKS)))

    @property
    def is_gap(self) -> NDArray[np.bool_]:
        return self.is_missing

    @cached_property
    def sample(self) -> list[str]:
        """The first distinct values that are not missing values: enough to rule a reading out."""
        return [
            text for text in self.distinct[:200].to_pylist() if text.lower() not in MISSING_MARKS
        ]

    def spread(self, read: NDArray[np.float64]) -> Parsed:
        """From a number for each of `distinct`, NaN where it has none, to one for each row."""
        unread = np.isnan(read) & ~self.is_missing
        values = read[self.positions]
        if not unread.any():
            return Parsed(values)
        first = int(np.argmax(unread[self.positions]))
        return Parsed(values, first, 1 - unread.sum() / np.count_nonzero(~self.is_missing))


def as_numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    converted: NDArray[Any] = array.to_numpy(zero_copy_only=False)
    return converted


def matches(text: pa.StringArray, pattern: str) -> NDArray[np.bool_]:
    """Which values the pattern matches from end to end, in any letter case."""
    return as_numpy(pc.match_substring_regex(text, f"^(?i:{pattern})$"))


def floats_where(text: pa.StringArray, readable: NDArray[np.bool_]) -> NDArray[np.float64]:
    numbers = np.full(len(text), np.nan)
    numbers[readable] = as_numpy(text.filter(readable).cast(pa.float64()))
    return numbers
