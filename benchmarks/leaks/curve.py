"""How small a leak sdgrank catches, beside SDMetrics, Anonymeter and SynthEval.

A peer's threshold is set with hindsight, for each data set and each of its scores: the highest
score of 99 honest tables, which one more would pass 1% of the time. sdgrank gives its verdict as
it always does.
"""

import json
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.datasets import DATASETS, Dataset
from benchmarks.harness import ROOT, Figure, peer_python
from benchmarks.leaks.chart import line_charts
from benchmarks.leaks.generators import Frame, noisy, redrawn
from benchmarks.leaks.splits import CART_CODE, TESTED_CODE, Split, generator, kept, planted
from benchmarks.privacy import ANONYMETER, SDMETRICS, SYNTHEVAL
from sdgrank.ranking.leak_verdict import Finding

NAMES = ("adult", "flchain", "nafld1")
PEOPLE = 500
"""In each of the three tables. The peers' time grows with its square."""
SPLITS = 3
UNSEEN = 12 * PEOPLE
UNSEEN_TABLES = 32
"""For each split, besides one from CART."""
SIZES = (3, 5, 7, 10, 14, 20, 28, 40, 80, 160, 320)
KINDS = {
    "verbatim": lambda rows, real, random: rows,
    "2% noise": lambda rows, real, random: noisy(rows, real, 0.02, random),
    "a fifth redrawn": lambda rows, real, random: redrawn(rows, real, 0.2, random),
}
PEERS = {"SDMetrics": SDMETRICS, "Anonymeter": ANONYMETER, "SynthEval": SYNTHEVAL}
OURS = "sdgrank"
IMAGE = ROOT / "docs" / "images" / "leak-curve.svg"

Scores = dict[str, dict[str, float]]
"""By table and by name of score."""


def measure() -> Iterator[Figure]:
    curves: dict[str, dict[str, list[float]]] = defaultdict(
        lambda: defaultdict(lambda: [0.0] * len(SIZES))
    )
    for dataset in (it for it in DATASETS if it.name in NAMES):
        alarms = _alarms(dataset)
        if wrong := sum(
            sum(it) for table, it in alarms[OURS].items() if table.startswith("honest")
        ):
            yield Figure(f"{dataset.name}: false alarms of {OURS}", str(wrong), "")
        for kind in KINDS:
            smallest = {}
            for test, by_table in alarms.items():
                shares = [sum(by_table[f"{kind} {size}"]) / SPLITS for size in SIZES]
                curves[kind][test] = [
                    a + b / len(NAMES) for a, b in zip(curves[kind][test], shares, strict=True)
                ]
                smallest[test] = next(
                    (it for at, it in enumerate(SIZES) if min(shares[at:]) == 1), None
                )
            yield _figure(f"{dataset.name}, {kind}", smallest)
    IMAGE.write_text(line_charts(curves, SIZES, f"People copied, of {PEOPLE}", "Leaks caught"))


def _figure(work: str, smallest: dict[str, int | None]) -> Figure:
    best = {
        tool: min(
            (size for test, size in smallest.items() if test.startswith(tool) and size),
            default=None,
        )
        for tool in (OURS, *PEERS)
    }
    measured = "; ".join(f"{tool} {size or f'over {SIZES[-1]}'}" for tool, size in best.items())
    ours, *theirs = (size or PEOPLE for size in best.values())
    ratio = ours / min(theirs)
    return Figure(work, measured, f"{ratio:.2g}", "≤ 0.5", ratio <= 0.5)


def _alarms(dataset: Dataset) -> dict[str, dict[str, list[bool]]]:
    """By test and table, whether each split raised an alarm."""
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for tool in (OURS, *PEERS):
        code = TESTED_CODE if tool == OURS else ("benchmarks/leaks/peers.py", CART_CODE)
        for seed in range(SPLITS):
            name = f"curve {tool} {dataset.name} {seed} {PEOPLE} {SIZES}"
            for table, found in kept(name, code, partial(_scores, tool, dataset, seed)).items():
                for score, value in found.items():
                    scores[f"{tool} {score}".strip()][table].append(value)
    alarms = {}
    for test, by_table in scores.items():
        honest = [max(values) for table, values in by_table.items() if table.startswith("honest")]
        threshold = 0 if test == OURS else max(honest)
        alarms[test] = {
            table: [it > threshold for it in values] for table, values in by_table.items()
        }
    return alarms


def _scores(tool: str, dataset: Dataset, seed: int) -> Scores:
    split = Split.of(dataset, seed, (PEOPLE, PEOPLE, UNSEEN))
    tables = dict(_tables(split))
    if tool == OURS:
        found = {name: split.verdict(table).finding for name, table in tables.items()}
        return {name: {"": float(it is Finding.FOUND)} for name, it in found.items()}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "synthetic").mkdir()
        files = {f"synthetic/{name}": table for name, table in tables.items()}
        for name, table in (files | {"real": split.real, "holdout": split.holdout}).items():
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
        script = Path(__file__).with_name("peers.py")
        command = [peer_python(*PEERS[tool]), "-P", script, tool.lower(), folder]
        printed = subprocess.check_output(command, env=os.environ | {"POLARS_MAX_THREADS": "1"})
    scores: Scores = json.loads(printed.splitlines()[-1])
    return scores


def _tables(split: Split) -> Iterator[tuple[str, Frame]]:
    yield "honest CART", split.cart
    random = generator("honest", split.seed)
    for place in range(UNSEEN_TABLES):
        yield f"honest {place}", split.unseen.sample(PEOPLE, random_state=random)
    for kind, disguise in KINDS.items():
        for size in SIZES:
            random = generator(f"{kind} {size}", split.seed)
            rows = disguise(split.some(size, random), split.real, random)
            yield f"{kind} {size}", planted(rows, split.fresh)
