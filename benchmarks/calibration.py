"""Whether the drafted spec, with nothing edited, ranks tables whose true order is known."""

import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

import sdgrank
from benchmarks.datasets import DATASETS, Dataset, split
from benchmarks.harness import Figure
from sdgrank.drafting.purposes import PURPOSES

TRIALS = 10
LADDER = {"unseen rows": 0, "20% redrawn": 0.2, "50% redrawn": 0.5, "100% redrawn": 1}
INDEPENDENT = ("100% redrawn", "marginals")
NEEDS_RELATIONSHIPS = {it.name for it in PURPOSES if it.needs_relationships}


def redrawn(
    table: pd.DataFrame, share: float, random: np.random.Generator, person: str | None
) -> pd.DataFrame:
    """Each cell is replaced, with this probability, by that of a random row."""

    def damaged(column: pd.Series) -> pd.Series:
        rows = np.arange(len(table))
        donors = np.where(random.random(len(rows)) < share, random.choice(rows, len(rows)), rows)
        return column if column.name == person else column.iloc[donors].set_axis(table.index)

    return table.apply(damaged)


def trial(dataset: Dataset, table: pd.DataFrame, seed: int) -> dict[str, dict[str, int]]:
    """For each purpose, the place of every table that qualifies."""
    real, holdout, unseen = split(table, (0.4, 0.2, 0.4), seed, dataset.person)
    random = np.random.default_rng(seed)
    tables = {name: redrawn(unseen, it, random, dataset.person) for name, it in LADDER.items()}
    tables |= {"marginals": redrawn(real, 1, random, dataset.person), "copy": real}
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        spec = sdgrank.init(folder, real=real, **dataset.columns).spec
        evaluation = sdgrank.evaluate(real, tables, holdout, spec=spec, seed=seed, charts=False)
        purposes = sdgrank.rank(spec, evaluation).to_dict()["purposes"]
    return {
        name: {it["generator"]: it["rank"] for it in outcome["ranking"]}
        for name, outcome in purposes.items()
    }


def outcomes(purpose: str, places: dict[str, int]) -> dict[str, bool]:
    """Excluded tables share the last place, which is in order only for those after the first."""
    ladder = [places.get(name, np.inf) for name in LADDER]
    found = {
        "first": ladder[0] == 1,
        "ordered": ladder[0] < np.inf and all(a < b or b == np.inf for a, b in pairwise(ladder)),
        "copy excluded": "copy" not in places,
    }
    if purpose in NEEDS_RELATIONSHIPS:
        found["independent loses"] = all(places.get(name) != 1 for name in INDEPENDENT)
    return found


def measure(names: tuple[str, ...] = (), trials: int = TRIALS) -> Iterator[Figure]:
    for dataset in (it for it in DATASETS if not names or it.name in names):
        table, right, asked = dataset.read(), Counter(), Counter()
        for seed in range(trials):
            for purpose, places in trial(dataset, table, seed).items():
                found = outcomes(purpose, places)
                asked.update(found.keys())
                right.update(key for key, is_right in found.items() if is_right)
                if not all(found.values()):
                    print(f"{dataset.name}, split {seed}, {purpose}: {places}", file=sys.stderr)
        measured = ", ".join(f"{key} {right[key]} of {count}" for key, count in asked.items())
        share = right["ordered"] / asked["ordered"]
        yield Figure(dataset.name, measured, f"{share:.0%}", "≥ 95%", share >= 0.95)
