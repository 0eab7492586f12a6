"""Runs in the peers' environment: `linked.py JOB FOLDER` prints SDMetrics' time and values as JSON.

FOLDER holds `real` and `synthetic`, each a folder with players.parquet and seasons.parquet.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import pandas as pd

KEYS = ("id", "players_id")
WORDS = ("country", "team")
LINK = {
    "parent_table_name": "players",
    "parent_primary_key": "id",
    "child_table_name": "seasons",
    "child_foreign_key": "players_id",
}


def metadata(tables):
    def kind(name):
        return "id" if name in KEYS else "categorical" if name in WORDS else "numerical"

    described = {
        name: {"columns": {it: {"sdtype": kind(it)} for it in table}}
        for name, table in tables.items()
    }
    described["players"]["primary_key"] = "id"
    return {"tables": described, "relationships": [LINK]}


def tables(real, synthetic):
    from sdmetrics.column_pairs import ContingencySimilarity, ReferentialIntegrity
    from sdmetrics.reports import QualityReport

    report, start = QualityReport(), time.perf_counter()
    report.generate(real, synthetic, metadata(real), verbose=False)
    seconds = time.perf_counter() - start
    both = real, synthetic
    shapes = report.get_details("Column Shapes")
    joined = (
        it["seasons"].merge(it["players"], left_on="players_id", right_on="id") for it in both
    )
    values = {
        "columns": dict(zip(shapes.Table + "." + shapes.Column, 1 - shapes.Score, strict=True)),
        "cardinality": 1 - report.get_details("Cardinality").Score.item(),
        "key_integrity": ReferentialIntegrity.compute(
            *((it["players"].id, it["seasons"].players_id) for it in both)
        ),
        "linked_pairs": 1 - ContingencySimilarity.compute(*(it[list(WORDS)] for it in joined)),
    }
    return {"seconds": seconds, "values": values}


def five_times(real, synthetic):
    return {"seconds": sum(tables(real, synthetic)["seconds"] for _ in range(5))}


def sequences(real, synthetic):
    from sdmetrics.column_pairs import InterRowMSAS, StatisticMSAS
    from sdmetrics.single_column import SequenceLengthSimilarity

    start = time.perf_counter()
    both = [it["seasons"].sort_values(["players_id", "year"]) for it in (real, synthetic)]
    similarity = SequenceLengthSimilarity.compute(*(it.players_id for it in both))
    for name in both[0].columns.difference([*KEYS, *WORDS]):
        for metric in (InterRowMSAS, StatisticMSAS):
            metric.compute(*((it.players_id, it[name].astype(float)) for it in both))
    return {"seconds": time.perf_counter() - start, "values": {"cardinality": 1 - similarity}}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sides = [
        {file.stem: pd.read_parquet(file) for file in (Path(sys.argv[2]) / side).glob("*.parquet")}
        for side in ("real", "synthetic")
    ]
    print(json.dumps(globals()[sys.argv[1]](*sides)))
