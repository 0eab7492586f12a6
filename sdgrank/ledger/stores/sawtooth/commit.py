"""Sees one batch through to its outcome, past full queues, lost replies and restarts."""

import os
import random
import time
from collections.abc import Callable

from sdgrank.core.errors import InputError, UnfinishedError, UsageError
from sdgrank.ledger.stores.sawtooth import rest, settings
from sdgrank.ledger.stores.sawtooth.wire import Batch

WAIT_VARIABLE = "SDGRANK_SAWTOOTH_WAIT"
# Long enough for PBFT to replace a failed leader, which takes some 35 s.
WAIT_SECONDS = 90
OUTAGE_SECONDS = 20.0
# Long enough for a node that has just started to find its peers.
QUORUM_SECONDS = 10
POLL_SECONDS = 2
NUDGE_SECONDS = 15
PROGRESS_SECONDS = 5.0
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 3.0

_PENDING = "The batch is pending. Are the other nodes running, each with `sdgrank processor`?"
_FORGOTTEN = "The validator has no record of the batch."


def commit(
    node: rest.Node,
    batch: Batch,
    progress: Callable[[str], None],
    is_overtaken: Callable[[], bool] = lambda: False,
    nudge: Callable[[], Batch] | None = None,
) -> rest.BatchStatus:
    """The batch's last status: COMMITTED, INVALID, or any once it no longer matters.

    While the outcome is unknown the same bytes are sent again, and Sawtooth applies them once.
    A PBFT node that has missed a block learns of it only from the next. So while the batch is
    pending, a harmless new one from `nudge` follows it now and then.
    """
    patience = _patience()
    members = len(settings.validators(node))
    _await_quorum(node, members, min(patience, QUORUM_SECONDS), progress)
    started = answered = nudged = time.monotonic()
    next_report, pause = 1.0, FIRST_PAUSE
    is_queued = may_have_arrived = False
    while True:
        try:
            if not is_queued:
                node.submit(batch.body)
                may_have_arrived = True
            status = node.status(batch.id, wait=POLL_SECONDS)
            if status.name in ("COMMITTED", "INVALID") or is_overtaken():
                return status
            is_queued = status.name == "PENDING"
            obstacle = _why_pending(node, members) if is_queued else _FORGOTTEN
            is_due = obstacle == _PENDING and time.monotonic() >= nudged + NUDGE_SECONDS
            if members and nudge and is_due:
                nudged = time.monotonic()
                node.submit(nudge().body)
        except (rest.UnreachableError, rest.SilentError, rest.BusyError) as error:
            if isinstance(error, rest.UnreachableError) and not may_have_arrived:
                raise
            if error.code == rest.QUEUE_FULL:
                answered = time.monotonic()
            else:
                may_have_arrived = True
            is_queued, obstacle = False, str(error)
        except rest.NodeError as error:
            raise _final(error, node, may_have_arrived) from None
        else:
            answered = time.monotonic()

        waited = time.monotonic() - started
        if waited >= patience or time.monotonic() - answered >= OUTAGE_SECONDS:
            outcome = _outcome(may_have_arrived)
            raise UnfinishedError(f"Gave up after {waited:.0f} s. {obstacle} {outcome}")
        if waited >= next_report:
            why = "" if obstacle == _PENDING else f" {obstacle}"
            progress(f"Waiting for the network to commit ({waited:.0f} s of {patience}).{why}")
            next_report = waited + PROGRESS_SECONDS
        # The random share keeps writers that met one full queue from all returning at once.
        time.sleep(FIRST_PAUSE if is_queued else pause * random.uniform(0.5, 1))
        pause = FIRST_PAUSE if is_queued else min(2 * pause, LONGEST_PAUSE)


def _await_quorum(
    node: rest.Node, members: int, seconds: int, progress: Callable[[str], None]
) -> None:
    """A batch sent without a quorum would stay in doubt, and might be committed hours later."""
    deadline, is_reported = time.monotonic() + seconds, False
    while lack := _lack(node, members, settings.least_quorum(members), "a write needs"):
        if time.monotonic() >= deadline:
            raise UnfinishedError(f"{lack} {_outcome(may_have_arrived=False)}")
        if not is_reported:
            progress(f"{lack} Waiting up to {seconds} s.")
            is_reported = True
        time.sleep(10 * FIRST_PAUSE)


def _why_pending(node: rest.Node, members: int) -> str:
    needed = settings.released_quorum(members)
    return _lack(node, members, needed, "the released PBFT engine needs") or _PENDING


def _lack(node: rest.Node, members: int, needed: int, who_needs: str) -> str | None:
    if not members or (reached := 1 + len(node.peers())) >= needed:
        return None
    return f"{node.url} is in touch with {reached} of the {members} nodes; {who_needs} {needed}."


def _patience() -> int:
    seconds = os.environ.get(WAIT_VARIABLE) or str(WAIT_SECONDS)
    if not seconds.isdecimal():
        raise UsageError(f"{WAIT_VARIABLE} should be a whole number of seconds.")
    return int(seconds)


def _final(error: rest.NodeError, node: rest.Node, may_have_arrived: bool) -> Exception:
    if error.code == rest.BATCH_REJECTED and not may_have_arrived:
        return InputError(
            f"{node.url} does not take batches from this key. "
            "A node's operator can allow it with `sdgrank network admit KEY.pub`."
        )
    return UnfinishedError(f"{error} {_outcome(may_have_arrived)}")


def _outcome(may_have_arrived: bool) -> str:
    if may_have_arrived:
        return "The write may still be committed; running the command again is safe."
    return "Nothing was written."
