"""The pins in git's history, which show a ledger that a revert, a merge or a move has cut short."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath, PurePosixPath

from sdgrank.core import git
from sdgrank.core.errors import UsageError
from sdgrank.core.project import EVALUATIONS, SPEC
from sdgrank.ledger.client import pin
from sdgrank.ledger.client.pin import Pin
from sdgrank.ledger.contract.refusal import BrokenLedgerError

_HERE = Path()
# Git tells a move by a file's contents, so it may see only one of these go along.
_PROJECT = (pin.FILE.name, SPEC.name, EVALUATIONS.name)


@dataclass
class Committed:
    """Pins from git, newest first."""

    own: list[Pin] = field(default_factory=list)
    """This project's, also from before it moved. Its ledger must extend them."""
    orphans: list[Pin] = field(default_factory=list)
    """Of ledgers that were deleted or left behind, and that may have been this project's."""
    unread: list[str] = field(default_factory=list)
    """Why some may be lacking."""


def at_this_path() -> list[Pin]:
    """The versions of the folder's own pin. Quick in a repository of any size."""
    with suppress(UsageError):
        versions = git.history(pin.FILE, pin.MAX_BYTES)
        return [it for commit, data in versions if (it := _parsed(data, pin.FILE, commit, []))]
    return []


def committed_pins(ledger: str | None) -> Committed:
    """`ledger` is the id in the folder's pin, if it has one."""
    try:
        found = _sorted_out(ledger)
        return replace(found, unread=[*found.unread, *[git.SHALLOW] * git.is_shallow(_HERE)])
    except UsageError as error:
        is_in_git = any((it / ".git").exists() for it in (Path.cwd(), *Path.cwd().parents))
        return Committed(unread=[str(error)] * is_in_git)


def _sorted_out(ledger: str | None) -> Committed:
    here, changes = git.from_top(_HERE), git.changes(_HERE, _PROJECT)
    # The oldest change wins, so that each version is named by the commit that brought it in.
    versions = {(it.path, it.blob): it.commit for it in changes if it.path.name == pin.FILE.name}
    tracked = git.tracked(_HERE, pin.FILE.name)
    blobs = git.read_blobs(_HERE, {*tracked.values(), *(it for _, it in versions)}, pin.MAX_BYTES)
    found, elsewhere = Committed(), []
    for (path, blob), commit in versions.items():
        if path.parent == here:
            found.own += filter(None, [_parsed(blobs.get(blob), pin.FILE, commit, found.unread)])
        elif it := _parsed(blobs.get(blob), path, commit, []):
            elsewhere.append((path, it))
    kept = (_parsed(blobs.get(blob), path, "", []) for path, blob in tracked.items())
    alive = {it.ledger for it in kept if it} | {ledger}
    carried_from = {path for path, it in elsewhere if it.ledger == ledger}
    homes = set(_former_homes(here, changes))
    for path, it in elsewhere:
        was_home = path.parent in homes
        if it.ledger == ledger:
            # A copy of the project that is still there may have gone on, and is audited by itself.
            if was_home or path not in tracked:
                found.own.append(it)
        elif it.ledger not in alive:
            (found.own if was_home else found.orphans).append(it)
        elif was_home and path not in carried_from:
            found.orphans.append(it)
    return found


def _former_homes(
    here: PurePosixPath, changes: Iterable[git.FileChange]
) -> Iterator[PurePosixPath]:
    homes = {here}
    for it in changes:
        if it.source and it.path.parent in homes:
            homes.add(it.source.parent)
            yield it.source.parent


def _parsed(data: bytes | None, path: PurePath, commit: str, unread: list[str]) -> Pin | None:
    source = f"{path} at commit {commit[:10]}"
    # Both sides of a conflict that was committed are in the history by themselves.
    if data is None or pin.CONFLICT in data:
        return None
    try:
        return replace(pin.parse_pin(data, source), commit=commit[:10])
    except BrokenLedgerError as fault:
        unread.append(fault.message)
        return None
