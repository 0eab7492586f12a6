"""The real data, read and encoded once for any number of synthetic tables."""

from dataclasses import dataclass, replace
from typing import Any

from sdgrank.core.errors import InputError
from sdgrank.evaluation.holdout import holdout_fault
from sdgrank.evaluation.result import Row, Source, extra_columns_note
from sdgrank.evaluation.units import check_units, with_unit_types, with_units
from sdgrank.metrics.context import ALPHA, Comparison, RealData
from sdgrank.metrics.custom.plugins import load_installed
from sdgrank.metrics.encoding.encoder import Encoded, Encoder, learn
from sdgrank.metrics.encoding.table import Table
from sdgrank.metrics.metric import Request
from sdgrank.metrics.requests import computed_metrics, requests
from sdgrank.spec.model import Spec
from sdgrank.tables.microdata.data import Data, read_data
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
        """A synthetic table."""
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
            bad_cells=encoded.bad_cells,
            extra_columns=encoded.extra,
            leaked_identifiers=self.encoder.leaked_identifiers(data),
        )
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
    data = read_data(real, "The real table")
    told = with_unit_types((roles or Roles()).spelled(data.spelled))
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
    if holdout is None:
        return Evaluator(real_data, learnt.encoder, describe(data, table), None)

    held_out = read_data(holdout, "The holdout")
    encoded = learnt.encoder.encode(held_out, strict=True)
    check_units(encoded.table, told, held_out.origin)
    holdout_table = with_units(encoded.table, roles)
    notes = [f"{held_out.origin}: {extra_columns_note(encoded.extra)}"] if encoded.extra else []
    if fault := holdout_fault(table, holdout_table, roles.person):
        real_data = replace(real_data, holdout_fault=fault)
        unit = "people" if roles.person else "rows"
        notes.append(f"{held_out.origin} is not used: {fault}. Hold {unit} out before generating.")
    else:
        real_data = replace(real_data, held_out=holdout_table)
    return Evaluator(
        real_data,
        encoded.encoder,
        describe(data, table),
        describe(held_out, holdout_table),
        tuple(notes),
    )


def describe(data: Data, table: Table) -> Source:
    return Source(
        data.origin, len(table), data.sha256, None if table.person is None else table.people
    )
