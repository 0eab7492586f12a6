"""Names, numbers and free text of real people that reappear in the synthetic table."""

import math
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import special

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import Integers, Table, person_of
from sdgrank.metrics.metric import Cause, UndefinedError, Value
from sdgrank.metrics.privacy.leaks import bounds
from sdgrank.metrics.privacy.leaks.groups import most_exposed
from sdgrank.metrics.privacy.leaks.population import RUNNING_DENSITY, holders, is_key, population
from sdgrank.metrics.privacy.leaks.text import dictionary, has_column, is_numeric, numbers_of

_SAFETY = 100
"""Check digits and the like make a code this many times likelier than its digits suggest."""
_SAMPLE = 10_000
_LONGEST = 24
_FEWEST_DIGITS = 4


class Values(NamedTuple):
    """A column's distinct values, without case, punctuation or leading zeros."""

    texts: pa.Array
    holders: Integers
    of_row: Integers
    """`len(texts)` where the cell is missing."""


class Leak(NamedTuple):
    column: str
    values: int
    """A lower confidence bound on the values that did not reappear by chance."""
    real_rows: Integers
    synthetic_rows: Integers
    is_testable: bool = True
    """False if all the values reappear, and are still too few to rule chance out."""


def leaked_identifiers(comparison: Comparison) -> Value:
    found = leaks(comparison)
    counts = {leak.column: leak.values for leak in found if leak.values}
    if not counts and not all(leak.is_testable for leak in found):
        reason = "a few real identifiers reappear, and the tables are too small to rule out chance"
        raise UndefinedError(reason, Cause.TOO_SMALL)
    details: dict[str, Any] = {"columns": counts, "tested": len(found)}
    if counts:
        worst = max(found, key=lambda leak: leak.values)
        people = np.unique(person_of(comparison.real)[worst.real_rows])
        by_chance = len(np.unique(worst.synthetic_rows)) - worst.values
        details["exposed"] = max(len(people) - by_chance, 1)
        details["groups"] = most_exposed(comparison.real, people)
    return Value(sum(counts.values()), details)


@cached
def leaks(comparison: Comparison) -> list[Leak]:
    """A real value may also have moved to a column that the real table lacks."""
    real, synthetic = comparison.real, comparison.synthetic
    names = _identifier_columns(comparison.real_data)
    extra = [name for name in synthetic.withheld if not has_column(real, name)]
    found = []
    for name in names:
        places = [name] * has_column(synthetic, name) + extra
        alpha = comparison.real_data.alpha * bounds.IDENTIFIERS / len(names) / max(len(places), 1)
        tried = [_leak(comparison, name, _values(synthetic, it), alpha) for it in places]
        found += [max(tried, key=lambda it: (it.values, not it.is_testable))] if tried else []
    return found


@cached
def _identifier_columns(real_data: RealData) -> list[str]:
    """Those typed as identifiers or text, and any whose values show them to be keys."""
    real, everyone = real_data.real, population(real_data)
    typed = [name for name in real.withheld if name not in real_data.roles.ignore]
    keys = [name for name in everyone.names if name not in typed and is_key(everyone, name)]
    return [name for name in (*typed, *keys) if not _is_running(_values(real, name).texts)]


def _leak(comparison: Comparison, name: str, theirs: Values, alpha: float) -> Leak:
    """A hit is a value of one real person that reappears. Chance makes twins just as readily."""
    own = _values(comparison.real, name)
    places = pc.index_in(own.texts, theirs.texts).fill_null(-1).to_numpy()
    is_hit = (own.holders == 1) & (places >= 0)
    hits, twins = int(is_hit.sum()), int(np.count_nonzero(own.holders == 2))
    if not hits:
        return Leak(name, 0, np.empty(0, int), np.empty(0, int))
    is_new = np.ones(len(theirs.texts), bool)
    is_new[places[places >= 0]] = False
    all_twins = np.count_nonzero(own.holders > 1) + np.count_nonzero(theirs.holders[is_new] > 1)
    ratio = 2 * theirs.holders.sum() / own.holders.sum()
    by_chance = min(
        bounds.allowed(np.array([all_twins]), 1, alpha / 3)[0],
        bounds.allowed(np.array([twins]), ratio, alpha / 3)[0],
        _guessable(comparison.real, name, len(theirs.texts), alpha / 3),
    )
    is_testable = 2 * hits < min(len(own.texts), len(theirs.texts)) or hits < 2 * twins + 2
    if hits > by_chance or not is_testable:
        # Keys are dealt out once each, so they have no twins however few there are to deal.
        from_list = _drawn_from_list(comparison.real_data, name, theirs, alpha)
        by_chance, is_testable = max(by_chance, from_list), is_testable or from_list > 0
    real_rows = np.flatnonzero(np.append(is_hit, False)[own.of_row])
    row_of = np.empty(len(theirs.texts) + 1, np.int64)
    row_of[theirs.of_row[::-1]] = np.arange(len(theirs.of_row))[::-1]
    count = max(math.ceil(hits - by_chance), 0)
    return Leak(name, count, real_rows, row_of[places[own.of_row[real_rows]]], is_testable)


def _drawn_from_list(real_data: RealData, name: str, theirs: Values, alpha: float) -> float:
    """The hits that chance can give, judged by how often values of no member turn up.

    Those are the members' values with another last digit, and the holdout's. But a table that has
    most of the holdout's values too was given everybody's.
    """
    own = _values(real_data.real, name).texts
    numbered = own.filter(pc.match_substring_regex(own, r"\d$"))
    last = pc.utf8_slice_codeunits(numbered, -1).cast(pa.int8()).to_numpy() ^ 1
    changed = pa.array(last).cast(pa.large_string())
    head, nothing = pc.utf8_slice_codeunits(numbered, 0, -1), pa.scalar("", pa.large_string())
    decoys = [(pc.binary_join_element_wise(head, changed, nothing), 1.0)]
    if real_data.held_out is not None and has_column(real_data.held_out, name):
        decoys.append((_values(real_data.held_out, name).texts, 0.5))
    allowed = 0.0
    for texts, most in decoys:
        others = texts.filter(pc.invert(pc.is_in(texts, own)))
        if 0 < (seen := pc.is_in(others, theirs.texts).true_count) <= most * len(others):
            odds = len(own) / len(others)
            allowed = max(allowed, bounds.allowed(np.array([seen]), odds, alpha)[0])
    return allowed


def _guessable(real: Table, name: str, guesses: int, alpha: float) -> float:
    """The hits that guessing gives, if the values are codes that no two people share.

    Twins can only show that chance is small. The digits of a long code show that it is nil.
    """
    own = _values(real, name)
    if own.holders.max() > 1:
        return math.inf
    expected = _SAFETY * guesses * len(own.texts) * _chance_of_equal_digits(own.texts)
    if expected <= alpha:
        return 0
    return float(np.ceil(special.pdtrik(1 - alpha, expected))) if expected < 1e6 else math.inf


def _chance_of_equal_digits(texts: pa.Array) -> float:
    """That two values agree in their last digits, were the places independent."""
    spread = texts.take(np.unique(np.linspace(0, len(texts) - 1, _SAMPLE).astype(np.int64)))
    digits = pc.replace_substring_regex(spread, r"\D", "").to_pylist()
    shortest = min(*map(len, digits), _LONGEST)
    if shortest < _FEWEST_DIGITS:
        return 1
    matrix = np.array([list(it[-shortest:]) for it in digits])
    shares = [np.unique(place, return_counts=True)[1] / len(digits) for place in matrix.T]
    return math.prod(float(it @ it) for it in shares)


def _is_running(texts: pa.Array) -> bool:
    """Whether the values are a counter, perhaps in steps or within fixed letters."""
    if len(texts) < 2 or not pc.all(pc.match_substring_regex(texts, r"^\D*\d{1,18}\D*$")).as_py():
        return len(texts) == 0
    frames = pc.count_distinct(pc.replace_substring_regex(texts, r"\d+", "0")).as_py()
    numbers = np.unique(pc.replace_substring_regex(texts, r"\D", "").cast(pa.int64()).to_numpy())
    if len(numbers) < 2 or frames > len(texts) / 10 + 1:
        return False
    # The median allows for a counter that starts anew in each site or year.
    steps = np.diff(numbers)
    return bool(np.median(steps) / np.gcd.reduce(steps) * RUNNING_DENSITY <= math.log(2))


@cached
def _values(table: Table, name: str) -> Values:
    places: Integers
    if is_numeric(table, name):
        numbers, places = np.unique(numbers_of(table, name), return_inverse=True)
        is_whole = (np.abs(numbers) < 2**62) & (numbers == np.round(numbers))
        whole = np.where(is_whole, numbers, 0).astype(np.int64)
        texts = pa.array(whole, mask=~is_whole).cast(pa.large_string())
    else:
        texts, places = dictionary(table, name)
        texts = pc.replace_substring_regex(texts, r"^0+([^.])|\.0*$|[^\pL\pN]", r"\1")
    encoded = pc.dictionary_encode(pc.if_else(pc.equal(texts, ""), None, texts))
    size = len(encoded.dictionary)
    of_row = encoded.indices.fill_null(size).to_numpy()[places]
    return Values(encoded.dictionary, holders(of_row, person_of(table), size + 1)[:-1], of_row)
