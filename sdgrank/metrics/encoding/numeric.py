"""What the real table fixes about a numeric column: its distinct values and its levels."""

import numpy as np

from sdgrank.metrics.encoding.table import Column, Floats, Integers
from sdgrank.tables.microdata.column import Mask, has_fractions, tally
from sdgrank.tables.microdata.roles import Kind

BINS = 10
LARGE_SHARE = 0.05
DOUBLE_NOISE = 1e-13
SINGLE_NOISE = 2.0**-23


def learn_numbers(name: str, kind: Kind, values: Floats) -> tuple[Column, Floats, Floats]:
    """The column's rules, its values with rounding error merged away, and the distinct ones."""
    distinct, counts = tally(values)
    noise = _is_noise(distinct[:-1], distinct[1:], DOUBLE_NOISE)
    if noise.any():
        kept = distinct[np.concatenate([[True], ~noise])]
        merged = kept[np.searchsorted(kept, values, side="right") - 1]
        values = np.where(np.isnan(values), np.nan, merged)
        distinct, counts = tally(values)
    return _describe(name, kind, distinct, counts), values, distinct


def snap(values: Floats, real: Floats) -> Floats:
    """Replace each number by the real one that it equals but for float noise.

    Generators often work in single precision, and that must not hide a copied row.
    """
    if not len(real) or not (has_fractions(real) or has_fractions(values)):
        return values
    distinct, _ = tally(values)
    nearest = real[np.searchsorted((real[:-1] + real[1:]) / 2, distinct)]
    noisy = _is_noise(distinct, nearest, SINGLE_NOISE)
    # Far from zero, single precision is coarser than differences that mean something.
    fine = np.abs(distinct - nearest) <= (real[-1] - real[0] or np.inf) * 1e-4
    noisy &= fine | _is_noise(distinct, nearest, DOUBLE_NOISE)
    if not noisy.any():
        return values
    found, meant = distinct[noisy], nearest[noisy]
    place = np.searchsorted(found[:-1], values)
    return np.where(found[place] == values, meant[place], values)


def out_of_range(values: Floats, bad: Mask, column: Column) -> Floats:
    """Put the bad rows above the real range by its width, so that every metric counts them."""
    beyond = column.high + (column.high - column.low or max(abs(column.high), 1))
    return np.where(bad, np.nan_to_num(beyond), values)


def _is_noise(left: Floats, right: Floats, tolerance: float) -> Mask:
    difference = np.abs(left - right)
    return (difference > 0) & (difference < np.minimum(tolerance * np.abs(right), 0.5))


def _describe(name: str, kind: Kind, distinct: Floats, counts: Integers) -> Column:
    """A level for each value that holds a large share of the rows, and quantile bins between."""
    if not len(distinct):
        return Column(name, kind)
    large = (counts >= LARGE_SHARE * counts.sum()) & (counts >= 5)
    rest, passed = distinct[~large], np.cumsum(counts[~large])
    if len(rest) > BINS:
        rest = rest[np.searchsorted(passed * BINS, np.arange(BINS) * passed[-1], side="right")]
    ends = np.nextafter(np.append(distinct[large], distinct[-1]), np.inf)
    edges = np.unique(np.concatenate([distinct[large], rest, ends]))
    return Column(name, kind, low=float(distinct[0]), high=float(distinct[-1]), edges=edges)
