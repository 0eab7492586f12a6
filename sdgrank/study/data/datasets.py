"""A real table as generators get it: typed once, spelled plainly, without its identifiers."""

from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import counted, percent
from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.cache import Cache
from sdgrank.metrics.encoding.table import MISSING, Integers, levels
from sdgrank.metrics.metric import Need
from sdgrank.study.config.model import DatasetEntry, Protocol
from sdgrank.tables.microdata.column import Cells, as_numpy
from sdgrank.tables.microdata.data import Data, read_data
from sdgrank.tables.microdata.kinds import NAMED_AS_ID, infer
from sdgrank.tables.microdata.roles import Kind, Roles, Typing

_SECONDS_A_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    sha256: str
    table: pa.Table = field(repr=False)
    group: str | None
    units: Integers = field(repr=False)
    """Each row's unit, which no split divides: its group, or else the row itself."""
    strata: Integers = field(repr=False)
    """Each unit's stratum."""
    held_out: int
    """How many units each split holds out."""
    roles: Roles
    """With a type for every column, so that all splits read it alike."""
    typing: tuple[Typing, ...]
    """Of the file's columns, also those that are withheld."""
    lacks: Set[Need]
    cache: Cache = field(default_factory=Cache, repr=False)

    @property
    def withheld(self) -> list[str]:
        return [column.name for column in self.typing if column.name not in self.roles.types]


def load_dataset(entry: DatasetEntry, protocol: Protocol) -> Dataset:
    data = read_data(entry.file)
    whole = prepare(data, roles=entry.roles)
    real, roles = whole.real_data.real, whole.real_data.roles
    group = _group_column(entry, data, whole.typing)
    units = np.arange(len(real)) if group is None else _units(data.cells(group))
    _, first_rows = np.unique(units, return_index=True)
    held_out = round(len(first_rows) * protocol.holdout)
    if not 1 <= held_out <= len(first_rows) - 2:
        size = counted(len(first_rows), "row" if group is None else "group")
        raise InputError(
            f"{data.origin} has {size}, too few to hold out {percent(protocol.holdout)} and train "
            "on the rest."
        )
    passed_on = {data.spelled(name) for name in entry.pass_on}
    encoded = dict(zip(real.names, real.values, strict=True))
    columns, types = {}, {}
    for column in whole.typing:
        name = column.name
        if column.kind.measured:
            columns[name], types[name] = (
                _plain(data.cells(name), column.kind, encoded[name]),
                column.kind,
            )
        elif name in passed_on:
            columns[name] = data.table[name].cast(pa.string())
            types[name] = Kind.TEXT if column.kind is Kind.TEXT else Kind.IDENTIFIER
    has_target = roles.target is not None
    strata = levels(real, whole.real_data.target) if has_target else np.zeros(len(real), np.uint8)
    return Dataset(
        entry.name,
        data.sha256 or "",
        pa.table(columns),
        group,
        units,
        strata[first_rows],
        held_out,
        replace(roles, ignore=(), types={name: str(kind) for name, kind in types.items()}),
        whole.typing,
        frozenset(whole.real_data.lacks(tuple(Need))) - {Need.HOLDOUT, Need.STUDY},
    )


def _group_column(entry: DatasetEntry, data: Data, typing: Iterable[Typing]) -> str | None:
    """With a patient's visits on both sides of a split, the privacy metrics would miss a leak."""
    if entry.group:
        return None if entry.group == "none" else data.spelled(entry.group)
    sizes = {}
    for name in (column.name for column in typing if not column.kind.measured):
        cells = data.cells(name)
        # A column that is ignored may be one that cannot be read at all.
        with suppress(InputError):
            is_an_id = infer(cells, data, is_target=False, is_named=False).why == NAMED_AS_ID
            if is_an_id:
                sizes[name] = _units(cells).max() + 1
    # Of a patient's id and a doctor's, the patient's has more values.
    repeating = [name for name, size in sizes.items() if size < data.table.num_rows]
    return max(repeating, key=sizes.__getitem__, default=None)


def _units(cells: Cells) -> Integers:
    """Numbered from 0. A row with a blank is a unit by itself."""
    _, codes = np.unique(as_numpy(cells.distinct), return_inverse=True)
    alone = len(codes) + np.arange(len(cells.positions))
    keys = np.where(cells.is_gap[cells.positions], alone, codes[cells.positions])
    return np.unique(keys, return_inverse=True)[1]


def _plain(cells: Cells, kind: Kind, values: NDArray[Any]) -> Any:
    """Text that any program reads as sdgrank did: decimal points, ISO dates, blanks if missing."""
    if kind is Kind.CATEGORICAL:
        _, first, code = np.unique(values, return_index=True, return_inverse=True)
        return cells.distinct.take(pa.array(cells.positions[first][code], mask=values == MISSING))
    missing = np.isnan(values)
    if kind is Kind.DATE:
        seconds = np.where(missing, 0, values).round().astype(np.int64)
        unit = "s" if (seconds % _SECONDS_A_DAY).any() else "D"
        text = seconds.astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(str)
        return pa.array(text, pa.string(), mask=missing)
    written = cells.distinct.take(pa.array(cells.positions, mask=missing))
    with suppress(pa.ArrowInvalid):
        if np.array_equal(as_numpy(written.cast(pa.float64())), values, equal_nan=True):
            return written
    return pa.array(values, mask=missing).cast(pa.string())
