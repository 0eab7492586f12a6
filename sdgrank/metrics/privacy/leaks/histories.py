"""Each person's rows side by side, so that a copied history shows where no single row would."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import Column, Floats, Integers, Table, person_of, row_hashes
from sdgrank.metrics.linked.sequences import rows_in_order
from sdgrank.metrics.privacy.leaks.population import axis, population
from sdgrank.tables.microdata.roles import Kind, Roles

_MOST_CELLS = 48
_FEWEST_VISITS, _MOST_VISITS = 3, 8


@cached
def histories(comparison: Comparison) -> list[Comparison]:
    """The same comparison with a row for each person, in each layout that their rows allow."""
    real_data = comparison.real_data
    if not _changing(real_data) or comparison.synthetic.person is None:
        return []
    synthetic = _layouts(comparison.synthetic, real_data)
    return list(map(Comparison, _real_histories(real_data), synthetic))


@cached
def _real_histories(real_data: RealData) -> list[RealData]:
    real, held_out = _layouts(real_data.real, real_data), real_data.held_out
    holdouts = [None] * len(real) if held_out is None else _layouts(held_out, real_data)
    return [RealData(*it, Roles(), real_data.seed) for it in zip(real, holdouts, strict=True)]


@cached
def _changing(real_data: RealData) -> list[str]:
    """The columns in which one person's rows differ, first those in which they differ most."""
    real, everyone = real_data.real, population(real_data)
    if real.person is None:
        return []
    cells = {name: int(axis(everyone, name).people.sum()) for name in real.names}
    return sorted((it for it in cells if cells[it] > everyone.people), key=lambda it: -cells[it])


def _layouts(table: Table, real_data: RealData) -> list[Table]:
    """Each has one row a person. The real data says how many visits stand side by side."""
    own = _Histories(table, real_data)
    usual = int(np.quantile(np.bincount(person_of(real_data.real)), 0.75))
    room = _MOST_CELLS // len(own.changing)
    visits = int(np.clip(min(room, usual), _FEWEST_VISITS, _MOST_VISITS))
    if own.order and usual > _FEWEST_VISITS:
        return [_from_the_start(own, visits), _around_a_landmark(own, visits)]
    return [_from_the_start(own, visits)]


class _Histories:
    """A table's rows in order. Rows that have none, such as diagnoses, go by a column's values."""

    def __init__(self, table: Table, real_data: RealData) -> None:
        self.table, self.changing = table, _changing(real_data)
        self.order = real_data.roles.order or ""
        self.rows = rows_in_order(table, self.order or self.changing[0], person_of(table))
        self.counts = np.bincount(person_of(table))
        self.first = np.cumsum(self.counts) - self.counts
        self.waits = self._waits()

    def _waits(self) -> Floats | None:
        """The time since each row's last, which survives a shift. None unless the order is one."""
        table = self.table
        if self.order not in (table.names[it] for it in table.numeric):
            return None
        waits = np.diff(table.values[table.names.index(self.order)][self.rows], prepend=np.nan)
        waits[self.first] = np.nan
        return waits

    def side_by_side(self, places: Iterable[Integers], *, is_from_start: bool) -> Table:
        """Each of `places` says which row of every person comes next, if they have it."""
        table, waits = self.table, self.waits
        columns, values, unseen = [], [], {}
        if is_from_start:
            columns, values = [Column("rows", Kind.NUMERIC)], [self.counts.astype(float)]
        for visit, place in enumerate(places):
            is_there = (place >= 0) & (place < self.counts)
            at = self.first + place * is_there
            for index, column in enumerate(table.columns):
                if visit and column.name not in self.changing:
                    continue
                cells = table.values[index][self.rows[at]]
                # Each visit's time would repeat the first one's.
                if column.name == self.order and waits is not None and (visit or not is_from_start):
                    cells = waits[at]
                columns.append(replace(column, name=f"{visit} {column.name}"))
                values.append(np.where(is_there, cells, np.nan if column.is_numeric else 0))
                unseen[columns[-1].name] = table.unseen.get(column.name, ())
        return Table(tuple(columns), tuple(values), unseen=unseen)


def _from_the_start(own: _Histories, visits: int) -> Table:
    """A person's number of rows, first rows and last row."""
    early = visits - 1
    places = [np.full(len(own.counts), it) for it in range(early)]
    return own.side_by_side([*places, np.maximum(own.counts - 1, early)], is_from_start=True)


def _around_a_landmark(own: _Histories, visits: int) -> Table:
    """The rows around a person's longest wait, which stays where it is when a history is shifted
    or cut short. Among equal waits, the rows' other cells choose."""
    table = own.table
    undated = [it.name for it in table.columns if it.name != own.order and it.kind is not Kind.DATE]
    marks = np.zeros(len(table), np.uint64)
    if undated:
        marks |= row_hashes(table.select(undated), 0)[own.rows] >> np.uint64(32)
    if own.waits is not None:
        # The bits of positive floats sort as their values do.
        bits = np.nan_to_num(own.waits).astype(np.float32).view(np.uint32)
        marks |= bits.astype(np.uint64) << np.uint64(32)
    highest = np.flatnonzero(marks == np.maximum.reduceat(marks, own.first).repeat(own.counts))
    start = highest[np.searchsorted(highest, own.first)] - own.first - visits // 2
    return own.side_by_side((start + it for it in range(visits)), is_from_start=False)
