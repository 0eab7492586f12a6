"""What the contract remembers: a few keys, each with canonical JSON of bounded size.

A store keeps these bytes as they are. No key is ever deleted and no value is empty.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from sdgrank.core.canonical import Json, canonical_json
from sdgrank.ledger.contract.signing import short

HEAD = "head"
SPEC = "spec"
RANKINGS = "rankings"
RELEASES = "releases"
MEMBER = "member/"
WITHDRAWN = "withdrawn/"
ABANDONED = "abandoned/"

Read = Callable[[str], bytes | None]


@dataclass
class Head:
    """Positions: `spec` of the spec in force, `changed` of the last statement that is no audit."""

    ledger: str
    length: int
    hash: str
    admins: int = 0
    spec: int | None = None
    changed: int = 1
    moved: str | None = None


@dataclass
class RoleHolder:
    """`roles` maps each role held to its grant: {"statement": position, "by": key}."""

    key: str
    name: str = ""
    roles: dict[str, Json] = field(default_factory=dict)
    ever_held: list[str] = field(default_factory=list)
    compromised_since: int | None = None
    last_audit: Json = None

    def __str__(self) -> str:
        # Anyone can be given any name, so the key always stands beside it.
        return f"{self.name} ({short(self.key)})" if self.name else f"key {short(self.key)}"


class State:
    """Reads through to a store, and collects writes in `changes`."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self.changes: dict[str, bytes] = {}

    def raw(self, key: str) -> bytes | None:
        return self.changes.get(key) or self._read(key)

    def get(self, key: str) -> Json:
        return json.loads(self.raw(key) or b"{}")

    def set(self, key: str, value: Json) -> None:
        self.changes[key] = canonical_json(value)

    def head(self) -> Head | None:
        stored = self.get(HEAD)
        return Head(**stored) if stored else None

    def member(self, key: str) -> RoleHolder:
        return RoleHolder(**self.get(MEMBER + key) or {"key": key})

    def set_member(self, member: RoleHolder) -> None:
        self.set(MEMBER + member.key, vars(member))
