"""Seeded tables of invented people, and ways to measure them."""

import numpy as np
import pandas as pd

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.privacy.entries import PRIVACY
from sdgrank.metrics.requests import request, requests
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import measured

ROLES = Roles(quasi_identifiers=("age", "region", "job", "income"), sensitive=("illness", "weight"))
MEASURES = [
    it for it in PRIVACY if it.is_computed and it.group != "leaks" and it.source != "synthpop"
]
"""Those that rise with any leak. The leak tests are bounds, and have tests of their own."""
IDS = [metric.id for metric in MEASURES]


def people(rows, seed):
    random = np.random.default_rng(seed)
    age = random.integers(18, 90, rows)
    weight = np.round(random.normal(60 + age / 5, 12), 1)
    return pd.DataFrame(
        {
            "age": age,
            "income": np.round(random.lognormal(10 + age / 100, 0.5)),
            "height": np.round(random.normal(150 + weight / 4, 8), 1),
            "weight": np.where(random.random(rows) < 0.1, np.nan, weight),
            "region": random.choice(list("ABCDEFGH"), rows),
            "job": np.char.add("job ", np.minimum(random.geometric(0.15, rows), 30).astype(str)),
            "smokes": random.choice(["yes", "no", None], rows, p=[0.2, 0.7, 0.1]),
            "illness": np.where(random.random(rows) < age / 120, "chronic", "none"),
        }
    )


def answers(rows, seed):
    """Few categories, so that most rows occur several times."""
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {f"q{n}": random.choice(["x", "y", "z"], rows, p=[0.7, 0.2, 0.1]) for n in range(6)}
    )


def with_noise(table, share, seed=0):
    """Each numeric column moved by a share of its standard deviation."""
    random, noisy = np.random.default_rng(seed), table.copy()
    for name in table.select_dtypes("number"):
        noisy[name] = table[name] + random.normal(0, share * table[name].std(), len(table))
    return noisy


def scores(real, synthetic, holdout=None, ids=IDS, roles=ROLES):
    return measured(prepare(real, holdout, roles), synthetic, requests(ids))


def score(metric_id, real, synthetic, holdout=None, roles=None, **options):
    wanted = request(metric_id, metric_id, options)
    return measured(prepare(real, holdout, roles), synthetic, [wanted])[metric_id]


def visits(count, seed, first_id=0):
    """People with one to eight rows each, which differ far less than those of two people."""
    random = np.random.default_rng(seed)
    table = people(count, seed).assign(id=first_id + np.arange(count))
    table = table.loc[table.index.repeat(random.integers(1, 9, count))].reset_index(drop=True)
    return table.assign(
        day=random.integers(30, 400, len(table)).cumsum(),
        weight=np.round(table.weight + random.normal(0, 1, len(table)), 1),
    ).assign(day=lambda it: it.day - it.groupby("id").day.transform("min"))


def households(rows, seed):
    """In fours, who share an address and more, and differ a little in what is their own."""
    random, home = np.random.default_rng(seed), np.arange(rows) // 4
    shared = {
        f"home {n}": random.integers(2 + n % 3, size=rows)[home].astype(str) for n in range(12)
    }
    shared |= {name: random.integers(300, size=rows)[home] for name in ("rent", "district")}
    own = {
        name: random.integers(90, size=rows)[home] + random.integers(3, size=rows)
        for name in ("age", "weight")
    }
    return pd.DataFrame(shared | own).sample(frac=1, random_state=random, ignore_index=True)
