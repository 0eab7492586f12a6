"""`sdgrank rank` as a whole process, beside a pymcdm script that computes the same scores."""

import json
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import (
    ROOT,
    SDGRANK,
    Figure,
    peer_python,
    run_process,
    seconds,
    speedup,
    times,
)
from sdgrank import load_spec

PEER = "pymcdm 1.4"
# The script is handed the effective weights, so it reads and checks no spec.
SCRIPT = """
import json, sys
import numpy as np, pandas as pd
from pymcdm.methods import WSM
from scipy.stats import rankdata

table = pd.read_csv(sys.argv[1], index_col=0)
scores = {}
for purpose, metrics in json.load(open(sys.argv[2])).items():
    costs = [
        (table[name] - to).abs().round(12) if better == "closer"
        else table[name] if better == "lower" else -table[name]
        for name, (better, to, _) in metrics.items()
    ]
    points = len(table) + 1 - rankdata(np.column_stack(costs), method="min", axis=0)
    weights = np.array([weight for _, _, weight in metrics.values()])
    method = WSM(normalization_function=lambda column, cost: column)
    totals = method(points.astype(float), weights, np.ones(len(weights)), validation=False)
    scores[purpose] = dict(zip(table.index, totals))
print(json.dumps(scores))
"""


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        paper = ROOT / "specs" / "paper"
        for work, (spec, table), target in (
            ("the paper's table", (paper / "spec.yaml", paper / "evaluations.csv"), 3),
            ("1,000 generators × 100 metrics", _random_project(folder, 1000, 1, 100), 2),
        ):
            theirs = _peer_seconds(spec, table, folder)
            ours = run_process([SDGRANK, "rank", spec, table], repeats=9).seconds
            yield speedup(f"`rank`, {work}, whole process", ours, PEER, theirs, target)
            if target == 3:
                ours = run_process([SDGRANK, "validate", spec], repeats=9).seconds
                yield speedup("`validate`, the paper's spec", ours, PEER, theirs, target)

        small, large = (
            run_process([SDGRANK, "rank", *_random_project(folder, 100, runs, 10), "--format=json"])
            for runs in (100, 1000)
        )
        growth = large.seconds / small.seconds
        work = "`rank`, 100,000 rows of runs × 10 metrics"
        measured = f"{seconds(large.seconds)}; 10,000 rows: {seconds(small.seconds)}"
        yield Figure(f"{work}, growth", measured, times(growth), "≤ 12×", growth <= 12)
        memory = f"{large.megabytes:.0f} MB"
        yield Figure(f"{work}, peak memory", memory, memory, "< 500 MB", large.megabytes < 500)


def _peer_seconds(spec_file: Path, table: Path, folder: Path) -> float:
    spec = load_spec(spec_file)
    weights = {
        name: {
            it: (spec.metrics[it].better, float(spec.metrics[it].to or 0), float(weight))
            for it, weight in spec.effective_weights(purpose).items()
        }
        for name, purpose in spec.purposes.items()
    }
    (folder / "weights.json").write_text(json.dumps(weights))
    python = peer_python("pymcdm==1.4.*", "pandas")
    peer = run_process([python, "-c", SCRIPT, table, folder / "weights.json"], repeats=5)
    theirs = json.loads(peer.stdout)
    ours = json.loads(run_process([SDGRANK, "rank", spec_file, table, "--format=json"]).stdout)
    for name, outcome in ours["purposes"].items():
        for it in outcome["ranking"]:
            assert abs(it["score"] - theirs[name][it["generator"]]) < 1e-9, (name, it)
    return peer.seconds


def _random_project(folder: Path, generators: int, runs: int, metrics: int) -> tuple[Path, Path]:
    draw = random.Random(0).random
    names = [f"m{index}" for index in range(metrics)]
    directions = [{"better": "lower"}, {"better": "higher"}, {"better": "closer", "to": 0.5}]
    spec = {
        "version": 1,
        "metrics": {
            name: {"indicator": f"i{at % 2}", **directions[at % 3]} for at, name in enumerate(names)
        },
        "purposes": {"p": {"indicators": {"i0": 0.3, "i1": 0.7}, "desired": names}},
    }
    rows = [["generator", *(["run"] if runs > 1 else []), *names]]
    for generator in range(generators):
        for run in range(runs):
            labels = [f"g{generator}", *([str(run)] if runs > 1 else [])]
            rows.append([*labels, *(repr(draw()) for _ in names)])
    (folder / "spec.yaml").write_text(json.dumps(spec))
    (folder / "table.csv").write_text("\n".join(map(",".join, rows)))
    return folder / "spec.yaml", folder / "table.csv"
