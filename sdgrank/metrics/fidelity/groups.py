"""The groups of people whom a synthetic table misrepresents most.

A group is everyone, a category, or a round range of one column. A trait is a category of another
column, a value from some round number up, or a missing value. A distortion is the difference
between the real and the synthetic share of a group that has a trait, less all that chance could
give in a search of this size.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from sdgrank.metrics.confidence import Z, cautious_limits
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.cuts import Span, cuts_of, in_parts
from sdgrank.metrics.encoding.joint import pair_counts
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.metrics.encoding.table import MISSING, Floats, Integers, Table
from sdgrank.metrics.encoding.weights import (
    effective_people,
    effective_people_between,
    level_totals,
)
from sdgrank.metrics.fidelity.distortion import EVERYONE, Distortion, described
from sdgrank.metrics.metric import Cause, UndefinedError, Value

FALSE_ALARMS = 0.01
"""How often at most a table of fresh real rows is said to distort any group."""
NAMED = 6
_NEARLY_ALL = 0.8
"""With this share of a group's distortion, everyone is named in its place."""


class _Spans(NamedTuple):
    """The groups or the traits of all columns, column after column."""

    columns: Integers
    local: Integers
    """Two rows: where each starts and stops among its column's parts."""

    @classmethod
    def of(cls, by_column: list[list[Span]]) -> "_Spans":
        columns = np.repeat(np.arange(len(by_column)), list(map(len, by_column)))
        return cls(
            columns, np.array([span for spans in by_column for span in spans], int).reshape(-1, 2).T
        )


class _Side(NamedTuple):
    """One table's view of some groups, which are the rows, and some traits."""

    shares: Floats
    people: Floats


def worst_group(comparison: Comparison) -> Value:
    real = comparison.real
    if real.people < FEWEST_PEOPLE:
        raise UndefinedError(f"needs at least {FEWEST_PEOPLE} real people", Cause.TOO_SMALL)
    search = _Search(comparison)
    found = search.run()
    if not found:
        return Value(0.0, {"distortions": []}, interval=(0.0, 0.0))
    excess, reach = found[0].excess, Z * found[0].error
    return Value(
        excess,
        {"distortions": [described(it, real) for it in search.worth_naming(found)]},
        interval=(max(excess - reach, 0.0), min(excess + reach, 1.0)),
    )


class _Search:
    def __init__(self, comparison: Comparison) -> None:
        real = comparison.real
        self.tables = [in_parts(table, real) for table in (real, comparison.synthetic)]
        self.cuts = [cuts_of(real, index) for index in range(len(real.columns))]
        groups = [
            [
                span
                for span in it.groups
                if effective_people_between(self.tables[0], index)[span] >= FEWEST_PEOPLE
            ]
            for index, it in enumerate(self.cuts)
        ]
        traits = [it.traits for it in self.cuts]
        if (weight := comparison.roles.weight) in real.names:
            # It says how the sample was drawn, and nothing about the people.
            groups[real.names.index(weight)] = traits[real.names.index(weight)] = []
        self.groups, self.traits = _Spans.of(groups), _Spans.of(traits)
        self.firsts = np.cumsum([0, *(it.size for it in self.cuts)])
        comparisons = (len(self.groups.columns) + 1) * max(len(self.traits.columns), 1)
        self.z = -float(ndtri(FALSE_ALARMS / 2 / comparisons))
        self.sizes = [self._group_sizes(table, groups) for table in self.tables]
        self.target = comparison.roles.target
        self.found: list[Distortion] = []
        self.everyones = {it.trait_column: it for it in self._of_everyone()}

    def run(self) -> list[Distortion]:
        """The worst few, the worst first."""
        self._keep(self.everyones.values())
        for index in range(len(self.cuts) - 1):
            blocks = [self._two_way(table, index) for table in self.tables]
            own, later = (index, index + 1), (index + 1, len(self.cuts))
            self._keep(self._compare(blocks, later, own))
            self._keep(self._compare([block.T for block in blocks], own, later))
        return self.found

    def worth_naming(self, found: list[Distortion]) -> list[Distortion]:
        """One for a pair of columns. No group is blamed for what is wrong with a whole column."""
        by_pair: dict[frozenset[int], Distortion] = {}
        for each in found:
            whole = self.everyones.get(each.trait_column)
            told = whole if whole and whole.excess >= _NEARLY_ALL * each.excess else each
            by_pair.setdefault(frozenset((told.group_column, told.trait_column)), told)
        return list(by_pair.values())

    def _keep(self, more: Iterable[Distortion]) -> None:
        """One for the traits of each column. Where two tie, the target is the trait."""

        def rank(it: Distortion) -> tuple[Any, ...]:
            group = "" if it.group_column == EVERYONE else self.cuts[it.group_column].column.name
            trait = self.cuts[it.trait_column].column.name
            return -it.excess, trait != self.target, it.trait[0] == MISSING, trait, group

        by_trait: dict[int, Distortion] = {}
        for each in sorted([*self.found, *more], key=rank):
            by_trait.setdefault(each.trait_column, each)
        self.found = list(by_trait.values())[:NAMED]

    @property
    def _to_beat(self) -> float:
        return self.found[-1].excess if len(self.found) == NAMED else 0

    def _group_sizes(self, table: Table, groups: list[list[Span]]) -> tuple[Floats, Floats]:
        """The weight of each group's rows, and its effective number of people."""
        totals = [
            level_totals(table, index)[slice(*span)].sum()
            for index, spans in enumerate(groups)
            for span in spans
        ]
        people = [
            effective_people_between(table, i)[span]
            for i, spans in enumerate(groups)
            for span in spans
        ]
        return np.array(totals), np.array(people)

    def _two_way(self, table: Table, index: int) -> Floats:
        """A row for each part of the later columns, and a column for each part of this one."""
        pairs, size = pair_counts(table, index), self.cuts[index].size
        block = np.zeros((self.firsts[-1] - self.firsts[index + 1]) * size)
        block[pairs.cells] = pairs.counts
        return block.reshape(-1, size)

    def _summed(self, block: Floats, spans: _Spans, columns: Span) -> tuple[slice, Floats]:
        """From a row for each part of these columns to a row for each of their spans."""
        chosen = slice(*np.searchsorted(spans.columns, columns))
        offsets = self.firsts[spans.columns[chosen]] - self.firsts[columns[0]]
        starts, stops = spans.local[:, chosen] + offsets
        running = np.zeros((len(block) + 1, block.shape[1]))
        np.cumsum(block, axis=0, out=running[1:])
        return chosen, running[stops] - running[starts]

    def _of_everyone(self) -> Iterator[Distortion]:
        sides, every = [], (0, len(self.cuts))
        for table in self.tables:
            totals = np.concatenate([level_totals(table, index) for index in range(*every)])
            shares = self._summed(totals[:, None], self.traits, every)[1].T / len(table)
            sides.append(_Side(shares, np.array([effective_people(table)])))
        everyone = _Spans(np.array([EVERYONE]), np.zeros((2, 1), int))
        return _worst(sides[0], sides[1], everyone, self.traits, self.z, self._to_beat)

    def _compare(self, blocks: list[Floats], grouping: Span, having: Span) -> Iterator[Distortion]:
        sides = []
        for block, (totals, people) in zip(blocks, self.sizes, strict=True):
            traits, by_trait = self._summed(block.T, self.traits, having)
            groups, counts = self._summed(by_trait.T, self.groups, grouping)
            sides.append(_Side(counts / np.maximum(totals[groups, None], 1e-300), people[groups]))
        chosen = [
            _Spans(spans.columns[part], spans.local[:, part])
            for spans, part in ((self.groups, groups), (self.traits, traits))
        ]
        return _worst(sides[0], sides[1], chosen[0], chosen[1], self.z, self._to_beat)


def _worst(
    real: _Side, synthetic: _Side, groups: _Spans, traits: _Spans, z: float, to_beat: float
) -> Iterator[Distortion]:
    """Newcombe's bound on a difference, from each share's own limits."""
    smaller = np.minimum(real.people, synthetic.people)
    # Even beside a share of 0 or 1, chance allows so much. This spares most cells the rest.
    least = np.where(smaller > 0, z * z / (4 * np.maximum(smaller, 1) + z * z), np.inf)
    row, column = np.nonzero(np.abs(real.shares - synthetic.shares) > (least + to_beat)[:, None])
    shares = np.clip([it.shares[row, column] for it in (real, synthetic)], 0, 1)
    people = np.array([real.people[row], synthetic.people[row]])
    low, high = cautious_limits(shares, people, z)
    reaches = np.where(shares > shares[::-1], shares - low, high - shares)
    excess = np.round(np.abs(shares[0] - shares[1]) - np.hypot(*reaches), 9)
    order = np.flatnonzero(excess > 0)
    order = order[np.argsort(-excess[order], kind="stable")]
    # One of the two is the same column throughout.
    pairs = groups.columns[row[order]] + traits.columns[column[order]]
    for at in order[np.unique(pairs, return_index=True)[1]]:
        ours, theirs = shares[:, at].tolist()
        yield Distortion(
            float(excess[at]),
            int(groups.columns[row[at]]),
            tuple(groups.local[:, row[at]].tolist()),
            int(traits.columns[column[at]]),
            tuple(traits.local[:, column[at]].tolist()),
            ours,
            theirs,
            float(np.sqrt(theirs * (1 - theirs) / people[1, at])),
        )
