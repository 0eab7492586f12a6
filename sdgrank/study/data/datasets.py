"""A study's real data, read and typed once, with the units that no split divides."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import counted, percent
from sdgrank.evaluation.evaluator import Evaluator
from sdgrank.evaluation.result import Source
from sdgrank.metrics.cache import Cache
from sdgrank.metrics.encoding.table import Integers, Table, levels
from sdgrank.metrics.linked.schema import qualified
from sdgrank.metrics.metric import Need
from sdgrank.spec.model import Spec
from sdgrank.study.config.model import Protocol
from sdgrank.study.data.plain import KeyColumn, PlainTable
from sdgrank.tables.microdata.roles import Typing

ONLY = ""
"""The name of a table that is linked to no other."""


@dataclass(frozen=True, eq=False)
class Units:
    """People, or groups of them. Each goes whole to one side of a split."""

    of_rows: Mapping[str, Integers] = field(repr=False)
    """By table, each row's unit. A table that is nobody's has none, and is on both sides."""
    strata: Integers = field(repr=False)
    held_out: int
    """How many each split holds out."""
    column: str | None
    """What tells them apart. None if each row is one."""

    @property
    def trained_on(self) -> int:
        return len(self.strata) - self.held_out


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    source: Source
    tables: Mapping[str, PlainTable]
    units: Units
    people: str | None
    """The table whose rows the person's key names, if there is such a key."""
    spec: Spec | None
    """For its analyses and rules, and the links between tables."""
    typing: tuple[Typing, ...]
    """Of the source's columns, also those that are withheld."""
    lacks: Set[Need]
    lookups: Set[str] = frozenset()
    """The linked tables that a generator may copy."""
    cache: Cache = field(default_factory=Cache, repr=False)

    @property
    def is_linked(self) -> bool:
        return ONLY not in self.tables

    @property
    def given(self) -> dict[str, str]:
        """The type of each column that generators get, as `visits.day` among linked tables."""
        return {
            qualified(table, name): kind
            for table, it in self.tables.items()
            for name, kind in it.given.items()
        }

    @property
    def withheld(self) -> list[Typing]:
        given = self.given
        return [column for column in self.typing if column.name not in given]

    @property
    def stand_ins(self) -> list[str]:
        """The columns whose real keys generators get as running numbers."""
        return [
            qualified(table, name)
            for table, it in self.tables.items()
            for name in it.given
            if isinstance(key := it.columns[name], KeyColumn) and key.labels is None
        ]

    @property
    def target(self) -> str | None:
        return next(filter(None, (it.roles.target for it in self.tables.values())), None)


class Loaded(NamedTuple):
    dataset: Dataset
    whole: Evaluator
    """All the real rows, for checks before the study. It is not sent to workers."""


def lacking(whole: Evaluator) -> frozenset[Need]:
    unmet = frozenset(need for need in Need if whole.real_data.lacks((need,)))
    return unmet - {Need.HOLDOUT, Need.STUDY}


def strata_of(table: Table, target: str | None, units: Integers) -> Integers:
    """Each unit's class of the target, or its quantile, as the unit's first row has it."""
    _, first_rows = np.unique(units, return_index=True)
    if target is None:
        return np.zeros(len(first_rows), np.uint8)
    return levels(table, table.names.index(target))[first_rows]


def held_out_count(units: int, protocol: Protocol, origin: str, noun: str) -> int:
    held_out = round(units * protocol.holdout)
    if not 1 <= held_out <= units - 2:
        raise InputError(
            f"{origin} has {counted(units, noun)}, too few to hold out "
            f"{percent(protocol.holdout)} and train on the rest."
        )
    return held_out
