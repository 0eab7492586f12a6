"""The real data, read and encoded once for any number of synthetic tables."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import percent, quoted, suggestion
from sdgrank.evaluation.result import Source, extra_columns_note
from sdgrank.metrics.context import ALPHA, Comparison, RealData
from sdgrank.metrics.encoding.encoder import Encoder, learn
from sdgrank.metrics.encoding.table import Table, row_hashes
from sdgrank.metrics.metric import Request
from sdgrank.metrics.requests import computed_metrics, requests
from sdgrank.spec.model import Spec
from sdgrank.tables.microdata.data import Data, DataSource, read_data
from sdgrank.tables.microdata.roles import Kind, Roles, Typing


@dataclass(frozen=True)
class Evaluator:
    real_data: RealData
    encoder: Encoder
    real: Source
    holdout: Source | None
    notes: tuple[str, ...] = ()

    @property
    def typing(self) -> tuple[Typing, ...]:
        return self.encoder.typing

    def possible(self) -> tuple[Request, ...]:
        """Every metric that these inputs allow."""
        return requests(m.id for m in computed_metrics() if not self.real_data.lacks(m.needs))

    def compare(self, synthetic: DataSource) -> Comparison:
        data = read_data(synthetic, "The synthetic table")
        return Comparison(self.real_data, self.encoder.encode(data).table)


def prepare(
    real: DataSource,
    holdout: "DataSource | None" = None,
    roles: Roles | None = None,
    seed: int = 0,
    *,
    spec: Spec | None = None,
    alpha: float = ALPHA,
) -> Evaluator:
    data = read_data(real, "The real table")
    roles = _resolve(roles or Roles(), data)
    learnt = learn(data, roles)
    real_data = RealData(learnt.table, None, roles, seed, spec=spec, alpha=alpha)
    if holdout is None:
        return Evaluator(real_data, learnt.encoder, describe(data), None)

    held_out = read_data(holdout, "The holdout")
    encoded = learnt.encoder.encode(held_out)
    notes = [f"{held_out.origin}: {extra_columns_note(encoded.extra)}"] if encoded.extra else []
    if fault := _overlap(learnt.table, encoded.table):
        real_data = replace(real_data, holdout_fault=fault)
        notes.append(f"{held_out.origin} is not used: {fault}. Hold rows out before generating.")
    else:
        real_data = replace(real_data, held_out=encoded.table)
    return Evaluator(real_data, encoded.encoder, describe(data), describe(held_out), tuple(notes))


def describe(data: Data) -> Source:
    return Source(data.origin, data.table.num_rows, data.sha256)


def _resolve(roles: Roles, data: Data) -> Roles:
    """Spell every name as the real table does, and refuse those that it lacks."""

    def all_spelled(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(data.spelled, names)))

    for name, kind in roles.types.items():
        if kind not in list(Kind):
            hint = suggestion(kind, Kind)
            raise InputError(f"The type of {quoted(name)} cannot be {quoted(kind)}. {hint}")
    resolved = Roles(
        None if roles.target is None else data.spelled(roles.target),
        all_spelled(roles.quasi_identifiers),
        all_spelled(roles.sensitive),
        all_spelled(roles.protected),
        all_spelled(roles.ignore),
        {data.spelled(name): kind for name, kind in roles.types.items()},
    )
    for name in resolved.measured:
        if name in resolved.ignore or not Kind(resolved.types.get(name, Kind.NUMERIC)).measured:
            raise InputError(f"The column {quoted(name)} is both named for a metric and left out.")
    return resolved


def _overlap(real: Table, holdout: Table) -> str | None:
    """A holdout drawn from the training rows would make every copy look safe.

    Some rows of a true holdout equal training rows too: about the share of training rows that
    equal another one.
    """
    rows, counts = np.unique(row_hashes(real, 0), return_counts=True)
    held_out = row_hashes(holdout, 0)
    if len(holdout) == len(real) and np.array_equal(np.sort(held_out), np.repeat(rows, counts)):
        return "the holdout is the training table"
    shared = np.isin(held_out, rows).mean()
    by_chance = counts[counts > 1].sum() / len(real)
    noise = 2 * math.sqrt(1 / len(holdout) + 1 / len(real))
    if shared - by_chance > min(0.1 + noise, 0.9):
        return f"{percent(float(shared))} of the holdout's rows are training rows"
    return None
