"""A data set cut into training rows, a holdout and unseen rows, and the verdict on any table."""

import contextlib
import hashlib
import io
import pickle
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from benchmarks.datasets import Dataset, split
from benchmarks.harness import ROOT
from benchmarks.leaks.generators import Frame, Random
from sdgrank.core.files import replacing
from sdgrank.evaluation.evaluator import Evaluator, prepare
from sdgrank.evaluation.measure import measure
from sdgrank.evaluation.verdict import leak_verdict
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.requests import requests
from sdgrank.ranking.leak_verdict import LeakVerdict
from sdgrank.study.generators.ready.main import generate
from sdgrank.tables.microdata.roles import Kind, Roles

T = TypeVar("T")

CACHE = Path(tempfile.gettempdir(), "sdgrank-leaks")
SHARES = (0.3, 0.1, 0.6)
MOST_ROWS = 50_000
CART_CODE = "sdgrank/study/generators/ready/cart/*.py"
TESTED_CODE = (
    CART_CODE,
    "sdgrank/metrics/privacy/leaks/*.py",
    "sdgrank/metrics/algorithms/linkage.py",
    "sdgrank/evaluation/verdict.py",
    "benchmarks/leaks/cases.py",
    "benchmarks/leaks/generators.py",
    "benchmarks/leaks/splits.py",
)
TESTS = requests(["copied_people", "membership_advantage", "leaked_identifiers", "inference"])


def kept(name: str, sources: tuple[str, ...], compute: Callable[[], T]) -> T:
    """Computed once for each state of these source files, so that a run can be resumed."""
    files = sorted(file for pattern in sources for file in ROOT.glob(pattern))
    state = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:10]
    file = CACHE / f"{name} {state}.pickle"
    if not file.exists():
        CACHE.mkdir(0o700, exist_ok=True)
        content = pickle.dumps(compute())
        with replacing(file) as stream:
            stream.write(content)
    result: T = pickle.loads(file.read_bytes())
    return result


@dataclass(frozen=True)
class Split:
    """The frames hold the measured columns alone, and their index is each row's person.

    So no leak is found by its names or ids, unless a case puts them back.
    """

    name: str
    seed: int
    evaluator: Evaluator
    real: Frame
    holdout: Frame
    unseen: Frame
    """About twice as many people as `real` has."""

    @classmethod
    def of(cls, dataset: Dataset, seed: int, sizes: tuple[int, ...] = ()) -> "Split":
        """`sizes` gives the people of each part, in place of the usual shares."""
        table = dataset.read()
        shares = (
            np.divide(sizes, len(table))
            if sizes
            else np.multiply(SHARES, min(1, MOST_ROWS / len(table)))
        )
        parts = split(table, list(shares), seed, dataset.person)
        told = Roles(person=dataset.person, order=dataset.columns.get("order"))
        kinds = {it.name: it.kind for it in prepare(parts[0], None, told).typing}
        names = [name for name, kind in kinds.items() if kind.measured]
        sensitive = dataset.columns.get("target") or dataset.columns.get("event") or names[-1]
        evaluator = prepare(*parts[:2], replace(told, sensitive=(sensitive,)), seed)
        frames, first = [], 0
        for part in parts:
            people = pd.factorize(part[dataset.person])[0] if dataset.person else part.index
            dates = {it: pd.to_datetime(part[it]) for it in names if kinds[it] is Kind.DATE}
            frames.append(part[names].assign(**dates).set_axis(first + people))
            first += people.max() + 1
        return cls(dataset.name, seed, evaluator, *frames)

    @property
    def people(self) -> int:
        return self.evaluator.real_data.real.people

    @cached_property
    def fresh(self) -> Frame:
        return first_people(self.unseen, self.people)

    @cached_property
    def cart(self) -> Frame:
        """From the built-in smoothed CART."""

        def make() -> Frame:
            kinds = {it.name: str(it.kind) for it in self.evaluator.typing}
            cells = pd.read_csv(io.StringIO(self.real.to_csv(index=False)), dtype=str)
            with contextlib.redirect_stderr(io.StringIO()):
                made = generate("cart", cells, kinds, len(cells), self.seed)
            dates = [name for name in made if kinds[name] == "date"]
            return pd.read_csv(io.StringIO(made.to_csv(index=False)), parse_dates=dates)

        return self.as_people(
            kept(f"cart {self.name} {self.seed} {self.real.shape}", (CART_CODE,), make)
        )

    def as_people(self, rows: Frame) -> Frame:
        """A generator's rows, dealt out to as many people as the real rows have."""
        return rows.set_axis(-1 - self.real.index[: len(rows)])

    def some(self, count: int, random: Random) -> Frame:
        chosen = random.permutation(self.real.index.unique())[:count]
        return self.real[self.real.index.isin(chosen)]

    def verdict(self, table: Frame, *, holdout: bool = True, runs: int = 1) -> LeakVerdict:
        """`runs` share the false alarms, as those of a study do."""
        real_data = self.evaluator.real_data
        if person := real_data.roles.person:
            table = table.assign(**{person: 1 + pd.factorize(table.index)[0]})
        if not holdout or runs > 1:
            held_out = real_data.held_out if holdout else None
            real_data = replace(real_data, held_out=held_out, alpha=real_data.alpha / runs)
        synthetic = self.evaluator.compare(table.reset_index(drop=True)).synthetic
        return verdict_on(Comparison(real_data, synthetic))


def verdict_on(comparison: Comparison) -> LeakVerdict:
    verdict = leak_verdict({it.name: measure(comparison, it) for it in TESTS}, TESTS)
    assert verdict
    return verdict


def first_people(rows: Frame, count: int) -> Frame:
    return rows[pd.factorize(rows.index)[0] < count]


def planted(rows: Frame, background: Frame) -> Frame:
    """The background with as many of its people replaced."""
    return pd.concat([rows, background[pd.factorize(background.index)[0] >= rows.index.nunique()]])


def generator(name: str, seed: int) -> Random:
    return np.random.default_rng([seed, *name.encode()])
