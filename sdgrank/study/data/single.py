"""One real table as a study's data set."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.encoding.table import Integers
from sdgrank.metrics.metric import Need
from sdgrank.spec.model import Spec
from sdgrank.study.config.model import DatasetEntry, Protocol
from sdgrank.study.data.datasets import (
    ONLY,
    Dataset,
    Loaded,
    Units,
    held_out_count,
    lacking,
    strata_of,
)
from sdgrank.study.data.plain import KeyColumn, plain_table
from sdgrank.tables.microdata.column import Cells, as_numpy
from sdgrank.tables.microdata.data import read_data

_PEOPLE = "people"


def load_table(entry: DatasetEntry, protocol: Protocol, spec: Spec | None = None) -> Loaded:
    data = read_data(entry.place)
    whole = prepare(data, roles=entry.roles, spec=spec)
    real, roles = whole.real_data.real, whole.real_data.roles
    if entry.group == "none" and not entry.roles.person:
        roles = replace(roles, person=None)
    group = None if entry.group in (None, "none") else data.spelled(entry.group or "")
    passed_on = {data.spelled(name) for name in entry.pass_on}

    codes = {it: _codes(data.cells(it, roles.missing)) for it in (roles.person, group) if it}
    units = _joined(*codes.values()) if codes else np.arange(len(real))
    of_rows, keys = {ONLY: units}, {}
    if roles.person:
        people = codes[roles.person]
        _, first_rows = np.unique(people, return_index=True)
        # In order of appearance, since the order of the real keys may tell who they are.
        place = np.argsort(np.argsort(first_rows))
        first_rows.sort()
        labels = real.withheld[roles.person].take(first_rows) if roles.person in passed_on else None
        keys[roles.person] = KeyColumn(_PEOPLE, place[people], labels)
        of_rows[_PEOPLE] = units[first_rows]

    table = plain_table(data, real, whole.typing, roles, keys, passed_on)
    if not entry.roles.person:
        # A key that was only guessed keeps people whole, and is withheld like any identifier.
        table = replace(table, hidden=tuple(keys.keys() - passed_on))
    strata = strata_of(real, roles.target, units)
    held_out = held_out_count(len(strata), protocol, data.origin, "group" if codes else "row")
    dataset = Dataset(
        entry.name,
        whole.real,
        {ONLY: table},
        Units(of_rows, strata, held_out, group or roles.person),
        _PEOPLE if roles.person else None,
        spec and replace(spec, source=None),
        whole.typing,
        lacking(whole) | (set() if entry.roles.person else {Need.PERSON, Need.ORDER}),
    )
    return Loaded(dataset, whole)


def _codes(cells: Cells) -> Integers:
    """Numbered from 0. A row with a blank is alone."""
    codes = as_numpy(pc.rank(cells.distinct, tiebreaker="dense")).astype(np.int64)
    alone = codes.max() + 1 + np.arange(len(cells.positions))
    keys = np.where(cells.is_missing[cells.positions], alone, codes[cells.positions])
    return np.unique(keys, return_inverse=True)[1]


def _joined(people: Integers, groups: Integers | None = None) -> Integers:
    """Groups that share a person, as wards do after a transfer, become one."""
    if groups is None:
        return people
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = groups.max() + 1
    size = count + people.max() + 1
    shares = coo_array((np.ones(len(groups), bool), (groups, count + people)), (size, size))
    units: Integers = connected_components(shares, directed=False)[1][groups]
    return units
