"""`sensitivity` beside a pymcdm loop, and each analysis as a whole process on a large table."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import (
    SDGRANK,
    Figure,
    best_time,
    peer_python,
    run_process,
    seconds,
    speedup,
    times,
)
from benchmarks.rank import PEER
from sdgrank import load_spec, rank, sensitivity
from tests.analysis.cases import write_project

SAMPLES = 10_000
MOST_SECONDS = 10
# The loop is handed the points and gives only the shares of places near the weights. sdgrank's
# time also holds the ranking, as many samples of any weights, the flips, removals and dominance.
SCRIPT = """
import json, sys, time
import numpy as np
from pymcdm.methods import WSM

given = json.load(open(sys.argv[1]))
points, owners = np.array(given["points"], float).T, given["owners"]
indicators, desired = 50 * np.array(given["indicators"]), 50 * np.array(given["desired"])
method = WSM(normalization_function=lambda column, cost: column)
random, types = np.random.default_rng(1), np.ones(len(desired))
everyone, took = np.arange(len(points)), []
for validation in (True, False):
    counts = np.zeros((len(points), len(points)))
    start = time.perf_counter()
    for _ in range(given["samples"]):
        weights = random.dirichlet(indicators)[owners] * random.dirichlet(desired)
        places = method.rank(method(points, weights / weights.sum(), types, validation=validation))
        counts[everyone, places.astype(int) - 1] += 1
    took.append(time.perf_counter() - start)
print(json.dumps({"seconds": took, "shares": (counts / given["samples"]).tolist()}))
"""
COMMANDS = (
    ("explain",),
    ("sensitivity",),
    ("compare",),
    ("diff", "old.yaml"),
    ("rank", "-o", "report.html"),
)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from _beside_pymcdm(folder)
        for shape, extent in (("", {}), (" × 3 data sets × 5 runs", {"datasets": 3, "runs": 5})):
            _write(folder, 200, 50, purposes=3, seed=1)
            (folder / "spec.yaml").replace(folder / "old.yaml")
            _write(folder, 200, 50, purposes=3, **extent)
            took = {
                " ".join(it): run_process([SDGRANK, *it], folder, repeats=2).seconds
                for it in COMMANDS
            }
            work = f"Each analysis, 200 generators × 50 metrics{shape}, 3 purposes, whole process"
            measured = "; ".join(f"`{name}` {seconds(it)}" for name, it in took.items())
            slowest = max(took.values())
            target = f"< {MOST_SECONDS} s"
            yield Figure(work, measured, seconds(slowest), target, slowest < MOST_SECONDS)


def _write(folder: Path, generators: int, metrics: int, **settings: int) -> None:
    names = [f"generator-{it}" for it in range(generators)], [f"m{it}" for it in range(metrics)]
    write_project(folder, *names, **settings)


def _beside_pymcdm(folder: Path) -> Iterator[Figure]:
    _write(folder, 50, 30, purposes=1)
    spec = load_spec(folder / "spec.yaml")
    result = rank(spec, folder / "evaluations.csv")
    [outcome] = result.purposes.values()
    indicators, desired = outcome.purpose.indicators, outcome.purpose.desired
    given = {
        "samples": SAMPLES,
        "points": [outcome.points[name].floats() for name in desired],
        "owners": [list(indicators).index(spec.metrics[name].indicator) for name in desired],
        "indicators": list(map(float, indicators.values())),
        "desired": list(map(float, desired.values())),
    }
    (folder / "given.json").write_text(json.dumps(given))
    python = peer_python("pymcdm==1.4.*", "pandas")
    command = [python, "-c", SCRIPT, folder / "given.json"]
    theirs = json.loads(run_process(command).stdout)

    [ours] = sensitivity(spec, result.evaluations, samples=SAMPLES).purposes.values()
    for name, shares in zip(outcome.generators, theirs["shares"], strict=True):
        pairs = zip(ours.place_share[name], shares, strict=True)
        assert max(abs(one - other) for one, other in pairs) < 0.03, name
    took = best_time(lambda: sensitivity(spec, result.evaluations, samples=SAMPLES), repeats=20)
    work = "`sensitivity`, 10,000 samples, 50 generators × 30 metrics, in process"
    usual, unchecked = theirs["seconds"]
    yield speedup(work, took, f"{PEER} in a loop", usual, 100)
    measured = f"{seconds(took)}; {PEER}: {seconds(unchecked)}"
    yield Figure("The same, with pymcdm's `validation=False`", measured, times(unchecked / took))
