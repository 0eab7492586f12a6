"""A writer in a process of its own, for tests that kill it or starve it."""

import multiprocessing
import os

from sdgrank.core.canonical import canonical_json
from sdgrank.core.errors import SdgrankError
from sdgrank.ledger.client import pin
from sdgrank.ledger.client.locate import open_pinned
from sdgrank.ledger.client.writer import Writer, advance_pin
from tests.ledger.chain import MANAGER

# Each writer is forked from a process that has the imports already, and none of pytest's threads.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([__name__])


def start(folder, count, prepare=None):
    """The process, and the pipe on which it reports each acknowledged statement, or its failure."""
    receiver, sender = PROCESSES.Pipe(duplex=False)
    process = PROCESSES.Process(target=_write, args=(folder, count, prepare, sender))
    process.start()
    sender.close()
    return process, receiver


def finish(process, receiver):
    reports = []
    with receiver:
        try:
            while True:
                reports.append(receiver.recv())
        except (EOFError, OSError):
            process.join()
    return reports


def _write(folder, count, prepare, sender):
    os.chdir(folder)
    if prepare:
        prepare()
    body = {"evaluations": 6, "purpose": "A", "generator": "mice_lr", "reason": "x" * 3000}
    try:
        for _ in range(count):
            seen = pin.folder_pin()
            with open_pinned(None, seen) as store:
                release = {**body, "sha256": os.urandom(32).hex()}
                statement = Writer(store, MANAGER, seen).record("release", release).statement
            sender.send((statement.position, statement.hash))
            advance_pin(store.where, statement)
    except SdgrankError as error:
        sender.send(error)


def limit_file_size(size):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def give_up_root():
    """Permissions do not bind root."""
    if os.getuid() == 0:
        canonical_json({"a": 1})  # It loads a codec, from a folder that may be root's alone.
        os.setuid(65534)
