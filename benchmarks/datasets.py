"""The public data sets beside the checkout, and random splits of them by person."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from benchmarks.harness import SHARED


@dataclass(frozen=True)
class Dataset:
    name: str
    files: tuple[str, ...]
    columns: dict[str, str] = field(default_factory=dict)
    """What a user would tell `init`: the target, or a time and an event; a person; a weight."""

    @property
    def person(self) -> str | None:
        return self.columns.get("person")

    def read(self) -> pd.DataFrame:
        paths = [SHARED / "data" / file for file in self.files]
        if paths[0].suffix == ".parquet":
            return pd.concat(map(pd.read_parquet, paths), ignore_index=True)
        return pd.concat([pd.read_csv(it, na_values=["N"]) for it in paths], ignore_index=True)


def split(
    table: pd.DataFrame, shares: Sequence[float], seed: int, person: str | None = None
) -> list[pd.DataFrame]:
    """Disjoint parts with these shares of the people."""
    people = np.arange(len(table)) if person is None else pd.factorize(table[person])[0]
    places = np.random.default_rng(seed).permutation(people.max() + 1)[people] / (people.max() + 1)
    part = np.searchsorted(np.cumsum(shares), places, side="right")
    shuffled = np.argsort(places, kind="stable")
    return [
        table.iloc[shuffled[part[shuffled] == it]].reset_index(drop=True)
        for it in range(len(shares))
    ]


DATASETS = (
    Dataset("adult", ("adult/train.csv", "adult/holdout.csv"), {"target": "income"}),
    Dataset("acs", ("acs/ma2019.csv",), {"weight": "PWGTP"}),
    Dataset("banknote", ("banknote.csv",), {"target": "class"}),
    Dataset("baseball players", ("baseball/training/players.parquet",)),
    Dataset("baseball seasons", ("baseball/training/seasons.parquet",), {"person": "players_id"}),
    Dataset("breast cancer", ("breast_cancer_wdbc.csv",), {"target": "target"}),
    Dataset("dermatology", ("dermatology.csv",), {"target": "class"}),
    Dataset("ecoli", ("ecoli.csv",), {"target": "site"}),
    Dataset("flchain", ("clinical/flchain.csv",), {"time": "futime", "event": "death"}),
    Dataset("iris", ("iris.csv",), {"target": "species"}),
    Dataset("jasa", ("clinical/jasa.csv",), {"time": "futime", "event": "fustat"}),
    Dataset("nafld1", ("clinical/nafld1.csv",), {"time": "futime", "event": "status"}),
    Dataset("nafld3", ("clinical/nafld3.csv",), {"person": "id"}),
    Dataset("pbcseq", ("clinical/pbcseq.csv",), {"person": "id", "order": "day"}),
    Dataset("rotterdam", ("clinical/rotterdam.csv",), {"time": "dtime", "event": "death"}),
    Dataset("sd2011", ("sd2011.csv",), {"target": "ls"}),
    Dataset("titanic", ("titanic/raw.csv",), {"target": "Survived"}),
)
