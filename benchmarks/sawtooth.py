"""The latency experiment of Veeraragavan et al. on a Sawtooth network, and its sustained rate.

It needs a running network, named as for the tests in docs/sawtooth.md.
"""

import contextlib
import os
import random
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

from scipy.stats import t as student
from typer.testing import CliRunner

from benchmarks.harness import ROOT, Figure, seconds, times
from sdgrank.cli.main import main
from sdgrank.ledger.client import pin
from sdgrank.ledger.client.keys import load_key, new_key
from sdgrank.ledger.client.locate import open_pinned
from sdgrank.ledger.client.writer import Writer, advance_pin, genesis
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.stores.location import open_store
from sdgrank.ledger.stores.sawtooth import store as sawtooth_store
from sdgrank.ledger.stores.sawtooth.commit import commit
from sdgrank.spec.canonical import to_canonical
from sdgrank.spec.load import load_spec
from sdgrank.spec.model import Spec
from sdgrank.spec.write import spec_yaml
from tests.ledger.stores.sawtooth import containers

PAPER = ROOT / "specs" / "paper"
SAMPLES = 10
PAUSE_SECONDS = 0.2
RATE_SECONDS = 20
PUSHED = 1000
# The paper's spec is four files: a row for each indicator, and three of weights for each purpose.
FILES, ROWS_A_PURPOSE = 4, 3
# Each is named with the paper's operations that it replaces.
WRITES = {
    "Write the spec (Register QI, CW, WM_plus, WM_minus)": "record spec",
    "Write the evaluations and rank (Register E, Rank Compute)": "record evaluations",
    "Audit and write the verdict (Audit Verification)": "audit --ledger --key auditor",
}
READS = {
    "Read the spec (Read QI, CW, WM_plus, WM_minus)": "ledger show spec",
    "Read the evaluations (Read E matrix)": "ledger show evaluations",
    "Read all rankings (Read ranks)": "ledger show rankings",
    "Read one ranking (Read rank)": "ledger show rankings --purpose D",
}


def six_purposes() -> Spec:
    spec = load_spec(PAPER / "sensitivity.yaml")
    return replace(spec, purposes=dict(list(spec.purposes.items())[:6]))


def sdgrank(*arguments: str) -> None:
    """A whole command, without the start of Python."""
    result = CliRunner().invoke(main, arguments)
    if result.exit_code:
        raise RuntimeError(f"{arguments[:2]} failed:\n{result.output}")


def timed(work: Callable[[], object], pause: float = 0.0) -> float:
    """A validator publishes on a timer; the random pause keeps samples from beating with it."""
    time.sleep(random.uniform(0, pause))
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextlib.contextmanager
def project(where: str) -> Iterator[None]:
    """A new working folder with a new ledger."""
    named = mock.patch.dict(os.environ, SDGRANK_LEDGER=where)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), named:
        Path("spec.yaml").write_text(spec_yaml(six_purposes()))
        shutil.copy(PAPER / "evaluations.csv", folder)
        sdgrank("ledger", "init")
        sdgrank("ledger", "grant", "auditor", "auditor")
        yield


def latencies(where: str, pause: float) -> dict[str, list[float]]:
    """Each sample has a ledger of its own, since reads replay all that was written before."""
    samples = defaultdict(list)
    for _ in range(1 + SAMPLES):
        with project(where):
            for work, command in (WRITES | READS).items():
                run = partial(sdgrank, *command.split())
                samples[work].append(timed(run, pause if work in WRITES else 0))
    # The first round paid for the imports.
    return {work: taken[1:] for work, taken in samples.items()}


def interval(samples: list[float]) -> str:
    margin = student.ppf(0.975, len(samples) - 1) * statistics.stdev(samples) / len(samples) ** 0.5
    return f"{statistics.mean(samples) * 1000:,.0f} ± {margin * 1000:,.1f} ms"


def record(kind: str, body: object) -> None:
    """All that the client does for one statement: connect, check the pin, sign, send, wait."""
    seen = pin.folder_pin()
    with open_pinned(os.environ["SDGRANK_LEDGER"], seen) as store:
        statement = Writer(store, load_key("founder"), seen).record(kind, body).statement
    advance_pin(store.where, statement)


def against_the_papers_client(url: str) -> Iterator[Figure]:
    """The paper times a transaction for each row, and describes one for each file."""
    spec, commits = six_purposes(), []
    rows = len({metric.indicator for metric in spec.metrics.values()})
    rows += ROWS_A_PURPOSE * len(spec.purposes)

    def timed_commit(*arguments: object) -> object:
        start = time.perf_counter()
        status = commit(*arguments)
        commits.append(time.perf_counter() - start)
        return status

    # The stand-in for that client pays for its commits alone, of the smallest statement there is.
    # The two take turns, so that both meet the same network.
    wholes, smallest = [], []
    with project(url), mock.patch.object(sawtooth_store, "commit", timed_commit):
        for revision in range(3 * SAMPLES):
            body = {"spec": to_canonical(replace(spec, name=f"Draft {revision}")), "reason": ""}
            wholes.append(timed(partial(record, "spec", body), PAUSE_SECONDS))
            timed(partial(record, "grant", grant(1 + revision)), PAUSE_SECONDS)
            smallest.append(commits[-1])
    whole = statistics.mean(wholes)
    for unit, count in (("row", rows), ("file", FILES)):
        theirs = count * statistics.mean(smallest)
        yield Figure(
            f"A spec of six purposes, against a commit for each {unit}",
            f"{seconds(whole)}; a stand-in that makes {count} commits: {seconds(theirs)}",
            times(theirs / whole),
        )


def grant(secret: int) -> dict[str, str]:
    return {"role": "scientist", "key": Key(secret).public, "name": ""}


def keep_writing(url: str) -> float:
    """Statements a second, each sent when the one before is committed, on a new ledger."""
    key = load_key("founder")
    first, written = genesis(key), 0
    with open_store(url, first.ledger) as store:
        store.append(first.raw, key)
        start = time.perf_counter()
        while time.perf_counter() < start + RATE_SECONDS:
            written += 1
            Writer(store, key, None).record("grant", grant(written))
        return written / (time.perf_counter() - start)


def rates(urls: list[str]) -> Iterator[Figure]:
    def figure(work: str, measured: str, rate: float) -> Figure:
        return Figure(f"Sustained: {work}", measured, f"{rate:.1f} a second")

    yield figure("one writer", f"{RATE_SECONDS} s", keep_writing(urls[0]))
    with ThreadPoolExecutor(len(urls)) as pool:
        total = sum(pool.map(keep_writing, urls))
    yield figure(f"{len(urls)} writers, each with a node and a ledger", f"{RATE_SECONDS} s", total)
    with project("ledger.db"):
        for secret in range(1, PUSHED + 1):
            record("grant", grant(secret))
        took = timed(partial(sdgrank, "ledger", "push", urls[0]))
    yield figure(f"`ledger push` of {PUSHED:,} statements", seconds(took), PUSHED / took)


def measure() -> Iterator[Figure]:
    if not containers.URLS:
        print("SDGRANK_TEST_SAWTOOTH names no network, so its figures are left as they are.")
        return
    with (
        tempfile.TemporaryDirectory() as keys,
        mock.patch.dict(os.environ, SDGRANK_KEYS=keys, SDGRANK_KEY="founder"),
        containers.admitted([new_key(name).public for name in ("founder", "auditor")]),
    ):
        on_file = latencies("ledger.db", pause=0)
        for work, samples in latencies(containers.URLS[0], PAUSE_SECONDS).items():
            ratio = statistics.mean(samples) / statistics.mean(on_file[work])
            yield Figure(
                work, f"{interval(samples)}; file: {interval(on_file[work])}", times(ratio)
            )
        yield from against_the_papers_client(containers.URLS[0])
        yield from rates(containers.URLS)
