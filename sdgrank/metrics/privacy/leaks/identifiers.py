"""Names, numbers and free text of real people that reappear in the synthetic table."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from scipy import special

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import Integers, Table, person_of
from sdgrank.metrics.metric import Cause, UndefinedError, Value
from sdgrank.metrics.privacy.leaks import bounds
from sdgrank.metrics.privacy.leaks.groups import most_exposed
from sdgrank.metrics.privacy.leaks.keys import (
    Values,
    chance_of_equal_digits,
    hiding_places,
    is_running,
    key_values,
    phrases,
    with_other_first_word,
    with_other_last_digit,
)
from sdgrank.metrics.privacy.leaks.population import is_key, population
from sdgrank.metrics.privacy.leaks.running import joined_on
from sdgrank.metrics.privacy.leaks.text import dictionary, has_column, is_numeric

_OWN_COLUMN = 0.8
"""Its share of the false alarms, beside the other places where a value may stand."""
_SAFETY = 100
"""Check digits and the like make a code this many times likelier than its digits suggest."""
_TIMES_THE_TWINS = 3
"""In a table as large as the real one, chance gives two hits for each pair of twins."""

Reading = Callable[[Table, str], Values]
"""What is compared of a column: its whole values, or a phrase of each."""


class Leak(NamedTuple):
    column: str
    values: int
    """A lower confidence bound on the values that did not reappear by chance."""
    real_rows: Integers
    synthetic_rows: Integers
    is_testable: bool = True
    """False if all the values reappear, and are still too few to rule chance out."""
    by_chance: int = 0
    """The other values that reappear."""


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
        details["exposed"] = max(len(people) - worst.by_chance, 1)
        details["groups"] = most_exposed(comparison.real, people)
    return Value(sum(counts.values()), details)


@cached
def leaks(comparison: Comparison) -> list[Leak]:
    """A real value may also have moved to another column, or into a text."""
    synthetic, names = comparison.synthetic, _identifier_columns(comparison.real_data)
    found: list[Leak] = []
    for name, runs in names.items():
        alpha = comparison.real_data.alpha * bounds.IDENTIFIERS / len(names)
        if runs:
            found += _beside_own_values(comparison, name, alpha)
            continue
        own = [key_values(synthetic, name)] if has_column(synthetic, name) else []
        others = [it for it in hiding_places(synthetic) if not (own and it is own[0])]
        tried = [_leak(comparison, name, it, alpha * _OWN_COLUMN) for it in own]
        is_text = all(name in it.withheld for it in (comparison.real, synthetic))
        is_long = is_text and len(phrases(comparison.real, name).texts) > 0
        alpha *= (1 - _OWN_COLUMN) / max(len(others) + is_long, 1)
        if is_long:
            tried.append(_leak(comparison, name, phrases(synthetic, name), alpha, phrases))
        tried += [_leak(comparison, name, it, alpha) for it in others]
        found += [max(tried, key=lambda it: (it.values, not it.is_testable))] if tried else []
    return found


@cached
def _identifier_columns(real_data: RealData) -> dict[str, bool]:
    """Those typed as identifiers or text, and any whose values show them to be keys, each with
    whether it holds running numbers. Running numbers that people share name nobody."""
    real, everyone = real_data.real, population(real_data)
    typed = [name for name in real.withheld if name not in real_data.roles.ignore]
    keys = [name for name in everyone.names if name not in typed and is_key(everyone, name)]
    runs = {name: is_running(key_values(real, name).texts) for name in (*typed, *keys)}
    return {
        name: it for name, it in runs.items() if not it or key_values(real, name).holders.max() == 1
    }


def _beside_own_values(comparison: Comparison, name: str, alpha: float) -> Iterator[Leak]:
    if has_column(comparison.synthetic, name):
        people, real_rows, synthetic_rows = joined_on(comparison, name, alpha)
        if people:
            yield Leak(name, people, real_rows, synthetic_rows, by_chance=len(real_rows) - people)


def _leak(
    comparison: Comparison, name: str, theirs: Values, alpha: float, read: Reading = key_values
) -> Leak:
    """A hit is a value of one real person that reappears. Chance makes twins just as readily."""
    own = read(comparison.real, name)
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
        _guessable(own, len(theirs.texts), alpha / 3),
    )
    is_testable = 2 * hits < min(len(own.texts), len(theirs.texts)) or hits < 2 * twins + 2
    if hits > by_chance or not is_testable:
        # Keys are dealt out once each, so they have no twins however few there are to deal.
        from_list = _drawn_from_list(comparison.real_data, name, theirs, twins, alpha, read)
        by_chance, is_testable = max(by_chance, from_list), is_testable or from_list > 0
    real_rows = np.flatnonzero(np.append(is_hit, False)[own.of_cell])
    count = max(math.ceil(hits - by_chance), 0)
    their_rows = theirs.first_rows(places[own.of_cell[real_rows]])
    return Leak(name, count, real_rows, their_rows, is_testable, hits - count)


def _drawn_from_list(
    real_data: RealData, name: str, theirs: Values, twins: int, alpha: float, read: Reading
) -> float:
    """The hits that chance can give, if values of no member turn up more often than twins suggest.

    Those are decoys and the holdout's values. But a table that has most of the holdout's values
    too was given everybody's.
    """
    own, holdout = read(real_data.real, name).texts, real_data.held_out
    decoys = [(with_other_last_digit(own), 1.0)]
    if not is_numeric(real_data.real, name):
        decoys.append((with_other_first_word(dictionary(real_data.real, name)[0].drop_null()), 1.0))
    if holdout is not None and has_column(holdout, name):
        decoys.append((read(holdout, name).texts, 0.5))
    allowed = 0.0
    for texts, most in decoys:
        others = texts.filter(pc.invert(pc.is_in(texts, own)))
        seen, odds = pc.is_in(others, theirs.texts).true_count, len(own) / max(len(others), 1)
        if seen * odds > _TIMES_THE_TWINS * twins and seen <= most * len(others):
            allowed = max(allowed, bounds.allowed(np.array([seen]), odds, alpha)[0])
    return allowed


def _guessable(own: Values, guesses: int, alpha: float) -> float:
    """The hits that guessing gives, if the values are codes that no two people share.

    Twins can only show that chance is small. The digits of a long code show that it is nil.
    """
    if own.holders.max() > 1:
        return math.inf
    expected = _SAFETY * guesses * len(own.texts) * chance_of_equal_digits(own.texts)
    if expected <= alpha:
        return 0
    return float(np.ceil(special.pdtrik(1 - alpha, expected))) if expected < 1e6 else math.inf
