"""Runs in the peer's environment: `dataxid.py FOLDER` prints its time and values as JSON.

Only the fidelity scores are timed, with the peer's default bins, on every row and on all cores.
"""

import json
import sys
import time
from pathlib import Path

import polars as pl
from dataxid_syntheval import SynthEvalConfig
from dataxid_syntheval._discretize import discretize_dataframes
from dataxid_syntheval._fidelity import compute_fidelity


def fidelity(real, synthetic):
    config = SynthEvalConfig()
    binned = discretize_dataframes(
        training=real,
        synthetic=synthetic,
        holdout=None,
        n_bins_univariate=config.n_bins_univariate,
        n_bins_bivariate=config.n_bins_bivariate,
    )
    return compute_fidelity(binned, max_bivariate_pairs=None).per_column


if __name__ == "__main__":
    tables = {path.stem: pl.read_csv(path) for path in Path(sys.argv[1]).glob("*.csv")}
    real, timings = tables.pop("real"), []
    for _ in range(2):
        start = time.perf_counter()
        values = {name: fidelity(real, table) for name, table in tables.items()}
        timings.append(time.perf_counter() - start)
    print(json.dumps({"seconds": min(timings), "values": values}))
