"""How often `worst_group` accuses real rows, and how often it finds a distortion put into them."""

from collections.abc import Iterator

import numpy as np

from benchmarks.datasets import DATASETS, split
from benchmarks.harness import Figure
from sdgrank.evaluation.evaluator import prepare
from sdgrank.evaluation.measure import measure as measured
from sdgrank.metrics.requests import request
from sdgrank.tables.microdata.roles import Roles

SPLITS = 20
WORST_GROUP = request("worst_group", "worst_group")


def _share(work: str, hits: list[bool]) -> Figure:
    return Figure(work, f"{sum(hits)} of {len(hits)}", f"{np.mean(hits):.1%}")


def measure() -> Iterator[Figure]:
    alarms = []
    for dataset in DATASETS:
        table, roles = (
            dataset.read(),
            Roles(person=dataset.person, weight=dataset.columns.get("weight")),
        )
        for seed in range(SPLITS):
            real, other = split(table, [0.5, 0.5], seed, dataset.person)
            alarms.append(
                bool(measured(prepare(real, roles=roles).compare(other), WORST_GROUP).number)
            )
    yield _share(f"False alarms: halves of {len(DATASETS)} public data sets", alarms)

    flchain = next(it for it in DATASETS if it.name == "flchain").read()
    for share in (0.5, 0.125):
        named = []
        for seed in range(SPLITS):
            real, other = split(flchain, [share, share], seed)
            saved = (other["age"] >= 85) & (other.index % 9 > 0)
            other.loc[saved, ["death", "chapter"]] = 0, None
            found = measured(prepare(real).compare(other), WORST_GROUP).details["distortions"]
            named.append(bool(found) and found[0]["text"].startswith("age 85 and over: death"))
        group = share * (flchain["age"] >= 85).sum()
        work = "Named first: flchain with 8 in 9 deaths removed at 85 and over"
        yield _share(f"{work}, a group of about {group:.0f}", named)
