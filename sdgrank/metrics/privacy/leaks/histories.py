"""Each person's rows side by side, so that a copied history shows where no single row would."""

from dataclasses import replace

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import Column, Table, person_of
from sdgrank.metrics.linked.sequences import rows_in_order
from sdgrank.metrics.privacy.leaks.population import axis, population
from sdgrank.tables.microdata.roles import Kind, Roles

_MOST_CELLS = 48
_FEWEST_VISITS, _MOST_VISITS = 3, 8


@cached
def whole_histories(comparison: Comparison) -> Comparison | None:
    """The same comparison with a row for each person, if people have several."""
    real_data = comparison.real_data
    if not _changing(real_data) or comparison.synthetic.person is None:
        return None
    return Comparison(_real_histories(real_data), _side_by_side(comparison.synthetic, real_data))


@cached
def _real_histories(real_data: RealData) -> RealData:
    holdout = None if real_data.held_out is None else _side_by_side(real_data.held_out, real_data)
    return RealData(_side_by_side(real_data.real, real_data), holdout, Roles(), real_data.seed)


@cached
def _changing(real_data: RealData) -> list[str]:
    """The columns in which one person's rows differ, first those in which they differ most."""
    real, everyone = real_data.real, population(real_data)
    if real.person is None:
        return []
    cells = {name: int(axis(everyone, name).people.sum()) for name in real.names}
    return sorted((it for it in cells if cells[it] > everyone.people), key=lambda it: -cells[it])


def _side_by_side(table: Table, real_data: RealData) -> Table:
    """A person's first rows and last row, their number, and the time from each to the next.

    Rows that have no order, such as diagnoses, are sorted by a column's values.
    """
    changing, person, order = _changing(real_data), person_of(table), real_data.roles.order
    rows = rows_in_order(table, order or changing[0], person)
    counts = np.bincount(person)
    usual = int(np.quantile(np.bincount(person_of(real_data.real)), 0.75))
    visits = int(np.clip(min(_MOST_CELLS // len(changing), usual), _FEWEST_VISITS, _MOST_VISITS))
    first = np.cumsum(counts) - counts
    columns, values, unseen = [Column("rows", Kind.NUMERIC)], [counts.astype(float)], {}
    for visit in range(visits):
        place = first + (np.minimum(visit, counts - 1) if visit < visits - 1 else counts - 1)
        is_there, chosen = counts > visit, rows[place]
        for index, column in enumerate(table.columns):
            if visit and column.name not in changing:
                continue
            cells = table.values[index][chosen]
            # Each visit's time would repeat the first one's, and the wait survives a shift.
            if visit and column.name == order and column.is_numeric:
                cells = cells - table.values[index][rows[np.maximum(place - 1, first)]]
            columns.append(replace(column, name=f"{visit} {column.name}"))
            values.append(np.where(is_there, cells, np.nan if column.is_numeric else 0))
            unseen[columns[-1].name] = table.unseen.get(column.name, ())
    return Table(tuple(columns), tuple(values), unseen=unseen)
