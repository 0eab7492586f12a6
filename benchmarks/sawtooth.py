"""The latency experiment of Veeraragavan et al., on a file ledger and on a Sawtooth network.

SDGRANK_TEST_SAWTOOTH gives the network's URL. Without it, the file ledger is measured alone.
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
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

import httpx
from scipy.stats import t as student
from typer.testing import CliRunner

from benchmarks.harness import ROOT, SDGRANK, Figure, run_process, seconds, speedup, times
from sdgrank.cli.main import main
from sdgrank.ledger.client import pin
from sdgrank.ledger.client.keys import load_key
from sdgrank.ledger.client.locate import open_pinned
from sdgrank.ledger.client.writer import Writer, advance_pin
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.stores.sawtooth import store as sawtooth_store
from sdgrank.ledger.stores.sawtooth.commit import commit
from sdgrank.spec.canonical import to_canonical
from sdgrank.spec.load import load_spec
from sdgrank.spec.model import Spec
from sdgrank.spec.write import spec_yaml

PAPER = ROOT / "specs" / "paper"
SAMPLES = 10
# The paper's rows: one for each indicator, and three of weights for each purpose.
ROWS_A_PURPOSE = 3
WRITES = {
    "Write the spec": "record spec",
    "Write the evaluations and rank them": "record evaluations",
    "Write a release": "record release spec.yaml --purpose D --generator bn --reason Trial",
    "Audit and write the verdict": "audit --ledger --key auditor",
}
READS = {
    "Read the spec": "ledger show spec",
    "Read the evaluations": "ledger show evaluations",
    "Read all rankings": "ledger show rankings",
    "Read one ranking": "ledger show rankings --purpose D",
    "Read the verdicts": "ledger show audits",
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
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        keys = {"SDGRANK_KEYS": f"{folder}/keys", "SDGRANK_KEY": "founder", "SDGRANK_LEDGER": where}
        with mock.patch.dict(os.environ, keys):
            Path("spec.yaml").write_text(spec_yaml(six_purposes()))
            shutil.copy(PAPER / "evaluations.csv", folder)
            sdgrank("ledger", "init")
            sdgrank("key", "new", "auditor")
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


def describe(url: str) -> str:
    """The node's release and consensus, as far as it tells them."""
    header = httpx.get(f"{url}/blocks?limit=1").raise_for_status().json()["data"][0]["header"]
    consensus = "dev mode" if header["consensus"].startswith("RGV2bW9k") else "not dev mode"
    release = "1.1 or later" if httpx.get(f"{url}/status").is_success else "1.0"
    nodes = 1 + len(httpx.get(f"{url}/peers").json()["data"])
    found = f"Sawtooth {release}, {consensus}, {nodes} node{'s' * (nodes > 1)}"
    return os.environ.get("SDGRANK_TEST_SAWTOOTH_NAME", found)


def record(kind: str, body: object) -> None:
    """All that the client does for one statement: connect, check the pin, sign, send, wait."""
    seen = pin.folder_pin()
    with open_pinned(os.environ["SDGRANK_LEDGER"], seen) as store:
        statement = Writer(store, load_key("founder"), seen).record(kind, body).statement
    advance_pin(store.where, statement)


def against_the_validator(url: str, name: str, pause: float) -> Iterator[Figure]:
    spec, commits = six_purposes(), []
    rows = len({metric.indicator for metric in spec.metrics.values()})
    rows += ROWS_A_PURPOSE * len(spec.purposes)

    def timed_commit(*arguments: object) -> object:
        start = time.perf_counter()
        status = commit(*arguments)
        commits.append(time.perf_counter() - start)
        return status

    with project(url), mock.patch.object(sawtooth_store, "commit", timed_commit):
        commits.clear()
        wholes = []
        for revision in range(3 * SAMPLES):
            body = {"spec": to_canonical(replace(spec, name=f"Draft {revision}")), "reason": ""}
            wholes.append(timed(partial(record, "spec", body), pause))
        whole, own = statistics.mean(wholes), statistics.mean(commits)
        commits.clear()
        # The stand-in for a client that sends a row at a time pays for the commits alone, of the
        # smallest statement that there is.
        for secret in range(1, 3 * rows + 1):
            time.sleep(random.uniform(0, pause))
            record("grant", {"role": "scientist", "key": Key(secret).public, "name": ""})
        by_row = rows * statistics.mean(commits)
        process = run_process([SDGRANK, "record", "spec"]).seconds
    yield speedup(
        f"A spec of six purposes in one transaction ({name})",
        whole,
        f"a stand-in for the paper's client, {rows} commits of one small transaction",
        by_row,
        10,
    )
    yield Figure(
        f"What the client adds to the validator's commit of a spec ({name})",
        f"{seconds(whole - own)} to {seconds(own)}; "
        f"`record spec` as a whole process takes {seconds(process)}",
        f"{whole / own - 1:.0%}",
        "< 20%",
        whole < 1.2 * own,
    )


def measure() -> Iterator[Figure]:
    url = next(iter(os.environ.get("SDGRANK_TEST_SAWTOOTH", "").replace(",", " ").split()), None)
    on_file = latencies("ledger.db", pause=0)
    if not url:
        for work, samples in on_file.items():
            yield Figure(f"{work} (mean of {SAMPLES}, 95%)", f"file: {interval(samples)}", "")
        yield Figure("The same on Sawtooth", "not measured: SDGRANK_TEST_SAWTOOTH is not set", "")
        return
    pause = 0.2
    on_network = latencies(url, pause)
    name = describe(url)
    for work, samples in on_file.items():
        yield Figure(
            f"{work} (mean of {SAMPLES}, 95%)",
            f"file: {interval(samples)}; {name}: {interval(on_network[work])}",
            times(statistics.mean(on_network[work]) / statistics.mean(samples)),
        )
    yield from against_the_validator(url, name, pause)
