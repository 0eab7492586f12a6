"""Each table's roles: its own, and those that are said of the whole database."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.evaluation.units import with_unit_types
from sdgrank.spec.model import LinkedTable
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.linked import LinkedData
from sdgrank.tables.microdata.roles import Kind, Roles

_ONE = ("target", "order", "weight")
_SEVERAL = ("quasi_identifiers", "sensitive", "protected", "ignore")
_BY_COLUMN = ("types", "formats", "latest_year")


def places_of(name: str, data: LinkedData) -> list[tuple[str, str]]:
    """The tables that have a column, each with its spelling."""
    columns = {table: it.table.column_names for table, it in data.tables.items()}
    places = []
    for table, names in columns.items():
        wanted = [name, name.removeprefix(f"{table}.")]
        places += [(table, it) for it in match_names(wanted, names).values()][:1]
    if not places:
        hint = suggestion(name, {it: None for names in columns.values() for it in names})
        raise InputError(f"No table of {data.origin} has a column {quoted(name)}. {hint}")
    return places


def table_roles(table: LinkedTable, common: Roles, data: LinkedData) -> Roles:
    def here(names: Iterable[str]) -> dict[str, str]:
        return {it: own for it in names for at, own in places_of(it, data) if at == table.name}

    own = vars(replace(table.columns, order=table.order or table.columns.order))
    changes: dict[str, Any] = {"missing": (*own["missing"], *common.missing)}
    for key in _ONE:
        changes[key] = next(iter(here(filter(None, [getattr(common, key)])).values()), own[key])
    for key in _SEVERAL:
        changes[key] = (*own[key], *here(getattr(common, key)).values())
    for key in _BY_COLUMN:
        settings = getattr(common, key)
        changes[key] = {**own[key], **{it: settings[name] for name, it in here(settings).items()}}
    roles = Roles(**(own | changes)).spelled(data.tables[table.name].spelled)
    keys = dict.fromkeys(filter(None, (table.key, *table.links)), str(Kind.IDENTIFIER))
    # A link to a list of diagnoses is a diagnosis too, if the spec says so.
    keys |= {it: kind for it in table.links if (kind := roles.types.get(it)) == Kind.CATEGORICAL}
    # A visit's number may well be its key too.
    order = roles.order if table.links or roles.person else None
    roles = with_unit_types(replace(roles, order=None if order in keys else order))
    return replace(roles, order=order, types={**roles.types, **keys}).spelled(str)
