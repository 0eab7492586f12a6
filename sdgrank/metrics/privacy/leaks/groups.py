"""The groups of people among whom the most are exposed. No group is of fewer than ten."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.metrics.encoding.rounding import number_text, round_dates, round_edges
from sdgrank.metrics.encoding.table import Integers, Table, levels, person_of
from sdgrank.metrics.privacy.people import holders
from sdgrank.tables.microdata.column import has_fractions
from sdgrank.tables.microdata.roles import Kind

_MOST_GROUPS = 3
_BINS = 6
_TIMES_THE_REST = 2
_LEVEL = 0.01


def most_exposed(real: Table, people: Integers) -> list[dict[str, Any]]:
    """At most one group a column, where the share exposed is clearly twice that of the others."""
    person, is_exposed = person_of(real), np.zeros(real.people, bool)
    is_exposed[people] = True
    rows, total, found = np.flatnonzero(is_exposed[person]), int(is_exposed.sum()), []
    for column, names, codes in _groupings(real):
        sizes = holders(codes, person, len(names))
        exposed = holders(codes[rows], person[rows], len(names))
        others = (total - exposed + 1) / (real.people - sizes + 1)
        expected = sizes * others * _TIMES_THE_REST
        # Chernoff's bound on the logarithm of the chance of so many.
        surprise = exposed * np.log(exposed.clip(1) / expected.clip(1e-9)) - exposed + expected
        surprise[(exposed <= expected) | (sizes < FEWEST_PEOPLE) | (exposed < 2)] = 0
        best = int(np.argmax(surprise))
        if surprise[best] > np.log(len(real.columns) * len(names) / _LEVEL):
            group = {"column": column, "group": names[best], "people": int(sizes[best])}
            found.append((-surprise[best], column, group | {"exposed": int(exposed[best])}))
    return [group for *_, group in sorted(found)[:_MOST_GROUPS]]


def _groupings(real: Table) -> Iterator[tuple[str, list[str], Integers]]:
    for index, column in enumerate(real.columns):
        values = real.values[index]
        if not column.is_numeric:
            yield column.name, ["missing", *column.labels, "other"], levels(real, index)
        elif column.high > column.low:
            present = values[~np.isnan(values)]
            low, high = np.quantile(present, [0.01, 0.99])
            if high > low:
                if column.kind is Kind.DATE:
                    cuts, ends = round_dates(low, high, _BINS)
                else:
                    cuts = round_edges(low, high, _BINS, whole=not has_fractions(present))
                    ends = tuple(map(number_text, cuts))
                if ends:
                    inner = [f"{a} to under {b}" for a, b in pairwise(ends)]
                    names = ["missing", f"under {ends[0]}", *inner, f"{ends[-1]} or more"]
                    codes = np.searchsorted(cuts, values, "right") + 1
                    yield column.name, names, np.where(np.isnan(values), 0, codes)
