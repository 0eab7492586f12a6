"""A case at each limit and one just past it, so that moving a limit either way fails a test.

The numbers are written out here on purpose: they are part of the stored formats.
"""

import json

import pytest

from sdgrank.core.canonical import canonical_json
from sdgrank.core.errors import InputError
from sdgrank.ledger.contract import limits
from sdgrank.ledger.contract.decisions import ranked, read_spec
from sdgrank.ledger.contract.notes import check_notes
from sdgrank.ledger.contract.statement import parse
from sdgrank.ranking.evaluations import Evaluations, Label
from sdgrank.spec.document import Document
from tests.building import spec_from
from tests.ledger.chain import AUDITOR, FOUNDER, Chain, some_hash

MIB = 2**20
PURPOSE = {"indicators": {"u": "1"}, "desired": {"m": "1"}}
ANALYSIS = {"model": "linear", "outcome": "y", "predictors": ["x"]}


def metric(name="m", **more):
    return {name: {"indicator": "u", "better": "higher", "column": "c", **more}}


def recorded(version=1, **changes):
    method = {"ties": "min", "runs": "mean", "missing": "error"}
    document = {"version": version, "method": method, "metrics": metric()}
    return read_spec(canonical_json({**document, "purposes": {"p": PURPOSE}, **changes}))


def named(count, value):
    return {f"n{at}": value for at in range(count)}


def metrics(count):
    return metric() | named(count - 1, metric()["m"])


def denominator(size):
    weights = {"m": f"1/{size}", "n0": f"{size - 1}/{size}"}
    return recorded(metrics=metrics(2), purposes={"p": {**PURPOSE, "desired": weights}})


def weights_summing_to(excess):
    purpose = {**PURPOSE, "desired": {"m": f"1.{excess:012}"}}
    return spec_from(json.dumps({"version": 1, "metrics": metric(), "purposes": {"p": purpose}}))


def entries(count):
    # The rest of the spec holds 17 entries.
    return recorded(generators=[f"{at:05}" for at in range(count - 17)])


def table(generator="g", value="1"):
    rows = [[generator, "", "", False, "", value]]
    document = {"format": "sdgrank-evaluations/1", "metrics": ["m"], "rows": rows}
    return ranked(recorded(), document, [])


def cells(version):
    return lambda count: limits.BY_SPEC_VERSION[version].check_table({"rows": [0] * count})


def work(version, required=None, **more):
    """Rows, for 100 purposes that each use one metric."""

    def check(rows):
        purpose = {**PURPOSE, **({"require": {"m": required}} if required else {})}
        spec = recorded(version, metrics=metric(**more), purposes=named(100, purpose))
        labels = [Label("g", "", str(at)) for at in range(rows)]
        limits.BY_SPEC_VERSION[version].check_work(spec, Evaluations(labels, {}), spec.purposes)

    return check


def statement(kind, body):
    return parse(Chain().signed(kind, body, FOUNDER))


def statement_of_size(size):
    def padded(length):
        return Chain().signed("spec", {"spec": {"x": "x" * length}, "reason": ""}, AUDITOR)

    return parse(padded(size - len(padded(0))))


def nested(depth):
    return {} if depth == 1 else {"x": nested(depth - 1)}


def audit(**changes):
    body = {"through": 1, "consistent": True, "purposes": [], "findings": [], "accepted": []}
    return statement("audit", body | changes)


def detail(length):
    rows = [["g", "", "", False, "", "1"]]
    notes = {"leaks": [["g", "", "", "found", 1, None, "x" * length]], "budgets": []}
    return check_notes(notes, {"rows": rows})


def abandoning(count):
    pin = {"ledger": some_hash("a"), "length": 1, "head": some_hash("a")}
    return statement("abandon", {"pins": [pin] * count, "reason": "x"})


LIMITS = {
    "metrics": (2000, lambda n: recorded(metrics=metrics(n))),
    "purposes": (500, lambda n: recorded(purposes=named(n, PURPOSE))),
    "denominator": (10**40, denominator),
    "rounding of weights": (1000, weights_summing_to),
    "nesting of a file": (20, lambda n: Document(b"[" * n + b"]" * n, "spec.yaml")),
    "entries": (50_000, entries),
    "name in a spec": (200, lambda n: recorded(purposes={"p" * n: PURPOSE})),
    "label": (200, lambda n: table(generator="g" * n)),
    "digits": (100, lambda n: table(value="1" * n)),
    "large exponent": (300, lambda n: table(value="1" + "0" * n)),
    "small exponent": (400, lambda n: table(value="0." + "0" * (n - 1) + "1")),
    "cells": (250_000, cells(1)),
    "steps": (20_000, work(1)),
    "steps with rounding": (2000, work(1, precision="1")),
    "rankings": (4 * MIB, limits.check_rankings),
    "statement": (4 * MIB, statement_of_size),
    "depth": (10, lambda n: statement("spec", {"spec": nested(n - 2), "reason": ""})),
    "integer": (10**15 - 1, lambda n: audit(through=n)),
    "reason": (4000, lambda n: statement("spec", {"spec": {}, "reason": "x" * n})),
    "name in a statement": (200, lambda n: audit(purposes=["x" * n])),
    "list": (1000, lambda n: audit(purposes=["x"] * n)),
    "2: analyses": (500, lambda n: recorded(2, analyses=named(n, ANALYSIS))),
    "2: predictors": (
        500,
        lambda n: recorded(2, analyses={"a": {**ANALYSIS, "predictors": list(named(n, 0))}}),
    ),
    "2: rules": (2000, lambda n: recorded(2, rules=named(n, "x"))),
    "2: length of a rule": (10_000, lambda n: recorded(2, rules={"r": "x" * n})),
    "2: tables": (
        500,
        lambda n: recorded(
            2, database=named(n - 1, {"person": "false"}) | {"people": {"person": "true"}}
        ),
    ),
    "2: detail of a verdict": (4000, detail),
    "2: pins abandoned": (1000, abandoning),
    "2: cells": (500_000, cells(2)),
    "2: steps": (5000, work(2)),
    "2: steps with rounding": (1000, work(2, precision="1")),
    "2: steps with a row to beat": (1000, work(2, {"beats": "r"})),
}


@pytest.mark.parametrize("name", LIMITS)
def test_the_limit_is_accepted_and_one_more_is_refused(name):
    most, attempt = LIMITS[name]
    attempt(most)
    with pytest.raises(InputError, match=r"limit|at most|not 1\."):
        attempt(most + 1)
