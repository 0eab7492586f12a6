"""Specs and tables for the tests of the analyses."""

import csv
import json
import random
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from sdgrank.ranking.evaluations import Evaluations, Label
from sdgrank.ranking.rank import rank
from sdgrank.spec.document import Document
from sdgrank.spec.load import valid_spec
from sdgrank.spec.model import (
    Better,
    Method,
    MetricSpec,
    Missing,
    Points,
    Purpose,
    Runs,
    Spec,
    Ties,
)


def spec_of(text):
    return valid_spec(Document(text.encode(), "spec.yaml"))


def table_of(metrics, rows):
    """`rows` maps a generator, or (generator, data set, run), to its values."""
    labels = [Label(key) if isinstance(key, str) else Label(*key) for key in rows]
    cells = [[None if it is None else Decimal(str(it)) for it in row] for row in rows.values()]
    return Evaluations(labels, dict(zip(metrics, map(list, zip(*cells, strict=True)), strict=True)))


def simple_spec(desired, extra=""):
    """One purpose, P, with one indicator over metrics of which more is better."""
    metrics = ", ".join(f"{name}: {{indicator: all, better: higher}}" for name in desired)
    weights = ", ".join(f"{name}: {weight}" for name, weight in desired.items())
    purposes = f"{{P: {{indicators: {{all: 1}}, desired: {{{weights}}}}}}}"
    return spec_of(f"version: 1\nmetrics: {{{metrics}}}\npurposes: {purposes}\n{extra}")


def simple_result(desired, rows, extra=""):
    return rank(simple_spec(desired, extra), table_of(desired, rows))


def random_result(seed, *, datasets=None, runs=None, scale=False):
    """A small ranking with many ties, and by chance every feature of the method."""
    draw = random.Random(seed)

    def weights(names):
        parts = [draw.choice([0, 1, 1, 2, 3, 7]) for _ in names]
        parts[0] += 1
        return {name: Fraction(it, sum(parts)) for name, it in zip(names, parts, strict=True)}

    metrics = {}
    for name in "abcdef"[: draw.randint(2, 6)]:
        better = draw.choice(list(Better))
        metrics[name] = MetricSpec(
            name,
            draw.choice("uvw") if metrics else "u",
            better,
            name,
            to=draw.choice([Fraction(3, 10), Fraction(1, 3)]) if better is Better.CLOSER else None,
            precision=draw.choice([None, None, Fraction(1, 5)]),
        )
    names, split = list(metrics), draw.randint(1, len(metrics))
    indicators = weights(list(dict.fromkeys(it.indicator for it in metrics.values())))
    undesired = weights(names[split:]) if names[split:] else {}
    purpose = Purpose("P", indicators, weights(names[:split]), undesired)
    method = Method(draw.choice(list(Ties)), draw.choice(list(Runs)), Missing.WORST)

    def cell():
        return None if draw.random() < 0.03 else draw.randint(0, 6) / 10

    size = draw.randint(3, 6)
    counts = [runs or draw.choice([1, 1, 2, 3]) for _ in range(datasets or draw.choice([1, 1, 2]))]
    rows = {
        (f"g{generator}", f"d{dataset}", str(run)): [cell() for _ in names]
        for generator in range(size)
        for dataset, count in enumerate(counts)
        for run in range(count)
    }
    spec = Spec(metrics, {"P": purpose}, method=method)
    if scale:
        for name, metric in metrics.items():
            ends = Fraction(draw.randint(0, 2), 15), Fraction(draw.randint(3, 7), 11)
            best, worst = sorted(ends, reverse=metric.better is Better.HIGHER)
            metrics[name] = replace(metric, best=best, worst=worst)
        spec = replace(spec, version=2, method=replace(method, points=Points.SCALE))
    return rank(spec, table_of(names, rows))


def write_project(folder, generators, metrics, *, runs=1, datasets=1, purposes=2, seed=0):
    """spec.yaml and evaluations.csv with random values, given the names of both."""
    draw = random.Random(seed)
    kinds = ("utility", "privacy", "fairness")[: len(metrics)]
    lines = ["version: 1", "metrics:"]
    for at, name in enumerate(metrics):
        better = "higher" if at % 2 else "lower"
        lines.append(f"  {name}: {{indicator: {kinds[at % len(kinds)]}, better: {better}}}")
    lines.append("purposes:")
    for number in range(purposes):
        parts = {name: draw.randint(1, 9) for name in metrics}
        desired = ", ".join(f"{name}: {it}/{sum(parts.values())}" for name, it in parts.items())
        indicators = ", ".join(f"{kind}: 1/{len(kinds)}" for kind in kinds)
        lines.append(f"  use-{number}: {{indicators: {{{indicators}}}, desired: {{{desired}}}}}")
    (folder / "spec.yaml").write_text("\n".join(lines) + "\n", "utf-8")
    rows = [["generator", "dataset", "run", *metrics]]
    for name in generators:
        levels = [draw.random() for _ in metrics]
        rows += [
            [name, f"d{dataset}", str(run), *(f"{draw.gauss(it, 0.1):.4f}" for it in levels)]
            for dataset in range(datasets)
            for run in range(runs)
        ]
    (folder / "evaluations.csv").write_text("".join(",".join(it) + "\n" for it in rows), "utf-8")


HOSTILE = "<img src=x onerror=alert(1)> \"'></style></title>[red]*a*|`b` [c](//d) {{7*7}}"


def write_hostile_project(folder):
    """Markup in every name and description."""

    def name(ending):
        return f"{HOSTILE} {ending}"

    metrics = {
        name(it): {"indicator": name(f"i{it}"), "better": "higher", "description": HOSTILE}
        for it in "xy"
    }
    purpose = {
        "description": f"{HOSTILE}\n\x1b[31m\u202e",
        "indicators": {name("ix"): 0.5, name("iy"): 0.5},
        "desired": list(metrics),
        "require": {name("x"): {"min": 0.45}},
    }
    purposes = {name("p"): purpose, name("q"): purpose}
    spec = {"version": 1, "name": HOSTILE, "description": HOSTILE}
    (folder / "spec.yaml").write_text(
        json.dumps({**spec, "metrics": metrics, "purposes": purposes})
    )
    rows = [
        [name(it), name("d"), x, y]
        for it, x, y in zip("abcd", (0.4, 1, 2, 3), (9, 2, 3, 1), strict=True)
    ]
    with (folder / "evaluations.csv").open("w", newline="") as table:
        csv.writer(table).writerows([["generator", "dataset", *metrics], *rows])
