"""Files with keys as an adapter's linked tables, and the way back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from .encoding import Recoded, plain_name
from .job import Part

Generate = Callable[[dict[str, Part], str], Mapping[str, Part]]
"""From the real tables and the name of the table of people to the synthetic tables."""

PEOPLE, ROWS, OWNER = "people", "rows", "person"


def through_database(
    cells: Mapping[str, pd.DataFrame], types: pd.DataFrame, generate: Generate
) -> dict[str, pd.DataFrame]:
    """`types` lists parents first. A table that an adapter returns as it got it stays as it is."""
    described = {
        str(name): it.set_index("column") for name, it in types.groupby("table", sort=False)
    }
    aliases = {name: plain_name("t", at, name) for at, name in enumerate(described)}
    encoded = {name: Recoded(cells[name], it["type"].to_dict()) for name, it in described.items()}
    keys = {name: _column_with(it, "key", "person", "lookup") for name, it in described.items()}
    links = {
        name: {
            plain_name("link", at, str(column)): (str(column), parent)
            for at, (column, parent) in enumerate(it["parent"].dropna().items())
        }
        for name, it in described.items()
    }
    real = {
        aliases[name]: Part(
            it.frame,
            {
                link: pd.Index(cells[parent][keys[parent]]).get_indexer(cells[name][column])
                for link, (column, parent) in links[name].items()
            },
            {link: aliases[parent] for link, (_, parent) in links[name].items()},
            it.categorical,
            it.alias(_column_with(described[name], "order")),
            bool(_column_with(described[name], "lookup")),
        )
        for name, it in encoded.items()
    }
    people = next(name for name, it in described.items() if _column_with(it, "person"))
    made = generate(real, aliases[people])

    tables: dict[str, pd.DataFrame] = {}
    for name, alias in aliases.items():
        if made[alias] is real[alias]:
            tables[name] = cells[name]
            continue
        table = encoded[name].decode(made[alias].frame).reset_index(drop=True)
        if keys[name]:
            table[keys[name]] = np.arange(1, len(table) + 1).astype(str)
        for link, (column, parent) in links[name].items():
            table[column] = tables[parent][keys[parent]].reindex(made[alias].links[link]).to_numpy()
        tables[name] = table[[it for it in cells[name] if it in table]]
    return tables


def through_visits(cells: pd.DataFrame, types: pd.DataFrame, generate: Generate) -> pd.DataFrame:
    """Several rows a person become two tables: what never changes for anyone, and the rest."""
    described = types.set_index("column")
    key, encoded = _column_with(described, "person"), Recoded(cells, described["type"].to_dict())
    owner = pd.factorize(cells[key])[0]
    order = encoded.alias(_column_with(described, "order"))
    changes = encoded.frame.groupby(owner).nunique(dropna=False).max() > 1
    constant = [it for it in encoded.frame if not changes[str(it)] and it != order]
    people = encoded.frame[constant].iloc[np.unique(owner, return_index=True)[1]]
    frames = people.reset_index(drop=True), encoded.frame.drop(columns=constant)
    fixed, varying = (
        Part(it, categorical=[*it.columns.intersection(encoded.categorical)]) for it in frames
    )
    varying = replace(varying, links={OWNER: owner}, parents={OWNER: PEOPLE}, order=order)
    made = generate({PEOPLE: fixed, ROWS: varying}, PEOPLE)

    owner = made[ROWS].links[OWNER]
    halves = made[PEOPLE].frame.iloc[owner], made[ROWS].frame
    table = encoded.decode(pd.concat([it.reset_index(drop=True) for it in halves], axis=1))
    table[key] = owner + 1
    return table[[it for it in cells if it in table]]


def _column_with(described: pd.DataFrame, *roles: str) -> str:
    return next(iter(described.index[described["role"].isin(roles)]), "")
