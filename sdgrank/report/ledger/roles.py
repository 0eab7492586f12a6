"""Who holds each role in a ledger, and who granted it."""

from collections.abc import Iterator, Sequence

from sdgrank.core.canonical import Json
from sdgrank.ledger.contract.schema import ROLES
from sdgrank.ledger.contract.state import RoleHolder
from sdgrank.report.toolkit import blocks

_HEADERS = ("Role", "Held by", "Granted by", "Statement")


def records(members: Sequence[RoleHolder]) -> list[Json]:
    return [
        {
            "role": role,
            "key": member.key,
            "name": member.name,
            "granted_by": member.roles[role]["by"],
            "statement": member.roles[role]["statement"],
        }
        for role in ROLES
        for member in members
        if role in member.roles
    ]


def section(members: Sequence[RoleHolder]) -> blocks.Section:
    return blocks.Section(
        "Roles", blocks=[blocks.TableBlock(_HEADERS, list(_rows(members)), "lllr")]
    )


def _rows(members: Sequence[RoleHolder]) -> Iterator[tuple[str, ...]]:
    names = {member.key: str(member) for member in members}
    for it in records(members):
        granter = "founder" if it["statement"] == 1 else names[it["granted_by"]]
        yield it["role"], names[it["key"]], granter, str(it["statement"])
