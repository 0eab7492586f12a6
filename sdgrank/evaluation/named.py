"""The columns that a user names, held against the real table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.roles import Kind, Roles

Setting = TypeVar("Setting")


def resolve(roles: Roles, data: Data) -> Roles:
    """Spell every name as the real table does, and refuse those that it lacks."""

    def one(name: str | None) -> str | None:
        return None if name is None else data.spelled(name)

    def each(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(data.spelled, names)))

    def keys(settings: Mapping[str, Setting]) -> dict[str, Setting]:
        return {data.spelled(name): setting for name, setting in settings.items()}

    for name, kind in roles.types.items():
        if kind not in list(Kind):
            hint = suggestion(kind, Kind)
            raise InputError(f"The type of {quoted(name)} cannot be {quoted(kind)}. {hint}")
    person, weight, types = one(roles.person), one(roles.weight), keys(roles.types)
    types |= {person: Kind.IDENTIFIER} if person else {}
    types |= {weight: Kind.NUMERIC} if weight else {}
    resolved = replace(
        roles,
        target=one(roles.target),
        quasi_identifiers=each(roles.quasi_identifiers),
        sensitive=each(roles.sensitive),
        protected=each(roles.protected),
        ignore=each(roles.ignore),
        types=types,
        person=person,
        order=one(roles.order),
        weight=weight,
        formats=keys(roles.formats),
        latest_year=keys(roles.latest_year),
    )
    for name in filter(None, (*resolved.measured, resolved.order, weight)):
        if name in resolved.ignore or not Kind(types.get(name, Kind.NUMERIC)).measured:
            raise InputError(f"The column {quoted(name)} is both named for a metric and left out.")
    return resolved
