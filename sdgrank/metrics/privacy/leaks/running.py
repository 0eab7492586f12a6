"""Running numbers, which any table has anew, and which only leak beside their people's values."""

import math
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Integers, Table, levels
from sdgrank.metrics.privacy.leaks import bounds
from sdgrank.metrics.privacy.leaks.keys import Values, key_values

_LONGEST_CYCLE = 100
"""Two tables agree by design if both are sorted alike, or take cases and controls in turn."""


class Joined(NamedTuple):
    people: int
    """A lower confidence bound on those whose number stands beside a value of their own."""
    real_rows: Integers
    synthetic_rows: Integers


def joined_on(comparison: Comparison, name: str, alpha: float) -> Joined:
    """Rows with equal numbers must agree no more often than rows whose numbers lie near."""
    real, synthetic = comparison.real, comparison.synthetic
    own, theirs = key_values(real, name), key_values(synthetic, name)
    places = pc.index_in(own.texts, theirs.texts).fill_null(-1).to_numpy()
    shared = np.flatnonzero(places >= 0)
    digits = pc.replace_substring_regex(own.texts.take(shared), r"\D", "")
    shared = shared[pc.array_sort_indices(pc.utf8_lpad(digits, 18, "0")).to_numpy()]
    people = 0
    for index in range(len(real.columns) if len(shared) > 1 else 0):
        margin = bounds.sampling_margin(2 / len(shared), alpha / len(real.columns))
        lead = _lead(
            _by_key(real, index, own)[shared],
            _by_key(synthetic, index, theirs)[places[shared]],
            margin,
        )
        people = max(people, math.ceil(lead * len(shared)))
    return Joined(people, own.first_rows(shared), theirs.first_rows(places[shared]))


def _by_key(table: Table, index: int, keys: Values) -> Integers:
    """The lowest level among each key's rows, which does not depend on their order."""
    cells = levels(table, index)
    lowest = np.full(len(keys.texts) + 1, cells.max(), cells.dtype)
    np.minimum.at(lowest, keys.of_cell, cells)
    return lowest


def _lead(ours: Integers, theirs: Integers, margin: float) -> float:
    """The share that agrees beyond the margin, and beyond any shift of one table."""
    agreed, shifted = float(np.mean(ours == theirs)) - margin, 0.0
    for shift in range(1, min(len(ours) // 2, _LONGEST_CYCLE) + 1):
        shifted = max(shifted, float(np.mean(ours == np.roll(theirs, shift))))
        if shifted >= agreed:
            return 0
    return agreed - shifted
