"""The fields of a statement and of each kind of body. Every field is always present."""

import re
from collections.abc import Callable, Mapping

from sdgrank.core.canonical import Json
from sdgrank.core.phrases import listed, quoted
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.signing import is_public_key

ROLES = ("admin", "manager", "scientist", "auditor")
MAX_NAME = 200
MAX_TEXT = 4000
MAX_LIST = 1000

Test = Callable[[Json], object]
Field = tuple[str, Test]
Shape = Mapping[str, Field]


def _matching(description: str, pattern: str) -> Field:
    compiled = re.compile(pattern, re.DOTALL)
    return description, lambda it: isinstance(it, str) and compiled.fullmatch(it)


def _text(longest: int) -> Field:
    return _matching(f"text of at most {longest:,} characters", f".{{0,{longest}}}")


def _or_null(field: Field) -> Field:
    return f"{field[0]}, or null", lambda it: it is None or field[1](it)


def _list_of(description: str, test: Test) -> Field:
    return (
        f"a list of at most {MAX_LIST:,} {description}",
        lambda it: isinstance(it, list) and len(it) <= MAX_LIST and all(map(test, it)),
    )


def _is_finding(it: Json) -> bool:
    return isinstance(it, dict) and fault(it, _FINDING) is None


def _is_pin(it: Json) -> bool:
    return isinstance(it, dict) and fault(it, _PIN) is None


HASH = _matching("a hash", "sha256:[0-9a-f]{64}")
POSITION: Field = ("a position from 1 up", lambda it: type(it) is int and it > 0)
TEXT = _text(MAX_TEXT)
_NAME = _text(MAX_NAME)
_NAMES = _list_of("names", _NAME[1])
_OBJECT: Field = ("an object", lambda it: isinstance(it, dict))
_KEY: Field = ("a compressed public key in lowercase hex", is_public_key)
_ROLE = _matching(listed(ROLES, "or"), "|".join(ROLES))
_FINDING = {"severity": _matching("a severity", "error|warning"), "code": _NAME, "message": TEXT}
_PIN = {"ledger": HASH, "length": POSITION, "head": HASH}

VERDICT: Shape = {
    "consistent": ("true or false", lambda it: isinstance(it, bool)),
    "purposes": _NAMES,
    "findings": _list_of("findings", _is_finding),
    "accepted": _NAMES,
}
BODIES: Mapping[str, Shape] = {
    "genesis": {"name": _NAME, "nonce": _matching("32 hex digits", "[0-9a-f]{32}")},
    "grant": {"role": _ROLE, "key": _KEY, "name": _NAME},
    "revoke": {"role": _ROLE, "key": _KEY, "compromised_since": _or_null(POSITION), "reason": TEXT},
    "spec": {"spec": _OBJECT, "reason": TEXT},
    "evaluations": {
        "spec": POSITION,
        "table": _OBJECT,
        "purposes": _NAMES,
        "result": HASH,
        "reason": TEXT,
    },
    "release": {
        "evaluations": POSITION,
        "purpose": _NAME,
        "generator": _NAME,
        "sha256": _matching("64 hex digits", "[0-9a-f]{64}"),
        "reason": TEXT,
    },
    "audit": {"through": POSITION, **VERDICT},
    "moved": {"to": _matching("a URL without credentials", "https?://[^@?#]{1,1000}")},
}
BODIES_2: Mapping[str, Shape] = {
    "spec": BODIES["spec"],
    "evaluations": {**BODIES["evaluations"], "notes": _OBJECT},
    "withdraw": {"release": POSITION, "reason": TEXT},
    "abandon": {"pins": _list_of("pins", _is_pin), "reason": TEXT},
}
_KINDS = list({**BODIES, **BODIES_2})
SIGNED: Shape = {
    "format": _NAME,
    "body": _OBJECT,
    "author": _KEY,
    "tool": _NAME,
    "time": _matching("a time in UTC", "[0-9]{4}(-[0-9]{2}){2}T[0-9]{2}(:[0-9]{2}){2}Z"),
    "signature": _matching("128 lowercase hex digits", "[0-9a-f]{128}"),
}
ENVELOPE: Shape = {
    **SIGNED,
    "ledger": _or_null(HASH),
    "position": POSITION,
    "previous": _or_null(HASH),
    "kind": _matching(listed(_KINDS, "or", len(_KINDS)), "|".join(_KINDS)),
}


def fault(document: Mapping[str, Json], shape: Shape) -> str | None:
    """The first way in which a document departs from a shape."""
    for name, (description, test) in shape.items():
        if name not in document or not test(document[name]):
            return f"Its `{name}` must be {description}."
    if len(document) > len(shape):
        return f"It has the unknown field {quoted(min(document.keys() - shape.keys()))}."
    return None


def check(document: Mapping[str, Json], shape: Shape) -> None:
    if reason := fault(document, shape):
        raise RefusalError("malformed", reason)
