"""The keys, links and types that SDV's metadata file declares for the tables beside it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted
from sdgrank.spec.model import Columns, LinkedTable
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.linked import LinkedData
from sdgrank.tables.microdata.roles import Kind


def declared_by_sdv(data: LinkedData) -> dict[str, LinkedTable]:
    """Empty if the folder has no `metadata.json`, or that names no relationship."""
    for file in sorted(Path(data.origin).glob("*[Mm]etadata*.json")):
        try:
            document = json.loads(file.read_bytes())
            if isinstance(document, dict) and document.get("relationships"):
                return _tables(document, data, file)
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise InputError(
                f"{file} is not metadata as SDV writes it. Correct it, or move it away."
            ) from None
    return {}


def _tables(document: Any, data: LinkedData, file: Path) -> dict[str, LinkedTable]:
    ours = match_names(document["tables"], data.tables)
    data.require_rows(match_names(data.empty, document["tables"]))
    if lacking := [name for name in document["tables"] if name not in ours]:
        raise InputError(f"{data.origin} has no table {quoted(lacking[0])}, which {file} names.")

    def column(key: Any, table: str) -> str:
        [name, *more] = [key] if isinstance(key, str) else key
        if more:
            raise InputError(
                f"{file}: a key of {quoted(table)} has several columns. Join them into one."
            )
        return data.tables[ours[table]].spelled(name)

    tables = {name: LinkedTable(name) for name in data.tables}
    for name, entry in document["tables"].items():
        links = {
            column(it["child_foreign_key"], name): ours[it["parent_table_name"]]
            for it in document["relationships"]
            if it["child_table_name"] == name
        }
        key, order = entry.get("primary_key"), entry.get("sequence_index")
        is_parent = any(it["parent_table_name"] == name for it in document["relationships"])
        has_key = key and (is_parent or isinstance(key, str))
        kinds = {it: _kind(about) for it, about in entry.get("columns", {}).items()}
        tables[ours[name]] = replace(
            tables[ours[name]],
            key=column(key, name) if has_key else None,
            links=links,
            order=order,
            columns=Columns(types={it: str(kind) for it, kind in kinds.items() if kind}),
        )
    return tables


def _kind(about: Any) -> Kind | None:
    """Numbers and dates are left to the values, which also show how they are written."""
    if about.get("sdtype") in ("categorical", "boolean"):
        return Kind.CATEGORICAL
    return Kind.IDENTIFIER if about.get("sdtype") == "id" or about.get("pii") else None
