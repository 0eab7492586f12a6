"""A column cut into parts that a sentence can name: common categories, or round ranges."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE, common_codes, yes_code
from sdgrank.metrics.encoding.rounding import number_text, round_dates, round_edges
from sdgrank.metrics.encoding.table import MISSING, Column, Floats, Integers, Table, sorted_numbers
from sdgrank.tables.microdata.column import has_fractions
from sdgrank.tables.microdata.roles import Kind

MOST_CATEGORIES = 250
_MOST_EDGES = ((30, 20), (80, 10), (np.inf, 5))
"""By the number of columns. Searching every pair of a wide table must take coarser ranges."""
_STEPS = 20
_CROWDED = 0.4
"""A range with a larger share of the rows is cut again, as a skewed column needs."""

Span = tuple[int, int]
"""The parts from one code up to, and not including, another."""


@dataclass(frozen=True, eq=False)
class Cuts:
    """Part 0 holds the missing values. The last part of a categorical column is all the rest."""

    column: Column
    names: tuple[str, ...]
    """Of the common categories, or of the edges."""
    starts: Floats = field(repr=False)
    """Their codes, or the edges."""
    is_whole: bool = False

    @property
    def size(self) -> int:
        return len(self.names) + 2

    def parts(self, values: np.typing.NDArray[np.generic]) -> Integers:
        if self.column.is_numeric:
            found: Integers = np.greater_equal(values, -np.inf).view(np.uint8)
            for edge in self.starts:
                found += np.greater_equal(values, edge).view(np.uint8)
            return found
        by_code = np.full(self.column.level_count, self.size - 1, np.uint8)
        by_code[[MISSING, *self.starts.astype(int)]] = range(self.size - 1)
        return by_code.take(values.astype(np.int32, copy=False), mode="clip")

    @property
    def groups(self) -> list[Span]:
        """Each category or each run of neighbouring ranges, and the missing values."""
        if self.column.is_numeric:
            return [(0, 1), *combinations(range(1, self.size + 1), 2)]
        return [(code, code + 1) for code in range(self.size - 1)]

    @property
    def traits(self) -> list[Span]:
        """What a group may have more or less of. Where two tie, the earlier reads better."""
        if self.column.is_numeric:
            return [*((code, self.size) for code in range(2, self.size)), (0, 1)]
        codes = sorted(range(self.size - 2, 0, -1), key=lambda code: not self.is_yes((code, 0)))
        return [(code, code + 1) for code in (*codes, 0)]

    def is_yes(self, span: Span) -> bool:
        return span[0] > 0 and not self.column.is_numeric and self._code(span) == self._yes

    def describe(self, span: Span) -> str:
        """Such as `age 85 and over` or `sex = F`."""
        name, (first, last) = self.column.name, span
        if first == MISSING:
            return f"{name} missing"
        if not self.column.is_numeric:
            return f"{name} = {self.names[first - 1]}"
        is_date = self.column.kind is Kind.DATE
        under = "before" if is_date else "under"
        if first == 1:
            return (
                f"{name} known" if last == self.size else f"{name} {under} {self.names[last - 2]}"
            )
        start = self.names[first - 2]
        if last == self.size:
            return f"{name} {start} and {'later' if is_date else 'over'}"
        if not self.is_whole:
            return f"{name} {start} to {under} {self.names[last - 2]}"
        end = number_text(self.starts[last - 2] - 1)
        return f"{name} = {start}" if start == end else f"{name} {start} to {end}"

    def _code(self, span: Span) -> int:
        return int(self.starts[span[0] - 1])

    @property
    def _yes(self) -> int | None:
        return yes_code(self.column)


@cached
def cuts_of(real: Table, index: int) -> Cuts:
    column = real.columns[index]
    if not column.is_numeric:
        codes = common_codes(real, index)[:MOST_CATEGORIES]
        return Cuts(column, tuple(column.labels[it - 1] for it in codes), np.array(codes, float))
    ordered = sorted_numbers(real, index)
    inner = ordered[FEWEST_PEOPLE - 1 : 1 - FEWEST_PEOPLE]
    if len(inner) < 2 or inner[0] == inner[-1]:
        return Cuts(column, (), np.empty(0))
    most = next(edges for columns, edges in _MOST_EDGES if len(real.columns) <= columns)
    if column.kind is Kind.DATE:
        edges, names = round_dates(inner[0], inner[-1], most)
        return Cuts(column, names, edges)
    whole = not has_fractions(ordered)
    edges = _thinned(ordered, _edges(inner, _CROWDED * len(inner), whole=whole, depth=3), most)
    return Cuts(column, tuple(map(number_text, edges)), edges, whole)


@cached
def in_parts(table: Table, real: Table) -> Table:
    """The table with every column categorical: each cell is the code of its part."""
    cuts = [cuts_of(real, index) for index in range(len(real.columns))]
    return Table(
        tuple(Column(it.column.name, Kind.CATEGORICAL, it.names) for it in cuts),
        tuple(it.parts(values) for it, values in zip(cuts, table.values, strict=True)),
        person=table.person,
        weights=table.weights,
    )


def _edges(ordered: Floats, crowd: float, *, whole: bool, depth: int) -> Floats:
    if not depth or ordered[0] == ordered[-1]:
        return np.empty(0)
    # People group ages and the like by fives and tens, not by twos.
    beyond = np.nextafter(ordered[-1], np.inf)
    edges = round_edges(ordered[0], beyond, _STEPS, whole=whole, steps=(1, 5))
    finer = (
        _edges(part, crowd, whole=whole, depth=depth - 1)
        for part in np.split(ordered, np.searchsorted(ordered, edges))
        if len(part) > crowd
    )
    return np.unique(np.concatenate([edges, *finer]))


def _thinned(ordered: Floats, edges: Floats, most: int) -> Floats:
    """Joins the smallest range to its smaller neighbour, until they are few and none is tiny."""
    while len(edges):
        sizes = np.diff(np.searchsorted(ordered, edges), prepend=0, append=len(ordered))
        smallest = int(sizes.argmin())
        if len(edges) <= most and sizes[smallest] >= FEWEST_PEOPLE:
            break
        before, after = np.pad(sizes, 1, constant_values=len(ordered) + 1)[[smallest, smallest + 2]]
        edges = np.delete(edges, smallest - int(before <= after))
    return edges
