"""Appending to and auditing a file ledger as it grows to 10,000 statements."""

import contextlib
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import SDGRANK, Figure, run_process, seconds, times
from sdgrank.core.canonical import Json, canonical_json
from sdgrank.ledger.audit.compare import LocalFiles
from sdgrank.ledger.audit.ledger import audit_ledger
from sdgrank.ledger.audit.pins import gather
from sdgrank.ledger.client import pin
from sdgrank.ledger.client.locate import open_pinned
from sdgrank.ledger.client.writer import Writer, advance_pin
from sdgrank.ledger.contract.signing import Key, verify
from sdgrank.ranking import canonical as canonical_table
from sdgrank.ranking.rank import rank
from sdgrank.spec.canonical import from_canonical
from tests.ledger.chain import FOUNDER, Chain, paper_spec, paper_table

SHORT, LONG = 1000, 10_000
_MIX = "a tenth specs, three tenths each evaluations, releases and verdicts"


def grow(chain: Chain, length: int) -> None:
    """In memory, in rounds of ten statements, each of which gives an audit warnings to word."""
    while len(chain.raws) < length:
        chain.spec(paper_spec(name=f"Revision {len(chain.raws)}"))
        for _ in range(3):
            chain.evaluations(paper_table("bn", PCD=str(len(chain.raws))))
            chain.release(reason="Agreed")
            chain.audit()


def append(kind: str, body: Json, key: Key) -> None:
    """As a command does it: read the pin, open the file, check, sign, write, advance the pin."""
    seen = pin.folder_pin()
    with open_pinned(None, seen) as store:
        statement = Writer(store, key, seen).record(kind, body).statement
    advance_pin(store.where, statement)


def cpu_time(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def audit() -> None:
    pins = gather()
    with open_pinned(None, pins.guide) as store:
        assert audit_ledger([store], pins, LocalFiles(None, []), strict=False).consistent


def floor() -> float:
    """The time inside `verify` and `rank` alone, with their inputs made ready beforehand."""
    total = 0.0
    with open_pinned(None, None) as store:
        for document in map(json.loads, store.statements()):
            signature, body = document.pop("signature"), document["body"]
            total += cpu_time(
                partial(verify, document["author"], canonical_json(document), signature)
            )
            if document["kind"] == "spec":
                spec = from_canonical(body["spec"])
            elif document["kind"] == "evaluations":
                table = canonical_table.from_canonical(body["table"], spec)
                total += cpu_time(partial(rank, spec, table))
    return total


def append_times(folders: list[Path]) -> list[float]:
    """The median wall time of an append in each folder. They take turns, to share any noise."""
    samples: dict[Path, list[float]] = {folder: [] for folder in folders}
    for secret in range(100, 200):
        body = {"role": "scientist", "key": Key(secret).public, "name": ""}
        for folder in folders:
            with contextlib.chdir(folder):
                start = time.perf_counter()
                append("grant", body, FOUNDER)
                samples[folder].append(time.perf_counter() - start)
    return [statistics.median(each) for each in samples.values()]


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        new, short, long = (Path(name, it) for it in ("new", "short", "long"))
        chain = Chain.staffed()
        for length, folder in ((10, new), (SHORT, short), (LONG, long)):
            grow(chain, length)
            folder.mkdir()
            chain.save(folder)
        with contextlib.chdir(long):
            whole, least = cpu_time(audit), floor()
        with contextlib.chdir(short):
            part = statistics.median(cpu_time(audit) for _ in range(3))
        yield at_most(
            f"Audit of {LONG:,} statements ({_MIX}), against its signatures and rankings alone",
            f"{seconds(whole)} of CPU; those alone: {seconds(least)}",
            whole / least,
            3,
        )
        yield at_most(
            f"Audit, time per statement at {LONG:,} against {SHORT:,}",
            f"{seconds(whole / LONG)}; {seconds(part / SHORT)}",
            whole / LONG / (part / SHORT),
            1.25,
        )
        small, large = (run_process([SDGRANK, "audit", "--ledger"], it) for it in (short, long))
        yield at_most(
            f"`audit --ledger`, peak memory at {LONG:,} statements against {SHORT:,}",
            f"{large.megabytes:.1f} MB; {small.megabytes:.1f} MB",
            large.megabytes / small.megabytes,
            1.1,
        )
        early, late = append_times([new, long])
        yield at_most(
            f"One append with its pin, synced to disk, at {LONG:,} statements against 10",
            f"{seconds(late)}; {seconds(early)}",
            late / early,
            1.25,
        )


def at_most(work: str, measured: str, ratio: float, target: float) -> Figure:
    return Figure(work, measured, times(ratio), f"≤ {target:g}×", ratio <= target)
