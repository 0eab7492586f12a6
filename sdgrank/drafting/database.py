"""What a draft says of several rows a person: their order, and a database's keys and links."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted
from sdgrank.drafting.analyses import draft_analysis
from sdgrank.drafting.columns import CHECK_THE_GUESSES, column_lines
from sdgrank.drafting.order import guess_order
from sdgrank.drafting.rules import draft_rules
from sdgrank.evaluation.database.evaluator import DatabaseEvaluator
from sdgrank.metrics.context import RealData
from sdgrank.metrics.linked.database import Database, as_database
from sdgrank.metrics.linked.lookups import lookup_tables
from sdgrank.metrics.linked.parts import (
    ColumnPath,
    find_column,
    home_of,
    joined_table,
    table_data,
)
from sdgrank.metrics.linked.schema import qualified
from sdgrank.spec.model import Analysis
from sdgrank.spec.write import inline
from sdgrank.tables.microdata.roles import Kind, with_guesses


def links_as_codes(database: Database) -> dict[str, str]:
    """A type for each link to a list of codes. No metric would see it through that list."""
    return {
        str(link): str(Kind.CATEGORICAL)
        for link in database.schema.links
        if link.table in database.schema.personal
        and link.parent in lookup_tables(database)
        and not database.tables[link.parent].columns
        and link.column in database.tables[link.table].withheld
    }


def with_order(real_data: RealData) -> RealData:
    """Adds a guessed `order` wherever none was named."""
    real, roles = real_data.real, real_data.roles
    if (database := real.database) is None:
        if roles.order or not roles.person:
            return real_data
        order = guess_order(as_database(real, roles), "")
        return replace(real_data, roles=replace(roles, order=order))
    schema, each = database.schema, dict(database.roles)
    for name in list(schema.personal)[1:]:
        each[name] = replace(each[name], order=each[name].order or guess_order(database, name))
    return replace(real_data, real=replace(real, database=replace(database, roles=each)))


def database_analysis(real_data: RealData, time: str | None, event: str | None) -> Analysis | None:
    """On the table that has the outcome, whose rows the person's own columns may predict too."""
    database, parts = real_data.real.database, table_data(real_data)
    assert database
    person = database.schema.person
    if time and event:
        home = home_of(database, [time, event])
        places = [find_column(database, home, name) for name in (time, event)]
        if not all(it and not it.route for it in places):
            raise InputError(
                f"--time and --event: no table has both {quoted(time)} and {quoted(event)}."
            )
        time, event = (it.column for it in places if it)
    else:
        home = next((name for name, it in parts.items() if it.roles.target), person)
    wanted: dict[str, ColumnPath] = {}
    for route in (it for it in database.schema.routes(home) if it[-1].parent == person):
        for name in database.tables[person].names:
            is_clear = find_column(database, home, name) == ColumnPath(route, name)
            wanted.setdefault(
                name if is_clear else qualified(person, name), ColumnPath(route, name)
            )
    table = joined_table(database, home, wanted)
    analysis = draft_analysis(replace(parts[home], real=table), time, event)
    return analysis and replace(analysis, table=home)


def database_rules(real_data: RealData) -> dict[str, str]:
    """Within each table, and between its dates and those of its ancestors."""
    database = real_data.real.database
    assert database
    rules: dict[str, str] = {}
    uses = Counter(
        it.casefold()
        for table in database.tables.values()
        for it in (*table.names, *table.withheld)
    )

    def unambiguous(table: str, column: str) -> str:
        return column if uses[column.casefold()] == 1 else qualified(table, column)

    for name, part in table_data(real_data).items():
        wanted = {unambiguous(name, it): ColumnPath((), it) for it in part.real.names}
        for route in database.schema.routes(name):
            parent = route[-1].parent
            for it in (it for it in database.tables[parent].columns if it.kind is Kind.DATE):
                wanted.setdefault(unambiguous(parent, it.name), ColumnPath(route, it.name))
        if len(wanted) > 1:
            table = joined_table(database, name, wanted).select(list(wanted))
            rules |= draft_rules(replace(part, real=table))
    return rules


def database_lines(evaluator: DatabaseEvaluator) -> Iterator[str]:
    database = evaluator.database
    yield CHECK_THE_GUESSES
    yield "database:"
    for name, table in database.schema.tables.items():
        typing, roles = evaluator.encoders[name].typing, database.roles[name]
        # Links say whose a row is, whatever else in the table looks like a person's key.
        guessed = replace(with_guesses(roles, typing), person=roles.person, order=None)
        yield f"  {inline(name)}:{_remark(database, name)}"
        yield from _entries(
            {
                "key": table.key,
                "person": name == database.schema.person,
                "links": dict(table.links),
                "order": roles.order,
            }
        )
        keys = {table.key, *table.links}
        typed = [it for it in typing if it.name not in keys or it.kind.measured]
        if typed or guessed.missing:
            yield from (f"    {line}" for line in column_lines(guessed, typed, comments=False))


def _entries(entries: Mapping[str, object]) -> Iterator[str]:
    return (f"    {key}: {inline(value)}" for key, value in entries.items() if value)


def _remark(database: Database, name: str) -> str:
    if name == database.schema.person:
        return "  # a row for each person, who is the unit of every split and leak test"
    if name in database.schema.personal:
        return ""
    if name in lookup_tables(database):
        return "  # nobody's own rows: a release may copy them, so they are not tested for leaks"
    return "  # no link leads from here to a person, so it is tested for leaks by itself"
