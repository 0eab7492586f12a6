"""From files to a verdict: `init --real`, then `evaluate`, beside the first release."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from benchmarks.data_tables import CENSUS_LEVELS, made_up
from benchmarks.harness import (
    ROOT,
    SDGRANK,
    SHARED,
    Figure,
    Process,
    peer_python,
    run_process,
    seconds,
    times,
)

FIRST_RELEASE = "22fec9f"
TARGETS = {300_000: 2.5, 1_000_000: 3}


def write_tables(folder: Path, rows: int) -> None:
    """Six numeric and nine categorical columns. The synthetic table has weaker relationships."""
    for seed, (name, size) in enumerate({"train": rows, "holdout": rows // 4, "s": rows}.items()):
        table = made_up(seed, size, 6, CENSUS_LEVELS, noise=1.5 if name == "s" else 1).round(2)
        options = csv.WriteOptions(quoting_style="none")
        csv.write_csv(pa.Table.from_pandas(table), folder / f"{name}.csv", options)


def to_verdict(program: Path, data: Path, synthetic: Sequence[Path], target: str) -> Process:
    real, holdout = ["--real", data / "train.csv"], ["--holdout", data / "holdout.csv"]
    with tempfile.TemporaryDirectory() as name:
        steps = [
            run_process([program, *arguments], Path(name))
            for arguments in (
                ["init", *real, "--target", target],
                ["evaluate", *synthetic, *real, *holdout, "-o", "evaluations.csv"],
            )
        ]
    return Process(sum(it.seconds for it in steps), max(it.megabytes for it in steps), "")


def _cost(run: Process) -> str:
    return f"{seconds(run.seconds)}, {run.megabytes / 1000:.1f} GB"


def _beside(work: str, ours: Process, first: Process, target: float) -> Figure:
    ratio = first.seconds / ours.seconds
    measured = f"{_cost(ours)}; the first release: {_cost(first)}"
    is_met = ratio >= target and ours.megabytes < 2000
    return Figure(work, measured, times(ratio), f"≥ {target:g}×, 2 GB", is_met)


def measure() -> Iterator[Figure]:
    programs = SDGRANK, peer_python(f"git+{ROOT.as_uri()}@{FIRST_RELEASE}").with_name("sdgrank")
    adult = SHARED / "data" / "adult"
    files = sorted((adult / "synthetic").glob("*.csv"))
    # The first of three runs fills the caches of Python and Numba.
    ours, first = (
        min((to_verdict(it, adult, files, "income") for _ in range(3)), key=lambda it: it.seconds)
        for it in programs
    )
    yield _beside("Adult, six synthetic files", ours, first, 2)

    with tempfile.TemporaryDirectory() as name:
        data = Path(name)
        for rows, target in TARGETS.items():
            write_tables(data, rows)
            ours, first = (to_verdict(it, data, [data / "s.csv"], "c0") for it in programs)
            yield _beside(f"{rows:,} rows × 15 columns", ours, first, target)
        write_tables(data, 10_000_000)
        most = to_verdict(SDGRANK, data, [data / "s.csv"], "c0")
        growth = most.seconds / ours.seconds
        result = f"{times(growth)} the time of a million"
        is_met = growth <= 15 and most.megabytes < 20_000
        yield Figure("10,000,000 rows × 15 columns", _cost(most), result, "≤ 15×, 20 GB", is_met)
