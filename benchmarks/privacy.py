"""The neighbour search and the attacks, beside synthyverse, SDMetrics, SynthEval and Anonymeter.

Both sides start from DataFrames, after their imports and compiling, on one thread.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import (
    SHARED,
    Figure,
    best_time,
    peer_python,
    seconds,
    speedup,
    times,
)
from sdgrank.evaluation.evaluate import evaluate
from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.encoding.spaces import gower_nearest
from sdgrank.metrics.metric import Value
from sdgrank.metrics.requests import request

ADULT = SHARED / "data" / "adult"
SDMETRICS = SYNTHEVAL = ("sdmetrics==0.32.0", "syntheval==1.7.3")
ANONYMETER = ("anonymeter==1.1.0",)
ROWS = 26_000
LINKED = 2_000

Tables = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]
"""Real, synthetic and holdout."""


def measure() -> Iterator[Figure]:
    yield from _dcr_beside_synthyverse()
    yield _dcr_beside_sdmetrics()
    yield _dcr_beside_syntheval()
    yield from _attacks()
    yield _growth()


def run_peer(
    requirements: tuple[str, ...],
    job: str,
    tables: Tables,
    alone: tuple[str, ...] = (),
    **settings: Any,
) -> tuple[float, Any]:
    """The peer's time and result."""
    one_thread = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
    script = Path(__file__).with_name("privacy_peers.py")
    with tempfile.TemporaryDirectory() as folder:
        for name, table in zip(("real", "synthetic", "holdout"), tables, strict=True):
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
        command = [
            peer_python(*requirements, alone=alone),
            "-P",
            script,
            job,
            folder,
            json.dumps(settings),
        ]
        printed = subprocess.check_output(command, env=os.environ | one_thread)
    answer = json.loads(printed.splitlines()[-1])
    return answer["seconds"], answer["result"]


def _adult(rows: int | None, generator: str = "synthpop_cart") -> Tables:
    real, synthetic, holdout = (
        pd.read_csv(ADULT / f"{name}.csv", nrows=rows)
        for name in ("train", f"synthetic/{generator}", "holdout")
    )
    return real, synthetic, holdout


def _within_range(real: pd.DataFrame, synthetic: pd.DataFrame, holdout: pd.DataFrame) -> Tables:
    """The peers differ from us, and from each other, on numbers outside the real range."""
    numbers = list(real.select_dtypes("number"))
    synthetic[numbers] = synthetic[numbers].clip(real[numbers].min(), real[numbers].max(), axis=1)
    return real, synthetic, holdout


def _ours(
    metric: str,
    tables: Tables,
    *,
    held_out: bool = False,
    repeats: int = 3,
) -> tuple[float, Value]:
    real, synthetic, holdout = tables
    wanted, values = [request(metric, metric)], []

    def work(rows: int | None = None) -> None:
        evaluator = prepare(real[:rows], holdout[:rows] if held_out else None)
        tables = {"s": synthetic[:rows]}
        [row] = evaluate(evaluator, tables, wanted, references=(), intervals=False, jobs=1).rows
        values.append(row.values[metric])

    work(rows=300)
    return best_time(work, repeats), values[-1]


def _dcr_beside_synthyverse() -> Iterator[Figure]:
    libraries, peer = ("numba", "pandas", "scikit-learn"), ("synthyverse==0.2.8",)
    for generator, kind in [("synthpop_cart", "near"), ("datasynthesizer_corr_eps0.1", "far from")]:
        tables = _within_range(*_adult(None, generator))
        theirs, distance = run_peer(libraries, "synthyverse_dcr", tables, peer)
        ours, value = _ours("dcr", tables, repeats=5)
        np.testing.assert_allclose(value.number, distance, rtol=1e-4)
        work = f"`dcr` on Adult, synthetic rows {kind} the real ones"
        yield speedup(work, ours, "synthyverse 0.2.8", theirs, 100)


def _dcr_beside_sdmetrics() -> Figure:
    queries = 100
    tables = real, synthetic, _ = _adult(ROWS)
    theirs, distances = run_peer(SDMETRICS, "sdmetrics_dcr", tables, queries=queries)
    comparison = prepare(real).compare(synthetic)
    found = gower_nearest(comparison.synthetic, comparison.real).distances[:queries, 0]
    np.testing.assert_allclose(found, distances, atol=1e-9)
    ours, theirs = _ours("dcr", tables)[0], theirs * ROWS / queries
    work = f"`dcr`, {ROWS:,} rows of Adult"
    return speedup(work, ours, "SDMetrics 0.32", theirs, 1000, extrapolated=True)


def _dcr_beside_syntheval() -> Figure:
    tables = _within_range(*_adult(5000))
    theirs, (distance, _) = run_peer(SYNTHEVAL, "syntheval_dcr", tables)
    ours, value = _ours("dcr", tables, repeats=5)
    np.testing.assert_allclose(value.number, distance, rtol=1e-6)
    return speedup("`dcr`, 5,000 rows of Adult", ours, "SynthEval 1.7.3", theirs, 50)


def _attacks() -> Iterator[Figure]:
    """Anonymeter's correction for a small holdout is biased, so agreement is checked without it."""
    tables = _adult(ROWS)
    even = _adult(len(tables[2]))
    ours, _ = _ours("singling_out", tables, held_out=True)
    theirs, _ = run_peer(ANONYMETER, "singling_out", tables, attacks=500)
    value = _ours("singling_out", even, held_out=True, repeats=1)[1]
    _check_overlap(value, run_peer(ANONYMETER, "singling_out", even, attacks=500)[1])
    work = f"`singling_out`, {ROWS:,} rows of Adult; by default we try 2,000 attacks, the peer 500"
    yield speedup(work, ours, "Anonymeter 1.1", theirs, 20)

    ours, value = _ours("linkability", tables, held_out=True)
    halves = value.details["halves"]
    theirs, risk = run_peer(ANONYMETER, "linkability", tables, attacks=LINKED, halves=halves)
    _check_overlap(value, risk)
    work = f"`linkability`, {ROWS:,} rows of Adult; we attack every row, the peer {LINKED:,}"
    yield speedup(work, ours, "Anonymeter 1.1", theirs, 20)


def _check_overlap(ours: Value, theirs: dict[str, Any]) -> None:
    lows, highs = zip(ours.details["interval"], theirs["interval"], strict=True)
    if max(lows) > min(highs):
        raise AssertionError(f"The intervals do not meet: {ours}, {theirs}")


def _like_adult(rows: int, seed: int) -> pd.DataFrame:
    """Adult's rows drawn with replacement, and their age, weight and hours moved a little."""
    random = np.random.default_rng(seed)
    table = pd.read_csv(ADULT / "train.csv").sample(rows, replace=True, random_state=random)
    for name, reach in [("age", 3), ("fnlwgt", 30_000), ("hours-per-week", 3)]:
        table[name] += random.integers(-reach, reach + 1, rows)
    return table


def _growth() -> Figure:
    real, synthetic = _like_adult(10 * ROWS, 0), _like_adult(10 * ROWS, 1)
    small = _ours("dcr", (real[:ROWS], synthetic[:ROWS], real))[0]
    large = _ours("dcr", (real, synthetic, real), repeats=2)[0]
    work = f"`dcr`, {10 * ROWS:,} rows against {ROWS:,}, resampled from Adult"
    measured = f"{seconds(large)} against {seconds(small)}"
    return Figure(work, measured, times(large / small), "≤ 15×", large / small <= 15)
