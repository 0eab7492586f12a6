"""The contract's rules for who may say what."""

from sdgrank.ledger.contract.refusal import UNCHANGED, RefusalError
from sdgrank.ledger.contract.state import Head, RoleHolder, State
from sdgrank.ledger.contract.statement import Statement

_FOUNDER = ("admin", "manager", "scientist")


def require(member: RoleHolder, role: str) -> None:
    if role in member.roles:
        return
    if role in member.ever_held:
        reason = f"The role {role} of {member} was revoked."
    elif _mixes_duties(member, role):
        reason = f"It takes the role {role}, which {member} cannot hold. Sign with another key."
    else:
        reason = f"It takes the role {role}, which {member} does not hold. An admin can grant it."
    raise RefusalError("role", reason)


def found(state: State, head: Head, statement: Statement) -> None:
    founder = RoleHolder(statement.author, statement.body["name"])
    for role in _FOUNDER:
        _give(founder, role, head, statement)
    state.set_member(founder)


def grant(state: State, head: Head, statement: Statement) -> None:
    role, member = statement.body["role"], state.member(statement.body["key"])
    if role in member.roles:
        since = member.roles[role]["statement"]
        raise RefusalError(UNCHANGED, f"Statement {since} already made {member} {role}.")
    if member.compromised_since:
        reason = f"An admin declared {member} compromised. Grant the role to a new key."
        raise RefusalError("compromised", reason)
    if _mixes_duties(member, role):
        raise RefusalError(
            "independence",
            f"An auditor's key never holds another role, and {member} is or was "
            f"{member.ever_held[0]}. Grant the role to another key.",
        )
    member.name = statement.body["name"] or member.name
    _give(member, role, head, statement)
    state.set_member(member)


def revoke(state: State, head: Head, statement: Statement) -> None:
    role, member = statement.body["role"], state.member(statement.body["key"])
    since = statement.body["compromised_since"]
    if role not in member.ever_held:
        raise RefusalError("not-held", f"The role {role} was never granted to {member}.")
    if since and since > statement.position:
        reason = f"There is no statement {since} for the key to be compromised since."
        raise RefusalError("stale", reason)
    # A theft may come to light after the role has gone, or turn out to be older than was thought.
    is_news = since and since < (member.compromised_since or since + 1)
    if role not in member.roles and not is_news:
        raise RefusalError(UNCHANGED, f"The role {role} of {member} is already revoked.")
    is_last_admin = "admin" in member.roles and head.admins == 1
    if role == "admin" and is_last_admin:
        reason = f"The last admin stays. Make another key admin before you revoke {member}."
        raise RefusalError("last-admin", reason)
    if is_news:
        member.compromised_since = since
    for lost in list(member.roles):
        if lost == role or (since and not (lost == "admin" and is_last_admin)):
            del member.roles[lost]
            head.admins -= lost == "admin"
    state.set_member(member)


def _give(member: RoleHolder, role: str, head: Head, statement: Statement) -> None:
    member.roles[role] = {"statement": statement.position, "by": statement.author}
    member.ever_held = sorted({*member.ever_held, role})
    head.admins += role == "admin"


def _mixes_duties(member: RoleHolder, role: str) -> bool:
    return any((held == "auditor") != (role == "auditor") for held in member.ever_held)
