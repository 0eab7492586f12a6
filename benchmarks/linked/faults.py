"""What the drafted spec says of strangers, scrambled histories, orphans and a re-keyed copy."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import sdgrank
from benchmarks.datasets import split
from benchmarks.harness import SHARED, Figure

Tables = Mapping[str, pd.DataFrame]
PURPOSE = "education"
SHOWN = ("key_integrity", "transitions", "linked_dependence", "linked_detection", "copied_people")


@dataclass(frozen=True)
class Cohort:
    keys: Mapping[str, str]
    """By file, the column that names the person. The last file has several rows for each."""

    def read(self) -> Tables:
        readers = {"csv": pd.read_csv, "parquet": pd.read_parquet}
        return {it: readers[it.split(".")[-1]](SHARED / "data" / it) for it in self.keys}


COHORTS = {
    "pbcseq": Cohort({"clinical/pbcseq.csv": "id"}),
    "nafld": Cohort({"clinical/nafld1.csv": "id", "clinical/nafld3.csv": "id"}),
    "baseball": Cohort(
        {
            "baseball/training/players.parquet": "id",
            "baseball/training/seasons.parquet": "players_id",
        }
    ),
}


def measure() -> Iterator[Figure]:
    for name in COHORTS if SHARED.is_dir() else ():
        measured, ranking = judge(name)
        for row in (it for it in measured.evaluation.rows if not it.reference):
            values = ", ".join(
                f"`{it}` {round(row.values[it].number, 2) + 0:g}"
                for it in SHOWN
                if it in row.values
            )
            score = scores(ranking).get(row.name)
            yield Figure(
                f"{name}, {row.name}", values, "excluded" if score is None else f"{score:.0f}"
            )


def scores(ranking: Any) -> dict[str, float]:
    """Out of 100, for those who qualify."""
    outcome = ranking.purposes[PURPOSE]
    return {it.generator: float(it.score / sum(outcome.weights.values())) for it in outcome.ranking}


def judge(name: str, seed: int = 0) -> tuple[Any, Any]:
    """The evaluation and the ranking, with nothing told and nothing edited."""
    keys, tables = COHORTS[name].keys, COHORTS[name].read()
    first, last = next(iter(keys)), next(reversed(list(keys)))
    real, holdout, strangers = (
        {file: it[it[keys[file]].isin(part[keys[first]])] for file, it in tables.items()}
        for part in split(tables[first], [1 / 3] * 3, seed, keys[first])
    )
    random, people = np.random.default_rng(seed), real[first][keys[first]].unique()
    new_keys = dict(zip(people, random.permutation(len(people)) + 1, strict=True))
    synthetic = {
        "strangers": strangers,
        "scrambled": strangers
        | {
            last: strangers[last].assign(
                **{keys[last]: random.permutation(strangers[last][keys[last]])}
            )
        },
        "orphans": strangers | {first: strangers[first].sample(frac=0.6, random_state=seed)},
        "re-keyed": {
            file: it.assign(**{keys[file]: it[keys[file]].map(new_keys)})
            for file, it in real.items()
        },
    }
    if first == last:
        del synthetic["orphans"]

    def given(tables: Tables) -> Any:
        named = {file.split("/")[-1].split(".")[0]: it for file, it in tables.items()}
        return named if len(named) > 1 else tables[first]

    with tempfile.TemporaryDirectory() as folder:
        spec = sdgrank.load_spec(sdgrank.init(folder, real=given(real)).spec)
    made = {name: given(it) for name, it in synthetic.items()}
    measured = sdgrank.evaluate(given(real), made, given(holdout), spec=spec, charts=False)
    return measured, sdgrank.rank(spec, measured)
