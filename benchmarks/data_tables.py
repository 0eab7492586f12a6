"""Data tables for the benchmarks of the fidelity metrics."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.harness import SHARED

CENSUS_LEVELS = (2, 2, 5, 6, 7, 9, 15, 16, 42)


@dataclass(frozen=True)
class Census:
    name: str
    real: pd.DataFrame
    holdout: pd.DataFrame
    synthetic: dict[str, pd.DataFrame]


def census() -> Census:
    """Adult with five generators' files, or without them a made-up table of the same shape."""
    folder = SHARED / "data" / "adult"
    if folder.is_dir():
        files = sorted((folder / "synthetic").glob("*.csv"), reverse=True)[:5]
        real, holdout, *tables = map(
            pd.read_csv, [folder / "train.csv", folder / "holdout.csv", *files]
        )
        return Census("Adult", real, holdout, {f"s{i}": table for i, table in enumerate(tables)})
    names = {"c0": "sex", "c1": "income"}
    real, holdout, *tables = (
        made_up(seed, 39_000, 6, CENSUS_LEVELS, 1 + (seed > 1) / 2).rename(columns=names)
        for seed in range(7)
    )
    return Census("made-up census", real, holdout, {f"s{i}": t for i, t in enumerate(tables)})


def made_up(
    seed: int, rows: int, numeric: int, levels: tuple[int, ...], noise: float = 1
) -> pd.DataFrame:
    """Columns that are related through one hidden factor."""
    random = np.random.default_rng(seed)
    hidden = random.normal(size=rows)
    columns = {f"n{i}": hidden + noise * random.normal(size=rows) for i in range(numeric)}
    for i, count in enumerate(levels):
        ranks = (hidden + noise * random.normal(size=rows)).argsort().argsort()
        columns[f"c{i}"] = np.array([f"v{it}" for it in range(count)], object)[
            ranks * count // rows
        ]
    return pd.DataFrame(columns)


def grown(table: pd.DataFrame, rows: int) -> pd.DataFrame:
    """Rows drawn with replacement, with the most varied column jittered so that they differ."""
    random = np.random.default_rng(0)
    large = table.sample(rows, replace=True, random_state=random, ignore_index=True)
    large[table.nunique().idxmax()] += random.integers(0, 1000, rows)
    return large
