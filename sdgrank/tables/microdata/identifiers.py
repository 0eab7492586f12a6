"""Telling identifiers and names from measurements and codes.

The values decide, in any language. A column's name can only add a reason to withhold it.
"""

import re
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdgrank.tables.microdata.column import (
    Cells,
    Floats,
    as_numpy,
    floats_where,
    matches,
    take,
    tally,
)
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.names import Hint, hint_in

FEW = 20
"""Up to this many values, words are categories, and whole numbers in a target are classes."""
_FEWEST_KEYS = 5
_MOST_ROWS_A_KEY = 50
_KEYS_COMPARED = 500
_ROWS_COMPARED = 10_000
_UUID = re.compile(r"\{?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12,}\}?", re.IGNORECASE)
_DECIMAL = re.compile(r"[<>≤≥=~ ]*-?\d+[.,]\d+")
_NAME_WORDS = re.compile(r"[^\W\d_]+([-'’., ]+[^\W\d_]+){0,3}\.?")

_GROUPING = "values that group rows of one person or thing"
_PANEL = "values that each have a row for every occasion"
ITS_NAME, NAMES_OF_PEOPLE = "its name", "names of people"


@dataclass(frozen=True)
class Sign:
    """A reason to take a column for an identifier."""

    why: str
    is_key: bool = True
    is_weak: bool = False
    """A measurement that is the same in all of a person's rows may show this sign too."""
    is_new: bool = True
    """Whether release 0.1.0 lacked this sign, and so measured the column."""


def among_numbers(values: Floats, cells: Cells, data: Data) -> Sign | None:
    """For a column of whole numbers."""
    distinct, counts = tally(values)
    if hint_in(cells.name) is not Hint.LABEL and (sign := _by_name(cells.name, counts)):
        return sign
    low, high = distinct[0], distinct[-1]
    is_calendar = (low >= 1500 and high <= 2100) or _is_unix_time(low, high)
    is_rounded = np.mean(distinct % 10 == 0) > 0.5
    if low < 0 or is_calendar or is_rounded:
        return None
    if not _is_spread_out(counts):
        is_key = _are_people_with_many_rows(values, counts, cells, data)
        return Sign(_GROUPING, is_weak=True) if is_key else None
    width = len(f"{low:.0f}") if len(f"{low:.0f}") == len(f"{high:.0f}") else 0
    if width > 8:
        return Sign("long numbers of one length", is_new=counts.max() > 1)
    rows, span = counts.sum(), high - low + 1
    if rows == len(distinct):
        # However they are spread, so many measurements would have had ten repeats.
        return Sign("serial numbers") if span <= rows * max(2, rows / 20) else None
    # Chance repeats neither so many of so wide a range, nor stays within so narrow a one.
    if width > 5 and rows > 1.5 * len(distinct) and (span > 20 * rows or span < low / 100):
        return Sign("long numbers that repeat", is_weak=True)
    steps = np.diff(values[~np.isnan(values)])
    if (span <= 8 * len(distinct) or steps.min() >= 0) and has_traits(values, data):
        return Sign(_GROUPING, is_weak=True)
    if is_panel(values, data):
        return Sign(_PANEL, is_weak=True)
    # Ages also run without a break, and a table may be sorted by them.
    if span * 0.75 <= len(distinct) and (len(distinct) > 120 or low > 1000):
        is_grouped = np.count_nonzero(steps) + 1 == len(distinct)
        holes_by_chance = span * np.exp(-rows / span)
        if is_grouped or holes_by_chance > 5 + 4 * (span - len(distinct)):
            return Sign("serial numbers that repeat", is_weak=True)
    return None


def among_words(cells: Cells, data: Data) -> Sign | None:
    counts, sample = cells.counts[~cells.is_missing], cells.sample
    if not sample:
        return None
    if sign := _by_name(cells.name, counts):
        return sign
    repeats = bool(counts.max() > 1)
    if fmean(bool(_UUID.fullmatch(text)) for text in sample) > 0.9:
        return Sign("UUIDs or hashes", len(counts) > FEW, is_new=repeats)
    if fmean(bool(re.fullmatch(r"\S+@\S+\.\w+", text)) for text in sample) > 0.9:
        return Sign("email addresses", is_key=False, is_new=repeats)
    if _are_names(cells, counts):
        return Sign(NAMES_OF_PEOPLE, is_key=False, is_new=repeats)
    # Laboratory results are numbers, with some such as `<0.1` among them.
    if fmean(bool(_DECIMAL.fullmatch(it)) for it in sample) > 0.5:
        return None
    if not _is_spread_out(counts):
        is_numbered = all(re.search(r"\d", it) for it in sample)
        is_key = is_numbered and _are_people_with_many_rows(cells.positions, counts, cells, data)
        return Sign(_GROUPING) if is_key else None
    if _is_numbered(cells, data):
        return Sign("serial numbers", is_new=repeats)
    if repeats and is_panel(cells.positions, data):
        return Sign(_PANEL)
    digits = median(sum(map(str.isdigit, text)) for text in sample)
    length, is_one_word = median(map(len, sample)), not any(" " in text for text in sample)
    is_key = len(set(map(len, sample))) < 3
    if digits > 5 or (digits > 1 and length > 8 and is_one_word and is_key):
        return Sign("long codes", is_key, is_new=len(counts) <= counts.sum() * 2 / 3)
    # Diagnoses, postcodes and blood pressures seldom repeat in a small table, but are short.
    is_punctuated = fmean(not text.isalnum() for text in sample) > 0.5
    if digits and length < 9 and (repeats or length < 6 or is_punctuated):
        return None
    if len(counts) > counts.sum() * 2 / 3:
        return Sign("values that seldom repeat", is_key and not repeats, is_new=False)
    return None


def _by_name(name: str, counts: NDArray[np.intp]) -> Sign | None:
    """A patient's id may repeat over any number of visits; a `ward_id` that does is a category."""
    hint, distinct, rows = hint_in(name), len(counts), int(counts.sum())
    if hint is Hint.NAME and distinct > 2:
        return Sign(ITS_NAME, is_key=False, is_new=distinct < rows)
    is_varied = distinct == rows > 1 or distinct > max(FEW, rows / 10)
    if (hint is Hint.PERSON_KEY and distinct > _FEWEST_KEYS) or (hint and is_varied):
        is_new = distinct < rows or hint is Hint.ROW
        return Sign(ITS_NAME, hint not in (Hint.LABEL, Hint.ROW), is_new=is_new)
    return None


def _is_spread_out(counts: NDArray[np.intp], largest_share: float = 0.02) -> bool:
    """Keys are many, and none is common, whereas most codes have a few frequent values."""
    rows = int(counts.sum())
    many = len(counts) > max(FEW, rows / _MOST_ROWS_A_KEY)
    return bool(many and counts.max() <= rows * max(largest_share, 4 / len(counts)))


def _are_people_with_many_rows(
    values: NDArray[Any], counts: NDArray[np.intp], cells: Cells, data: Data
) -> bool:
    """A frequent attender or a monitored patient has as many rows as a common code, so it takes
    two of three signs: the column's name, rows that stand together, and traits."""
    is_named, is_varied = hint_in(cells.name) is Hint.PERSON, _is_spread_out(counts, 0.2)
    if len(counts) <= _FEWEST_KEYS or not (is_named or is_varied):
        return False
    # Positions count up as new values appear.
    stand_together = bool((np.diff(cells.head(_ROWS_COMPARED).positions) >= 0).all())
    if is_named and stand_together:
        return True
    return is_varied and (is_named or stand_together) and has_traits(values, data)


def _is_unix_time(low: float, high: float) -> bool:
    return any(low >= 6e8 * unit and high <= 2.2e9 * unit for unit in (1, 1e3, 1e6, 1e9))


def _are_names(cells: Cells, counts: NDArray[np.intp]) -> bool:
    """Places and products may pass for names too. They are then withheld, which is safe."""
    names = [
        text
        for text in cells.sample
        if _NAME_WORDS.fullmatch(text) and not text[0].islower() and not text.split()[-1].islower()
    ]
    if len(names) < 0.9 * len(cells.sample):
        return False
    if fmean(" " in text for text in names) > 0.9:
        return _is_spread_out(counts) or (hint_in(cells.name) is Hint.PERSON and len(counts) > 2)
    is_code = median(map(len, names)) < 4 and "".join(names).isascii()
    return not is_code and _is_spread_out(counts) and len(counts) > max(50, counts.sum() / 10)


def _is_numbered(cells: Cells, data: Data) -> bool:
    """`P001`, `P002`: one prefix before serial numbers."""
    prefix = cells.sample[0].rstrip("0123456789")
    rest = pc.utf8_slice_codeunits(cells.distinct, len(prefix))
    is_number = matches(rest, r"\d{1,15}") & as_numpy(pc.starts_with(cells.distinct, prefix))
    if not (is_number | cells.is_missing).all():
        return False
    values = floats_where(rest, is_number)[cells.positions]
    distinct, counts = tally(values)
    span = distinct[-1] - distinct[0] + 1
    is_padded = len(set(map(len, cells.sample))) == 1 and len(cells.sample[0]) > len(prefix) + 2
    if span * 0.75 <= len(distinct) and (is_padded or counts.max() == 1):
        return True
    return bool(span <= 8 * len(distinct)) and has_traits(values, data)


def has_traits(values: Floats, data: Data) -> bool:
    """Whether equal numbers agree in some other column, and neighbouring numbers only by chance.

    A patient's number fixes the sex, and the next number says nothing about it. An age fixes
    the age group, but so does the next age, nearly always.
    """
    rows = np.flatnonzero(values <= tally(values)[0][:_KEYS_COMPARED][-1])
    order = np.argsort(values[rows], kind="stable")
    same_key = np.diff(values[rows][order]) == 0
    if same_key.sum() < FEW:
        return False
    firsts = np.append(True, ~same_key)
    for name in data.table.column_names:
        codes = Cells(data.origin, name, take(data.table[name], rows)).positions[order]
        agrees, shares = np.diff(codes) == 0, np.bincount(codes[firsts]) / firsts.sum()
        chance, between = (shares**2).sum(), agrees[~same_key].mean()
        is_coarser = np.count_nonzero(shares) < 0.7 * firsts.sum() and chance < 0.8
        is_random = abs(between - chance) < 0.3 * (1 - chance)
        if is_coarser and agrees[same_key].mean() > 0.98 and is_random:
            return True
    return False


def is_panel(values: NDArray[Any], data: Data) -> bool:
    """Whether equal values stand together, and another column has fewer values, such as weeks,
    which they each have once where chance would repeat them."""
    starts = np.flatnonzero(values[1:] != values[:-1])[:_KEYS_COMPARED] + 1
    if len(starts) < FEW or len(np.unique(values[starts])) < len(starts):
        return False
    rows = np.arange(starts[-1])
    key = np.searchsorted(starts, rows, "right")
    sizes = np.bincount(key)
    for name in data.table.column_names:
        codes = Cells(data.origin, name, take(data.table[name], rows)).positions
        shares = np.bincount(codes) / len(rows)
        repeats_by_chance = (sizes * (sizes - 1)).sum() / 2 * (shares @ shares)
        is_occasion = 2 < len(shares) < len(starts) and repeats_by_chance > FEW
        if is_occasion and len(np.unique(key * len(shares) + codes)) == len(rows):
            return True
    return False
