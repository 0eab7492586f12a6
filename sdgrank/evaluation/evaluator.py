"""The real data, read and encoded once for any number of synthetic tables."""

from dataclasses import dataclass, replace
from typing import Any

from sdgrank.core.errors import InputError
from sdgrank.evaluation.holdout import holdout_fault
from sdgrank.evaluation.result import Row, Source, holdout_notes, unmatched_notes
from sdgrank.evaluation.units import check_units, with_unit_types, with_units
from sdgrank.metrics.context import ALPHA, Comparison, RealData
from sdgrank.metrics.custom.plugins import load_installed
from sdgrank.metrics.encoding.encoder import Encoded, Encoder, learn
from sdgrank.metrics.encoding.table import Table
from sdgrank.metrics.metric import Request
from sdgrank.metrics.requests import computed_metrics, requests
from sdgrank.spec.model import Spec
from sdgrank.tables.microdata.data import Data, read_data, release_memory
from sdgrank.tables.microdata.linked import AnySource, holds_tables
from sdgrank.tables.microdata.roles import Roles, Typing, with_guesses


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
        load_installed()
        return requests(m.id for m in computed_metrics() if not self.real_data.lacks(m.needs))

    def encode(self, data: Data) -> Encoded:
        """Encode a synthetic table by the real table's rules."""
        encoded = self.encoder.encode(data)
        return replace(encoded, table=with_units(encoded.table, self.real_data.roles))

    def read(self, name: str, source: Any, origin: str) -> tuple[Row, Table]:
        """A synthetic table, and its row with no values yet."""
        data = read_data(source, origin)
        encoded = self.encode(data)
        row = Row(
            name,
            describe(data, encoded.table),
            {},
            notes=unmatched_notes(encoded.unmatched),
            bad_cells=encoded.bad_cells,
            extra_columns=encoded.extra,
        )
        del data
        release_memory()
        return row, encoded.table

    def compare(self, synthetic: AnySource) -> Comparison:
        return Comparison(self.real_data, self.read("", synthetic, "The synthetic table")[1])


def prepare(
    real: AnySource,
    holdout: "AnySource | None" = None,
    roles: Roles | None = None,
    seed: int = 0,
    *,
    spec: Spec | None = None,
    alpha: float = ALPHA,
) -> Evaluator:
    """`real` is one table, or linked tables: a folder, a database or a mapping by name."""
    if (spec and spec.database) or holds_tables(real):
        from sdgrank.evaluation.database.evaluator import prepare_database  # It imports this one.

        return prepare_database(real, holdout, roles or Roles(), seed, spec, alpha)
    evaluator, told = _learn(read_data(real, "The real table"), roles or Roles(), seed, spec, alpha)
    if holdout is not None:
        evaluator = _with_holdout(evaluator, read_data(holdout, "The holdout"), told)
    release_memory()
    return evaluator


def _learn(
    data: Data, roles: Roles, seed: int, spec: Spec | None, alpha: float
) -> tuple[Evaluator, Roles]:
    """Also returns the roles as the user gave them, before any guess."""
    told = with_unit_types(roles.spelled(data.spelled))
    learnt = learn(data, told)
    if not learnt.table.columns:
        raise InputError(
            f"{data.origin} has no column to measure: each is an identifier, free text or "
            "ignored. Say what they hold with --type or columns.types."
        )
    check_units(learnt.table, told, data.origin)
    # Taking one person's rows for strangers' would give a wrong verdict, so the guess is used.
    roles = replace(told, person=with_guesses(told, learnt.encoder.typing).person)
    table = with_units(learnt.table, roles)
    real_data = RealData(table, None, roles, seed, spec=spec, alpha=alpha)
    return Evaluator(real_data, learnt.encoder, describe(data, table), None), told


def _with_holdout(evaluator: Evaluator, data: Data, told: Roles) -> Evaluator:
    real_data, roles = evaluator.real_data, evaluator.real_data.roles
    encoded = evaluator.encoder.encode(data, strict=True)
    check_units(encoded.table, told, data.origin)
    table = with_units(encoded.table, roles)
    notes = holdout_notes(data.origin, encoded.extra, encoded.unmatched)
    if fault := holdout_fault(real_data.real, table, roles.person):
        real_data = replace(real_data, holdout_fault=fault)
        unit = "people" if roles.person else "rows"
        notes.append(f"{data.origin} is not used: {fault}. Hold {unit} out before generating.")
    else:
        real_data = replace(real_data, held_out=table)
    return Evaluator(real_data, encoded.encoder, evaluator.real, describe(data, table), (*notes,))


def describe(data: Data, table: Table) -> Source:
    return Source(
        data.origin, len(table), data.sha256, None if table.person is None else table.people
    )
