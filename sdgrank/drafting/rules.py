"""Rules for a draft: those that every real row obeys, and that unrelated columns would not.

No rule quotes a value that fewer than ten people have.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice, permutations

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.context import RealData
from sdgrank.metrics.encoding import labels
from sdgrank.metrics.encoding.joint import pair_counts, pair_order
from sdgrank.metrics.encoding.table import (
    MISSING,
    Floats,
    Table,
    level_counts,
    sorted_numbers,
)
from sdgrank.metrics.encoding.weights import unweighted
from sdgrank.metrics.utility.rules.syntax import sql_name, sql_text
from sdgrank.spec.write import inline
from sdgrank.tables.microdata.roles import Kind

MOST_RULES = 12
FALSE_RULES = 0.001
"""How often at most unrelated columns give a rule."""
_FEWEST_BREAKING = 0.02
"""The share of rows that would break a rule if its columns were unrelated."""
_MOST_CATEGORIES = 10
"""A column with more is no flag or status, and an empty cell of its table is likely just rare."""
_TRIAL_ROWS = 1000
"""Most candidates fail on so many rows, spread over the table. The others are tried on all."""


@dataclass(frozen=True)
class _Rule:
    name: str
    condition: str
    columns: tuple[int, ...]
    breaking: float
    """The share of rows that would break it if its columns were unrelated."""


def draft_rules(real_data: RealData) -> dict[str, str]:
    """The strongest few, with one for each set of columns."""
    real = unweighted(real_data.real)
    # Nobody breaks a rule by chance with probability (1 − breaking) ^ people.
    tried = len(real.columns) ** 2 * _MOST_CATEGORIES
    least = max(1 - (FALSE_RULES / tried) ** (1 / real.people), _FEWEST_BREAKING)
    found = [*_orders(real, least), *_sums(real, least), *_unlinked(_exclusions(real, least))]
    by_columns: dict[frozenset[int], _Rule] = {}
    for rule in _strongest_first(found):
        by_columns.setdefault(frozenset(rule.columns), rule)
    return {it.name: it.condition for it in islice(by_columns.values(), MOST_RULES)}


def rule_lines(rules: dict[str, str]) -> list[str]:
    return [
        "# SQL conditions that every real row meets, and that chance would not. Remove any that is",
        "# an accident of this data, and add those that you know.",
        "rules:",
        *(f"  {inline(name)}: {inline(condition)}" for name, condition in rules.items()),
    ]


def _strongest_first(rules: Iterable[_Rule]) -> list[_Rule]:
    return sorted(rules, key=lambda it: (-round(it.breaking, 9), it.name, it.condition))


def _unlinked(rules: Iterable[_Rule]) -> Iterator[_Rule]:
    """Of columns that all go missing together, a chain of rules says as much as every pair."""
    linked: dict[int, frozenset[int]] = {}
    for rule in _strongest_first(rules):
        first, second = (linked.get(it, frozenset([it])) for it in rule.columns)
        if first != second:
            linked |= dict.fromkeys(first | second, first | second)
            yield rule


def _orders(real: Table, least: float) -> Iterator[_Rule]:
    """One date after another, or one number above another. Leaves out what two others imply."""
    holds, trial = {}, _trial_rows(real)
    # A number with so few values is likely a code, which is not more or less than another column.
    measured = [it for it in real.numeric if np.count_nonzero(level_counts(real, it)) > 4]
    for pair in permutations(measured, 2):
        if real.columns[pair[0]].kind is not real.columns[pair[1]].kind:
            continue
        first, second = (real.values[index] for index in pair)
        if (first[trial] > second[trial]).any() or (first > second).any():
            continue
        if (breaking := _crossing(first, second)) >= least:
            holds[pair] = breaking
    is_complete = [not level_counts(real, index)[MISSING] for index in range(len(real.columns))]
    for (first_, second_), breaking in holds.items():
        is_equal = (second_, first_) in holds
        between = (it for it in real.numeric if (first_, it) in holds and (it, second_) in holds)
        # A column that equals either end implies nothing: its own rule would go the same way.
        strictly = (it for it in between if not {(it, first_), (second_, it)} & holds.keys())
        if not is_equal and any(is_complete[it] for it in strictly):
            continue
        earlier, later = real.names[first_], real.names[second_]
        word = "not before" if real.columns[first_].kind is Kind.DATE else "at least"
        word, sign = ("equals", "=") if is_equal else (word, ">=")
        condition = f"{sql_name(later)} {sign} {sql_name(earlier)}"
        yield _Rule(f"{later} {word} {earlier}", condition, (first_, second_), breaking)


def _trial_rows(real: Table) -> slice:
    return slice(None, None, max(len(real) // _TRIAL_ROWS, 1))


def _crossing(first: Floats, second: Floats) -> float:
    """How often the first would lie above the second, were the rows that have both paired anew."""
    both = ~np.isnan(first + second)
    below = np.searchsorted(np.sort(second[both]), np.sort(first[both]))
    return float(below.sum() / max(np.count_nonzero(both), 1) / len(both))


def _sums(real: Table, least: float) -> Iterator[_Rule]:
    """A total and its two parts, or two dates and the days between them."""
    varied = [it for it in real.numeric if real.columns[it].low < real.columns[it].high]
    days = {it: 86_400.0 if real.columns[it].kind is Kind.DATE else 1.0 for it in varied}
    trial = np.array([real.values[it][_trial_rows(real)] / days[it] for it in varied])
    for one, other in combinations(range(len(varied)), 2):
        parts = varied[one], varied[other]
        # Zeros and missing values obey any sum, so only the other rows tell.
        telling = np.flatnonzero((np.abs(trial[one]) > 0) & (np.abs(trial[other]) > 0))
        if len(telling) < least * trial.shape[1] / 4:
            continue
        some = trial[:, telling[:16]]
        fits = ~_differ(some, some[one], some[other]).any(axis=1) & ~np.isnan(some).all(axis=1)
        for total in (varied[place] for place in np.flatnonzero(fits)):
            if total in parts or days[total] != days[parts[0]] * days[parts[1]]:
                continue
            whole, first, second = (real.values[it] / days[it] for it in (total, *parts))
            if _differ(whole, first, second).any():
                continue
            # Each part must matter, or this is only one column beside its copy.
            known = ~np.isnan(whole + first + second)
            breaking = min(float(np.mean(known & (it != 0))) for it in (first, second))
            commonest = level_counts(real, total)[1:].max() / len(sorted_numbers(real, total))
            if (breaking := breaking * (1 - commonest)) >= least:
                name, *terms = real.names[total], *sorted(real.names[it] for it in parts)
                condition = f"{sql_name(name)} = {' + '.join(map(sql_name, terms))}"
                yield _Rule(
                    f"{name} is {' plus '.join(terms)}", condition, (total, *parts), breaking
                )


def _differ(total: Floats, first: Floats, second: Floats) -> NDArray[np.bool_]:
    """Stricter than a rule's own allowance for rounding error, so that a drafted sum holds."""
    differ: NDArray[np.bool_] = np.abs(total - first - second) > 1e-14 * np.abs(total)
    return differ


def _exclusions(real: Table, least: float) -> Iterator[_Rule]:
    """A category or a missing value that settles another column, or whether it is filled in."""
    for index in pair_order(real)[:-1]:
        pairs, size = pair_counts(real, index), real.columns[index].level_count
        offset = 0
        for partner, cells in zip(
            pairs.partners, np.split(pairs.cells, pairs.starts[1:]), strict=True
        ):
            theirs, own = np.divmod(cells, size)
            theirs = theirs - offset
            offset += real.columns[partner].level_count
            yield from _settled(real, (index, own), (partner, theirs), least)
            yield from _settled(real, (partner, theirs), (index, own), least)


def _settled(
    real: Table,
    given: tuple[int, NDArray[np.int64]],
    settled: tuple[int, NDArray[np.int64]],
    least: float,
) -> Iterator[_Rule]:
    """Each side is a column, and its level in every cell of their table that holds rows."""
    (index, codes), (other, others) = given, settled
    shares = level_counts(real, other) / len(real)
    for code in _nameable(real, index):
        # A few people with many rows each are few witnesses.
        people = labels.people_counts(real, index)[code] / real.people
        share = min(level_counts(real, index)[code] / len(real), people)
        if share < least or not len(seen := others[codes == code]):
            continue
        name = sql_name(real.names[other])
        if seen.max() == MISSING:
            then, breaking = f"{name} IS NULL", 1 - shares[MISSING]
        elif len(seen) == 1 and seen[0] in _nameable(real, other):
            then = f"{name} = {_literal(real, other, seen[0])}"
            breaking = 1 - shares[MISSING] - shares[seen[0]]
        elif seen.min() != MISSING:
            then, breaking = f"{name} IS NOT NULL", shares[MISSING]
        else:
            continue
        if share * breaking >= least:
            unless = "IS NOT NULL" if code == MISSING else f"<> {_literal(real, index, code)}"
            yield _Rule(
                f"{real.names[other]} agrees with {real.names[index]}",
                f"{sql_name(real.names[index])} {unless} OR {then}",
                (index, other),
                share * breaking,
            )


def _nameable(real: Table, index: int) -> list[int]:
    column = real.columns[index]
    most = (
        1 if column.is_numeric or len(column.labels) > _MOST_CATEGORIES else len(column.labels) + 1
    )
    common: list[int] = np.flatnonzero(
        labels.people_counts(real, index)[:most] >= labels.FEWEST_PEOPLE
    ).tolist()
    return common


def _literal(real: Table, index: int, code: int) -> str:
    label = real.columns[index].labels[code - 1]
    return label if label.isdecimal() and str(int(label)) == label else sql_text(label)
