"""A database as single tables, for the metrics that know only those."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import MISSING, Column, Table
from sdgrank.metrics.linked.database import Database, ancestor_rows
from sdgrank.metrics.linked.lookups import lookup_tables
from sdgrank.metrics.linked.schema import Route, qualified
from sdgrank.metrics.metric import DECLARED_NEEDS, Family, Metric
from sdgrank.spec.model import Spec
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.roles import Kind


class View(Enum):
    PLAIN = auto()
    PERSONAL = auto()
    """The tables that can expose people, with their links to those that cannot as categories."""
    JOINED = auto()
    """The tables that analyses and rules are about, with the ancestors' columns that they name."""

    @classmethod
    def of(cls, metric: Metric) -> "View":
        if DECLARED_NEEDS & set(metric.needs):
            return cls.JOINED
        return cls.PERSONAL if metric.family is Family.PRIVACY else cls.PLAIN


class ColumnPath(NamedTuple):
    """Where a column is, seen from some table: the route is empty for one of its own."""

    route: Route
    column: str


class _Part(NamedTuple):
    real_data: RealData
    table_of: Callable[[Database], Table]


@cached
def table_comparisons(comparison: Comparison, view: View = View.PLAIN) -> dict[str, Comparison]:
    """By table. Unlike elsewhere, a synthetic table may have no rows, and a table no columns."""
    if (synthetic := comparison.synthetic.database) is None:
        return {"": comparison}
    parts = _parts(comparison.real_data, view)
    return {name: Comparison(it.real_data, it.table_of(synthetic)) for name, it in parts.items()}


def table_data(real_data: RealData, view: View = View.PLAIN) -> dict[str, RealData]:
    if real_data.real.database is None:
        return {"": real_data}
    return {name: it.real_data for name, it in _parts(real_data, view).items()}


@cached
def _parts(real_data: RealData, view: View) -> dict[str, _Part]:
    database = real_data.real.database
    assert database
    names = [name for name, table in database.tables.items() if len(table)]

    def part(name: str, table_of: Callable[[Database], Table], **changes: Any) -> _Part:
        whole = real_data.held_out.database if real_data.held_out else None
        held_out = table_of(whole) if whole and name in whole.schema.personal else None
        own = replace(
            real_data,
            real=table_of(database),
            held_out=held_out or None,
            roles=database.roles[name],
            **changes,
        )
        return _Part(own, table_of)

    if view is View.PLAIN:
        return {name: part(name, partial(_own_table, name=name)) for name in names}
    if view is View.PERSONAL:
        left_out = lookup_tables(database)
        names = [name for name in names if name not in left_out]
        alpha = real_data.alpha / len(names)
        return {
            name: part(name, partial(_with_links_as_codes, name=name, real=database), alpha=alpha)
            for name in names
        }
    return {
        name: part(name, partial(joined_table, name=name, wanted=wanted), spec=spec)
        for name, (spec, wanted) in _shares_of_spec(database, real_data.spec).items()
        if name in names
    }


def _own_table(database: Database, name: str) -> Table:
    return database.tables[name]


def _with_links_as_codes(database: Database, name: str, real: Database) -> Table:
    """A drug's code identifies nobody, but which drugs someone takes may single them out."""
    table, left_out = database.tables[name], lookup_tables(real)
    for link in (it for it in real.schema.links_of(name) if it.parent in left_out):
        if link.column not in real.tables[name].withheld:
            continue
        known = pc.unique(
            real.tables[link.parent].withheld[real.schema.tables[link.parent].key or ""]
        )
        withheld = dict(table.withheld)
        text = withheld.pop(link.column, pa.nulls(len(table), pa.string()))
        codes = pc.index_in(text, known).fill_null(len(known)).to_numpy() + 1
        table = replace(
            table,
            columns=(
                *table.columns,
                Column(link.column, Kind.CATEGORICAL, tuple(known.to_pylist())),
            ),
            values=(*table.values, np.where(text.is_valid(), codes, MISSING)),
            withheld=withheld,
            unseen={**table.unseen, link.column: ("any other",)},
        )
    return table


def find_column(database: Database, table: str, name: str) -> ColumnPath | None:
    """Among a table's own columns, and then its ancestors'. `patients.age` names its table."""
    for route in ((), *sorted(database.schema.routes(table), key=len)):
        holder = database.tables[at := route[-1].parent if route else table]
        columns = [*holder.names, *holder.withheld]
        spellings = {qualified(at, it): it for it in columns} | {it: it for it in columns}
        if found := match_names([name], spellings):
            return ColumnPath(route, spellings[found[name]])
    return None


def home_of(database: Database, columns: Iterable[str], table: str | None = None) -> str:
    """The highest table from which most of these columns can be reached, unless one is named."""
    names = list(columns)
    return table or max(
        sorted(database.tables, key=lambda it: it not in database.schema.personal),
        key=lambda it: sum(find_column(database, it, name) is not None for name in names),
    )


def _shares_of_spec(
    database: Database, spec: Spec | None
) -> dict[str, tuple[Spec, dict[str, ColumnPath]]]:
    """For each table its analyses and rules, and the columns that they name."""
    if spec is None:
        return {}
    analysed = {name: it.columns for name, it in spec.analyses.items()}
    ruled = {name: _columns_of_rule(condition) for name, condition in spec.rules.items()}
    analysed_in = {n: home_of(database, it, spec.analyses[n].table) for n, it in analysed.items()}
    ruled_in = {name: home_of(database, it) for name, it in ruled.items()}
    shares = {}
    for table in (
        it for it in database.tables if it in {*analysed_in.values(), *ruled_in.values()}
    ):
        analyses = {name: it for name, it in spec.analyses.items() if analysed_in[name] == table}
        rules = {name: it for name, it in spec.rules.items() if ruled_in[name] == table}
        named = [*(analysed[it] for it in analyses), *(ruled[it] for it in rules)]
        found = {name: find_column(database, table, name) for names in named for name in names}
        wanted = {name: it for name, it in found.items() if it}
        shares[table] = replace(spec, analyses=analyses, rules=rules), wanted
    return shares


def _columns_of_rule(condition: str) -> list[str]:
    from sdgrank.metrics.utility.rules.syntax import RuleError, columns_of  # It loads sqlglot.

    try:
        return columns_of(condition)
    except RuleError:  # Checking the rule says what is wrong with it.
        return []


def joined_table(database: Database, name: str, wanted: Mapping[str, ColumnPath]) -> Table:
    """The table with each wanted column under the name that it was wanted by."""
    table = database.tables[name]
    columns, values = list(table.columns), list(table.values)
    withheld, unseen = dict(table.withheld), dict(table.unseen)
    for alias, (route, column) in wanted.items():
        if not route and match_names([alias], [column]):
            continue
        holder = database.tables[route[-1].parent] if route else table
        if column in holder.names:
            index = holder.names.index(column)
            columns.append(replace(holder.columns[index], name=alias))
            values.append(database.joined(route, index) if route else holder.values[index])
            unseen[alias] = holder.unseen.get(column, ())
        elif column in holder.withheld:
            rows = ancestor_rows(database, route) if route else np.arange(len(table))
            withheld[alias] = holder.withheld[column].take(pa.array(rows, mask=rows < 0))
    return replace(
        table, columns=tuple(columns), values=tuple(values), withheld=withheld, unseen=unseen
    )
