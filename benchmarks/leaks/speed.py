"""The leak tests' CPU time and memory, on one thread, once the tables are read."""

import runpy
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numba
import numpy as np
import pandas as pd

from benchmarks.harness import SHARED, Figure, seconds, speedup, times
from benchmarks.leaks.splits import verdict_on
from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.privacy.leaks.copied import copied_people
from sdgrank.ranking.leak_verdict import Finding

ADULT = SHARED / "data" / "adult"
COPIED = 100


def measure() -> Iterator[Figure]:
    evaluator = prepare(ADULT / "train.csv", ADULT / "holdout.csv")
    files = [evaluator.compare(file) for file in sorted((ADULT / "synthetic").iterdir())]
    verdict_on(files[0])  # Compiles.
    yield _beside_sketch()
    took = _cpu_time(lambda: list(map(verdict_on, _anew(files))))
    yield Figure("The verdicts on Adult's six synthetic files", "", seconds(took))
    yield from _growth((100_000, 1_000_000))


def _cpu_time(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _anew(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Without what was cached."""
    real_data = replace(comparisons[0].real_data)
    return [Comparison(real_data, it.synthetic) for it in comparisons]


def _beside_sketch() -> Figure:
    numba.set_num_threads(1)
    sketch = runpy.run_path(str(SHARED / "sketches" / "copies.py"))["Copies"]
    real, synthetic = (
        pd.read_csv(ADULT / it) for it in ("train.csv", "synthetic/synthpop_cart.csv")
    )
    sketch(real[:50])(synthetic[:50])
    counts: list[float | None] = []
    ours = _cpu_time(lambda: counts.append(copied_people(prepare(real).compare(synthetic)).number))
    theirs = _cpu_time(lambda: counts.append(sketch(real)(synthetic)))
    assert all(counts), counts
    work = f"`copied_people`, {len(real):,} rows of Adult, from DataFrames"
    return speedup(work, ours, "comparing every pair, in Numba", theirs, 30)


def table(rows: int, seed: int) -> pd.DataFrame:
    """Eight measurements, of which three are all but unique, and seven columns of categories."""
    random = np.random.default_rng(seed)
    common, columns = random.normal(size=rows), {}
    for place, digits in enumerate((6, 6, 5, 3, 2, 2, 1, 1)):
        columns[f"x{place}"] = (common + random.normal(size=rows)).round(digits)
    for place, count in enumerate((2, 3, 5, 8, 12, 40, 300)):
        codes = ((common + random.normal(size=rows)) * count / 6 + count / 2).clip(0, count - 1)
        labels = [f"v{it}" for it in range(count)]
        columns[f"c{place}"] = pd.Categorical.from_codes(codes.astype(int), labels)
    return pd.DataFrame(columns)


def leaking(rows: int) -> Comparison:
    real = table(rows, 0)
    evaluator = prepare(real, table(rows // 4, 1))
    return evaluator.compare(pd.concat([real[:COPIED], table(rows - COPIED, 2)], ignore_index=True))


def _growth(sizes: Sequence[int]) -> Iterator[Figure]:
    took = []
    for rows in sizes:
        comparison = leaking(rows)
        tracemalloc.start()
        start = time.process_time()
        verdict = verdict_on(comparison)
        took.append(time.process_time() - start)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        assert verdict.finding is Finding.FOUND, verdict
        work = (
            f"The verdict on {rows:,} × 15, with a holdout of a quarter and {COPIED} people copied"
        )
        yield Figure(work, f"{megabytes:,.0f} MB beyond the tables", seconds(took[-1]))
    ratio = took[-1] / took[-2]
    yield Figure("Ten times the rows", "", times(ratio), "≤ 15×", ratio <= 15)
