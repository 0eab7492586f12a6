"""Each person's rows side by side, so that a copied history shows where no single row would."""

from dataclasses import replace

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import Column, Table, person_of, row_hashes
from sdgrank.metrics.privacy.leaks.population import holders
from sdgrank.metrics.privacy.leaks.text import dictionary, has_column, numbers_of
from sdgrank.tables.microdata.roles import Kind, Roles

_MOST_CELLS = 48
_FEWEST_VISITS, _MOST_VISITS = 3, 8


@cached
def whole_histories(comparison: Comparison) -> Comparison | None:
    """The same comparison with a row for each person, if the rows have an order."""
    real_data, order = comparison.real_data, comparison.roles.order
    if order is None or not _changing(real_data) or not has_column(comparison.synthetic, order):
        return None
    return Comparison(_real_histories(real_data), _side_by_side(comparison.synthetic, real_data))


@cached
def _real_histories(real_data: RealData) -> RealData:
    holdout = None if real_data.held_out is None else _side_by_side(real_data.held_out, real_data)
    return RealData(_side_by_side(real_data.real, real_data), holdout, Roles(), real_data.seed)


@cached
def _changing(real_data: RealData) -> frozenset[int]:
    """The columns in which one person's rows differ."""
    real = real_data.real
    if real.person is None:
        return frozenset()
    codes = (np.unique(values, return_inverse=True)[1] for values in real.values)
    return frozenset(
        index
        for index, it in enumerate(codes)
        if holders(it, real.person, int(it.max()) + 1).sum() > real.people
    )


def _side_by_side(table: Table, real_data: RealData) -> Table:
    """A person's first rows and last row, their number, and the time from each to the next."""
    order, changing, person = real_data.roles.order, _changing(real_data), person_of(table)
    assert order is not None
    times = numbers_of(table, order)
    if np.isnan(times).all() and order not in [table.names[it] for it in table.numeric]:
        texts, places = dictionary(table, order)
        times = np.argsort(np.argsort(texts.fill_null("").to_numpy(zero_copy_only=False)))[places]
    rows = np.lexsort([row_hashes(table, 0), times, person])
    counts = np.bincount(person)
    usual = int(np.quantile(np.bincount(person_of(real_data.real)), 0.75))
    visits = int(np.clip(min(_MOST_CELLS // len(changing), usual), _FEWEST_VISITS, _MOST_VISITS))
    first = np.cumsum(counts) - counts
    columns, values, unseen = [Column("rows", Kind.NUMERIC)], [counts.astype(float)], {}
    for visit in range(visits):
        place = first + (np.minimum(visit, counts - 1) if visit < visits - 1 else counts - 1)
        is_there, chosen = counts > visit, rows[place]
        for index, column in enumerate(table.columns):
            if visit and index not in changing:
                continue
            cells = table.values[index][chosen]
            # Each visit's time would repeat the first one's, and the wait survives a shift.
            if visit and column.name == order and column.is_numeric:
                cells = cells - table.values[index][rows[np.maximum(place - 1, first)]]
            columns.append(replace(column, name=f"{visit} {column.name}"))
            values.append(np.where(is_there, cells, np.nan if column.is_numeric else 0))
            unseen[columns[-1].name] = table.unseen.get(column.name, ())
    return Table(tuple(columns), tuple(values), unseen=unseen)
