"""Whom a table's rows stand for: their people and their survey weights."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import counted, quoted
from sdgrank.metrics.encoding.table import Table
from sdgrank.tables.microdata.roles import Kind, Roles


def with_unit_types(roles: Roles) -> Roles:
    """A person's key is an identifier and a weight is a number, whatever they look like."""
    types = dict(roles.types)
    types |= {roles.person: Kind.IDENTIFIER} if roles.person else {}
    types |= {roles.weight: Kind.NUMERIC} if roles.weight else {}
    for name in filter(None, (roles.order, roles.weight)):
        if name in roles.ignore or not Kind(types.get(name, Kind.NUMERIC)).measured:
            raise InputError(f"The column {quoted(name)} is both named for a metric and left out.")
    return replace(roles, types=types)


def with_units(table: Table, roles: Roles) -> Table:
    """A row with no key is a person of its own, and one with no valid weight counts for nobody."""
    if roles.person and roles.person in table.withheld:
        keys = pc.dictionary_encode(table.withheld[roles.person])
        person = keys.indices.fill_null(-1).to_numpy().copy()
        person[person < 0] = len(keys.dictionary) + np.arange(keys.null_count)
        table = replace(table, person=person)
    if roles.weight:
        weights = table.values[table.names.index(roles.weight)]
        weights = np.where(np.isfinite(weights) & (weights > 0), weights, 0.0)
        table = replace(table, weights=weights if weights.any() else None)
    return table


def check_units(table: Table, roles: Roles, origin: str) -> None:
    """Real rows must say whom they stand for."""
    if roles.person:
        keys = table.withheld.get(roles.person)
        if lacking := len(table) if keys is None else keys.null_count:
            raise InputError(
                f"{origin}: column {quoted(roles.person)} says whose row each is, but is empty in "
                f"{counted(lacking, 'row')}. Fill it in, or remove those rows."
            )
    if roles.weight:
        weights = table.values[table.names.index(roles.weight)]
        if wrong := int(np.count_nonzero(~(weights >= 0))) or len(table) * (not weights.any()):
            raise InputError(
                f"{origin}: column {quoted(roles.weight)} holds the survey weights, but has no "
                f"weight above 0 in {counted(wrong, 'row')}. Correct them, or remove those rows."
            )
