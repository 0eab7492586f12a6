"""From a file to a typed, encoded table, beside pandas when it is told every column's type."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data_tables import census, grown
from benchmarks.harness import Figure, best_time, seconds, times
from sdgrank.metrics.encoding.encoder import learn
from sdgrank.metrics.encoding.table import Table
from sdgrank.tables.microdata.data import read_data
from sdgrank.tables.microdata.roles import Kind, Roles

ROWS = 1_000_000


def measure() -> Iterator[Figure]:
    people = grown(census().real, ROWS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        people.to_csv(folder / "census.csv", index=False)
        _visits().to_csv(folder / "visits.csv", index=False, na_rep="NA")
        with closing(sqlite3.connect(folder / "census.db")) as database:
            people.to_sql("census", database, index=False)
            from_sqlite = partial(pd.read_sql, "SELECT * FROM census", database)
            for what, file, theirs in (
                ("a census from CSV", "census.csv", None),
                ("visits with keys, times and codes from CSV", "visits.csv", None),
                ("a census from SQLite", "census.db", from_sqlite),
            ):
                yield _figure(what, folder / file, theirs or partial(pd.read_csv, folder / file))


def _figure(what: str, file: Path, read_frame: partial[pd.DataFrame]) -> Figure:
    def ours() -> Table:
        return learn(read_data(file), Roles()).table

    table = ours()

    def theirs() -> pd.DataFrame:
        frame = read_frame()
        for column in table.columns:
            if column.kind is Kind.DATE:
                frame[column.name] = pd.to_datetime(frame[column.name], format="ISO8601")
            elif column.kind is Kind.CATEGORICAL:
                frame[column.name] = frame[column.name].astype("category")
        return frame

    frame = theirs()
    for column, values in zip(table.columns, table.values, strict=True):
        if column.kind is Kind.NUMERIC:
            np.testing.assert_allclose(values, frame[column.name], rtol=1e-9)
    own, peer = best_time(ours, 2), best_time(theirs, 2)
    work = f"Read and type {what}, {len(frame):,} × {frame.shape[1]}"
    measured = f"{seconds(own)}; pandas {pd.__version__}, told the types: {seconds(peer)}"
    return Figure(work, measured, times(peer / own))


def _visits() -> pd.DataFrame:
    random = np.random.default_rng(0)
    codes = np.array([f"{chr(65 + at % 26)}{at // 26:02}.{at % 10}" for at in range(2000)])
    results = random.normal(100, 20, (9, ROWS)).round(3)
    results[random.random(results.shape) < 0.1] = np.nan
    return pd.DataFrame(
        {
            "visit": np.frombuffer(random.bytes(16 * ROWS).hex().encode(), "S32").astype(str),
            "patient": random.integers(ROWS, 4 * ROWS // 3, ROWS),
            "seen": np.datetime64("2015-01-01T00:00:00") + random.integers(0, 3 * 10**8, ROWS),
            "born": np.datetime64("1930-01-01") + random.integers(0, 30_000, ROWS),
            "diagnosis": codes[random.zipf(1.3, ROWS) % len(codes)],
            "sex": random.choice(["f", "m"], ROWS),
            **{f"result {at}": values for at, values in enumerate(results)},
        }
    )
