"""A spec's analyses and rules against the data, as `evaluate` reports their faults."""

import subprocess
import sys

import numpy as np
import pytest

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.utility.giveaway import giveaways
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.utility.declared import cohort

REAL = cohort(300, 0)
SPEC = """\
version: 2
metrics: {hellinger: {indicator: fidelity, better: lower}}
purposes: {teaching: {indicators: {fidelity: 1}, desired: {hellinger: 1}}}
"""


@pytest.fixture
def evaluate(run, folder):
    def evaluate(more, *arguments, status=0, real=REAL):
        real.to_csv("real.csv", index=False)
        real[::2].to_csv("half.csv", index=False)
        (folder / "spec.yaml").write_text(SPEC + more)
        inputs = ["half.csv", "--real", "real.csv", "--no-references"]
        return run("evaluate", *inputs, *arguments, status=status)

    return evaluate


def test_every_fault_comes_at_once_with_its_line(evaluate):
    more = """\
analyses:
  first:
    model: logistic
    outcome: pressure
    predictors:
      - age
      - [age, stge]
  second: {model: cox, outcome: sex, event: stage, predictors: [age]}
  third: {model: poisson, outcome: noise, predictors: [age]}
rules:
  adult: aeg >= 18
  male: sex = male
  broken: age >= AND 3
  mixed: stage > 3
  code: system('ls') = 0
"""
    said = evaluate(more, status=1).said
    for line, words in [
        (7, "A logistic model's outcome has two values"),
        (10, 'no column "stge". Did you mean "stage"?'),
        (11, '"sex" holds categories'),
        (11, 'but "stage" has 3 values'),
        (12, "holds negative numbers or fractions"),
        (14, 'Did you mean "age"?'),
        (15, "Text goes in single quotes"),
        (16, "does not parse"),
        (17, '"stage" holds categories'),
        (18, "is not allowed"),
    ]:
        assert any(it.startswith(f"{line}:") and words in it for it in said.split("spec.yaml:"))


def test_analyses_and_rules_are_measured_before_a_purpose_weighs_them(evaluate):
    more = "analyses: {a: {model: cox, outcome: months, event: died, predictors: [Age]}}\n"
    found = evaluate(more + "rules: {adult: age >= 18}\n", "--format", "json").json()
    expected = {"interval_overlap", "conclusion_agreement", "survival_gap", "rule_violations"}
    assert expected < set(found["metrics"])


@pytest.mark.slow
def test_a_run_that_uses_neither_loads_neither(folder):
    REAL.to_csv("real.csv", index=False)
    code = (
        "import sys, sdgrank; sdgrank.evaluate('real.csv', 'real.csv', metrics='worst_group');"
        "assert not {'statsmodels', 'sqlglot', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_column_that_gives_the_target_away_is_named(evaluate):
    real = REAL.assign(cause=np.where(REAL.died, REAL.stage, None))
    said = evaluate("", "--target", "died", "--metrics", "auc", real=real).said
    assert 'warning: "cause" alone gives the target "died" away' in said
    assert "gives the target" not in evaluate("", "--target", "died", "--metrics", "auc").said


@pytest.mark.parametrize(
    ("target", "added", "is_found"),
    [
        ("high", {"high": REAL.pressure > 123.45}, True),
        ("high", {"high": REAL.pressure + 3 * REAL.noise > 123.45}, False),
        ("pressure", {"kilopascal": (REAL.pressure / 7.5).round(2)}, True),
        ("pressure", {"again": REAL.pressure + 3 * REAL.noise}, False),
        ("rare", {"rare": REAL.index % 25 == 0}, False),
        ("died", {"pair": [f"p{it // 2}" if it < 20 else f"q{it}" for it in REAL.index]}, False),
    ],
    ids=["a cut", "a noisy cut", "other units", "a close relation", "imbalance", "rare categories"],
)
def test_only_a_column_that_settles_the_target_gives_it_away(target, added, is_found):
    roles = Roles(types={"pair": "categorical"} if "pair" in added else {})
    real = prepare(REAL.assign(**added), roles=roles).real_data.real
    assert bool(giveaways(real, real.names.index(target))) is is_found
