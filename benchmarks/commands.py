"""Commands and Python functions as whole processes, on small, usual and ten times usual input."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from benchmarks.data_tables import made_up
from benchmarks.harness import SDGRANK, Figure, Process, run_process, seconds, times
from tests.analysis.cases import write_project

GENERATORS = (3, 12, 120)
ROWS = (500, 5_000, 50_000)
ON_A_TABLE = (
    "rank",
    "rank -o report.html",
    "sensitivity",
    "ledger init",
    "record spec",
    "record evaluations",
    "audit --ledger",
    'sdgrank.rank("spec.yaml", "evaluations.csv")',
)
_EVALUATE = "evaluate a.csv b.csv --real real.csv --holdout holdout.csv"
ON_DATA = (
    "init --real real.csv --target c0 --quasi-identifiers c3,c4,c5 --sensitive c1",
    f"{_EVALUATE} -o evaluations.csv --exposed exposed",
    f"{_EVALUATE} -o report.html",
    'sdgrank.evaluate("real.csv", ["a.csv", "b.csv"], "holdout.csv", spec="spec.yaml")',
    "dossier -o dossier.html",
    "ledger init",
    "record spec",
    "record evaluations",
    "record release a.csv --generator a --purpose education",
    "verify a.csv",
    "study --force",
)
STUDY = {
    "version": 2,
    "datasets": {"data": {"file": "real.csv"}},
    "generators": {"cart": {"builtin": "cart"}},
    "protocol": {"splits": 1, "repeats": 1},
}
_SET_UP = ("ledger", "record")
"""These only prepare for the calls after them."""


def measure() -> Iterator[Figure]:
    for calls, write, sizes, unit in (
        (ON_A_TABLE, _write_table, GENERATORS, "generators"),
        (ON_DATA, _write_data, ROWS, "rows"),
    ):
        # The first pass fills the caches of Python and Numba.
        _, *by_size = (_run_all(calls, write, size) for size in (sizes[0], *sizes))
        extent = f"{' / '.join(f'{size:,}' for size in sizes)} {unit}"
        for call, runs in zip(calls, zip(*by_size, strict=True), strict=True):
            if call.startswith(_SET_UP):
                continue
            measured = " / ".join(f"{seconds(it.seconds)}, {it.megabytes:.0f} MB" for it in runs)
            growth = runs[2].seconds / runs[1].seconds
            yield Figure(
                f"`{_brief(call)}`, {extent}", measured, times(growth), "≤ 15×", growth <= 15
            )


def _brief(call: str) -> str:
    if call.startswith("sdgrank."):
        return f"{call.partition('(')[0]}()"
    return call.replace(_EVALUATE, "evaluate").partition(" real.csv")[0]


def _run_all(calls, write, size: int) -> list[Process]:
    def command(call: str) -> list[object]:
        if call.startswith("sdgrank."):
            return [sys.executable, "-c", f"import sdgrank; {call}.to_frame()"]
        return [SDGRANK, *call.split()]

    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ):
        os.environ.pop("SDGRANK_LEDGER", None)
        os.environ.update(SDGRANK_KEYS=scratch, SDGRANK_KEY="founder")
        write(Path(scratch), size)
        return [run_process(command(call), Path(scratch)) for call in calls]


def _write_table(folder: Path, generators: int) -> None:
    names = [f"generator-{it}" for it in range(generators)], [f"m{it}" for it in range(20)]
    write_project(folder, *names, purposes=4, seed=7)
    shutil.move(folder / "spec.yaml", folder / "old.yaml")
    write_project(folder, *names, purposes=4, datasets=3, runs=20, seed=8)


def _write_data(folder: Path, rows: int) -> None:
    for seed, name in enumerate(("real", "holdout", "a", "b"), start=100):
        size = rows // 4 if name == "holdout" else rows
        table = made_up(seed, size, 5, (2, 2, 3, 4, 7, 12, 60), noise=2 if name == "b" else 1)
        table.round(2).to_csv(folder / f"{name}.csv", index=False)
    (folder / "study.yaml").write_text(json.dumps(STUDY))
