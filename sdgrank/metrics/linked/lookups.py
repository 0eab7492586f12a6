"""The tables that are nobody's, such as a list of drugs, and that a release may therefore copy."""

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE, people_by_level
from sdgrank.metrics.linked.database import Database, ancestor_rows
from sdgrank.metrics.linked.schema import Route

_OWN_ROWS = 0.9
"""With a larger share of the links ending at a row that one person has, the table is personal."""


@cached
def lookup_tables(database: Database) -> frozenset[str]:
    """Those that people's rows lead to and share, and those that only link such tables.

    Any other table may hold people of its own, as one of unknown patients by ward does.
    """
    schema = database.schema
    routes = [
        route
        for name in schema.personal
        for route in schema.routes(name)
        if route[-1].parent not in schema.personal
    ]
    found = {it[-1].parent for it in routes}
    found -= {it[-1].parent for it in routes if _is_personal(database, it)}
    for name in (it for it in schema.tables if it in schema.shared):
        table, about = database.tables[name], schema.tables[name]
        holds_only_keys = {*table.names, *table.withheld} <= {about.key, *about.links}
        if holds_only_keys and about.links and found.issuperset(about.links.values()):
            found.add(name)
    return frozenset(found)


def _is_personal(database: Database, route: Route) -> bool:
    """A household is, since few people share one, and so is a visit's own invoice."""
    links, size = database.links, database.links.sizes[route[-1].parent]
    if route[0].table == database.schema.person:
        return links.people < FEWEST_PEOPLE * size
    rows = ancestor_rows(database, route)
    rows, person = rows[rows >= 0], links.person[route[0].table][rows >= 0]
    is_own = people_by_level(rows, person, size) == 1
    return bool(is_own.sum() >= FEWEST_PEOPLE and np.mean(is_own[rows]) > _OWN_ROWS)
