"""Linked tables and sequences beside SDMetrics, and a database of a million child rows."""

import json
import math
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import sdgrank
from benchmarks.harness import (
    ROOT,
    SDGRANK,
    SHARED,
    Figure,
    best_time,
    peer_python,
    run_process,
    seconds,
    speedup,
)

Tables = Mapping[str, pd.DataFrame]

PEER = "SDMetrics 0.32"
LIKE_QUALITY_REPORT = "ks,tvd,pcd,contingency,cardinality,linked_pairs,key_integrity"
NUMBERS = ["height", "weight", "year", "G", "AB", "H", "HR"]
# As `init` drafts it. SDMetrics is given its metadata too.
BASEBALL = """
version: 2
metrics: {cardinality: {indicator: fidelity, better: lower}}
purposes: {any: {indicators: {fidelity: 1}, desired: {cardinality: 1}}}
database:
  players: {key: id, person: true}
  seasons: {links: {players_id: players}, order: year}
"""
TYPES = dict.fromkeys(NUMBERS, "numeric") | dict.fromkeys(["country", "team"], "categorical")


def measure() -> Iterator[Figure]:
    if SHARED.is_dir():
        real, synthetic = (_baseball(name) for name in ("training", "synthetic"))
        yield from linked_tables(real, synthetic)
        yield sequences(real, synthetic)
    yield million_rows()


def linked_tables(real: Tables, synthetic: Tables) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "spec.yaml")).write_text(BASEBALL)
        spec = sdgrank.load_spec(file)

    def evaluate(metrics: str, tables: Tables = synthetic, **options: Any) -> Any:
        return _evaluate(real, tables, metrics, spec=spec, **({"types": TYPES} | options))

    peer, ours = _peer("tables", real, synthetic), evaluate(LIKE_QUALITY_REPORT)
    theirs = peer["values"]
    by_column = ours["ks"].details["columns"] | ours["tvd"].details["columns"]
    for name, value in theirs["columns"].items():
        # SDMetrics drops missing categories, which are a category here.
        _agree(name, by_column[name], value, 1e-3 if name == "players.country" else 1e-6)
    _agree("cardinality", ours["cardinality"].number, theirs["cardinality"])
    # The two bin numbers differently, and a category that the real table lacks matches nothing.
    of_words = _evaluate(real, synthetic, "linked_pairs", ignore=NUMBERS)["linked_pairs"]
    _agree("linked_pairs", of_words.number, theirs["linked_pairs"])
    orphaned = {**synthetic, "players": synthetic["players"][::2]}
    theirs, broken = (
        _peer("tables", real, orphaned)["values"],
        evaluate(LIKE_QUALITY_REPORT, orphaned),
    )
    for name in ("key_integrity", "cardinality"):
        _agree(name, broken[name].number, theirs[name])
    took = best_time(lambda: evaluate(LIKE_QUALITY_REPORT), 5)
    work = "Baseball from DataFrames: columns, pairs, cardinality and pairs across the link"
    yield speedup(work, took, f"{PEER}, `QualityReport`", peer["seconds"], 20)

    five, options = dict.fromkeys("abcde", synthetic), {"spec": spec, "types": TYPES}
    took = best_time(
        lambda: sdgrank.evaluate(
            real, five, metrics=LIKE_QUALITY_REPORT, references=False, **options
        )
    )
    work = "The same for five generators, each played by that one synthetic database"
    yield speedup(work, took, PEER, _peer("five_times", real, synthetic)["seconds"], 20)


def sequences(real: Tables, synthetic: Tables) -> Figure:
    """Only the lengths have one definition in both. Each then compares consecutive values."""

    def evaluate() -> Any:
        types = {name: kind for name, kind in TYPES.items() if name in real["seasons"]}
        tables = real["seasons"], synthetic["seasons"]
        return _evaluate(
            *tables, "cardinality,transitions", person="players_id", order="year", types=types
        )

    peer = _peer("sequences", real, synthetic)
    _agree("cardinality", evaluate()["cardinality"].number, peer["values"]["cardinality"])
    work = "Baseball's seasons from DataFrames: `cardinality` and `transitions`"
    return speedup(
        work, best_time(evaluate, 5), f"{PEER}, its three sequence metrics", peer["seconds"], 20
    )


def million_rows() -> Figure:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed, (side, people) in enumerate(
            {"real": 100_000, "made": 100_000, "holdout": 25_000}.items()
        ):
            _save(hospital(people, seed), folder / side)
        drafted = run_process([SDGRANK, "init", "--real", "real"], folder)
        command = [SDGRANK, "evaluate", "made", "--real", "real", "--holdout", "holdout"]
        measured = run_process([*command, "--format", "json"], folder)
    if undefined := json.loads(measured.stdout)["generators"]["made"]["undefined"]:
        raise AssertionError(f"Some metrics were not computed: {undefined}")
    peak = max(drafted.megabytes, measured.megabytes) / 1000
    return Figure(
        "`init`, then `evaluate` with the leak tests: three tables, 1,000,000 child rows",
        seconds(drafted.seconds + measured.seconds),
        f"{peak:.1f} GB",
        "< 2 GB",
        peak < 2,
    )


def hospital(people: int, seed: int) -> Tables:
    """Made-up patients, with four visits and six lab results each on average."""
    random = np.random.default_rng(seed)
    frailty = random.normal(size=people)
    patient = np.sort(random.integers(people, size=4 * people))
    visit = np.sort(random.integers(4 * people, size=6 * people))
    state = frailty[patient] + random.normal(0, 0.5, len(patient))

    def codes(prefix: str, count: int, near: np.ndarray) -> np.ndarray:
        names = np.array([f"{prefix}{it}" for it in range(count)])
        return names[(np.abs(near + random.normal(size=len(near))) * count / 4).astype(int) % count]

    waits = pd.Series(random.integers(1, 400, len(patient))).groupby(patient).cumsum()
    return {
        "patients": pd.DataFrame(
            {
                "id": np.arange(people),
                "age": np.round(60 + 12 * frailty),
                "sex": random.choice(["female", "male"], people),
                "region": codes("R", 20, frailty),
                "weight": np.round(random.normal(78 - 4 * frailty, 12), 1),
            }
        ),
        "visits": pd.DataFrame(
            {
                "id": np.arange(len(patient)),
                "patient_id": patient,
                "date": pd.Timestamp("2015-01-01") + pd.to_timedelta(waits, "D"),
                "ward": codes("W", 12, state),
                "diagnosis": codes("D", 200, state),
                "pressure": np.round(random.normal(130 + 10 * state, 8)),
                "cost": np.round(random.lognormal(6 + state / 2), 2),
            }
        ),
        "labs": pd.DataFrame(
            {
                "visit_id": visit,
                "test": codes("T", 30, state[visit]),
                "result": np.round(random.lognormal(state[visit] / 2), 2),
                "urgent": random.random(len(visit)) < 0.1 + 0.2 * (state[visit] > 1),
            }
        ),
    }


def _baseball(name: str) -> Tables:
    folder = SHARED / "data" / "baseball" / name
    return {it: pd.read_parquet(folder / f"{it}.parquet") for it in ("players", "seasons")}


def _evaluate(real: Any, synthetic: Any, metrics: str, **options: Any) -> Any:
    return sdgrank.evaluate(real, {"s": synthetic}, metrics=metrics, references=False, **options)[
        "s"
    ]


def _save(tables: Tables, folder: Path) -> None:
    folder.mkdir()
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet", index=False)


def _peer(job: str, real: Tables, synthetic: Tables) -> Any:
    python = peer_python("sdmetrics==0.32.0", "pyarrow")
    with tempfile.TemporaryDirectory() as folder:
        _save(real, Path(folder, "real"))
        _save(synthetic, Path(folder, "synthetic"))
        script = ROOT / "benchmarks" / "peers" / "linked.py"
        return json.loads(run_process([python, "-P", script, job, folder]).stdout)


def _agree(name: str, ours: float, theirs: float, tolerance: float = 1e-6) -> None:
    if not math.isclose(ours, theirs, abs_tol=tolerance):
        raise AssertionError(f"{name} is {ours} here, and {theirs} in {PEER}.")
