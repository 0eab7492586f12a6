"""Shorthands for measuring under a spec that has only analyses or rules."""

import numpy as np
import pandas as pd

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.requests import request
from sdgrank.spec.model import Analysis, Model, Spec
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import measured


def model(kind, outcome, predictors, event=None, name="main"):
    terms = tuple((it,) if isinstance(it, str) else tuple(it) for it in predictors)
    return Analysis(name, Model(kind), outcome, terms, event)


def under_spec(metric, real, synthetic, *analyses, rules=None, options=None, **roles):
    spec = Spec({}, {}, version=2, analyses={it.name: it for it in analyses}, rules=rules or {})
    evaluator = prepare(pd.DataFrame(real), None, Roles(**roles), spec=spec)
    return measured(evaluator, pd.DataFrame(synthetic), [request("it", metric, options)])["it"]


def coefficients(real, synthetic, analysis, **roles):
    found = under_spec("interval_overlap", real, synthetic, analysis, **roles)
    assert found.reason is None
    return {it["name"]: it for it in found.details["analyses"]["main"]["coefficients"]}


def estimates(table, analysis, **roles):
    """A row for each coefficient: its estimate and its standard error."""
    found = [it["real"] for it in coefficients(table, table, analysis, **roles).values()]
    return np.array([[it["estimate"], (it["high"] - it["low"]) / 3.919927969] for it in found])


def cohort(rows, seed):
    """Made-up patients with an outcome of each kind. Age, being male and the stage raise each."""
    random = np.random.default_rng(seed)
    age = random.integers(40, 90, rows)
    sex = random.choice(["female", "male"], rows, p=[0.6, 0.4])
    stage = random.choice(3, rows, p=[0.6, 0.34, 0.06])
    risk = 0.04 * (age - 65) + 0.6 * (sex == "male") + 0.5 * stage
    lives, followed = random.exponential(40 / np.exp(risk)), random.uniform(10, 60, rows)
    return pd.DataFrame(
        {
            "age": age,
            "sex": sex,
            "stage": np.array(["early", "late", "terminal"])[stage],
            "noise": random.normal(size=rows).round(2),
            "pressure": (120 + 10 * risk + random.normal(0, 8, rows)).round(1),
            "relapse": (random.logistic(risk - 0.5) > 0).astype(int),
            "visits": random.poisson(np.exp(risk)),
            "months": np.ceil(np.minimum(lives, followed)),
            "died": (lives < followed).astype(int),
        }
    )
