"""The Synthetic Data Vault's models: for one table, for linked tables and for sequences."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from .job import Job, LinkedJob, Part, Run

_SINGLE_TABLE = {"gaussian_copula": "GaussianCopula", "ctgan": "CTGAN", "tvae": "TVAE"}
_NEURAL = ("ctgan", "tvae", "par")
_KEY = "key"


def follows_people(settings: Mapping[str, Any]) -> bool:
    return settings.get("model") in ("hma", "par")


def generate(job: Job, model: str = "gaussian_copula", **settings: Any) -> Any:
    if model not in _SINGLE_TABLE:
        sys.exit(f"{model} needs linked tables, or a table whose `person` is declared.")
    _follow_the_seed(job, model)
    described = _metadata({"table": {"columns": _columns(job.train, job.categorical)}})
    kind = getattr(import_module("sdv.single_table"), f"{_SINGLE_TABLE[model]}Synthesizer")
    synthesizer = kind(described, **settings)
    synthesizer.fit({"table": job.train})
    return synthesizer.sample(job.rows)["table"]


def generate_linked(job: LinkedJob, model: str = "hma", **settings: Any) -> dict[str, Part]:
    if model in _SINGLE_TABLE:
        sys.exit(f"{model} makes one table. For linked tables, choose hma or par.")
    _follow_the_seed(job, model)
    return (_hierarchy if model == "hma" else _sequences)(job, settings)


def _hierarchy(job: LinkedJob, settings: Mapping[str, Any]) -> dict[str, Part]:
    tables, frames, relationships = {}, {}, []
    for name, part in job.tables.items():
        links = {
            link: np.where(it < 0, np.nan, it) if it.min() < 0 else it
            for link, it in part.links.items()
        }
        frames[name] = part.frame.assign(**{_KEY: np.arange(len(part.frame))}, **links)
        columns = _columns(part.frame, part.categorical, keys=[_KEY, *links])
        tables[name] = {"columns": columns, "primary_key": _KEY}
        relationships += [
            {
                "parent_table_name": parent,
                "parent_primary_key": _KEY,
                "child_table_name": name,
                "child_foreign_key": link,
            }
            for link, parent in part.parents.items()
        ]
    described = _metadata(tables, relationships=relationships)
    synthesizer = import_module("sdv.multi_table").HMASynthesizer(described, **settings)
    synthesizer.fit(frames)
    synthesizer._numpy_seed = job.short_seed("sample")
    made = synthesizer.sample_scale(1.0)
    return {
        name: Part(
            made[name],
            {
                link: pd.Index(made[parent][_KEY]).get_indexer(made[name][link])
                for link, parent in part.parents.items()
            },
        )
        for name, part in job.tables.items()
    }


def _sequences(job: LinkedJob, settings: Mapping[str, Any]) -> dict[str, Part]:
    """A person's own columns are the context of their rows."""
    people, (name, rows) = job.tables[job.people], [*job.tables.items()][-1]
    if len(job.tables) != 2 or len(rows.links) != 1:
        sys.exit("par makes one table of rows below the table of people. Choose hma.")
    ((link, owner),) = rows.links.items()
    context = people.frame.add_prefix("of_person_")
    frame = rows.frame.join(context.iloc[owner].set_index(rows.frame.index)).assign(**{_KEY: owner})
    categorical = [*rows.categorical, *(f"of_person_{it}" for it in people.categorical)]
    table = {"columns": _columns(frame, categorical, keys=[_KEY]), "sequence_key": _KEY}
    described = _metadata({"table": table | ({"sequence_index": rows.order} if rows.order else {})})
    synthesizer = import_module("sdv.sequential").PARSynthesizer(
        described, context_columns=list(context), **settings
    )
    synthesizer.fit({"table": frame.sort_values([_KEY, *filter(None, [rows.order])])})
    made = synthesizer.sample_sequences(len(people.frame))["table"]
    first_rows = made.drop_duplicates(_KEY)[list(context)].set_axis(list(people.frame), axis=1)
    return {job.people: Part(first_rows), name: Part(made, {link: pd.factorize(made[_KEY])[0]})}


def _columns(frame: Any, categorical: Collection[str], keys: Collection[str] = ()) -> Any:
    kinds = {name: "categorical" if name in categorical else "numerical" for name in frame}
    return {name: {"sdtype": it} for name, it in (kinds | dict.fromkeys(keys, "id")).items()}


def _metadata(tables: Mapping[str, Any], **more: Any) -> Any:
    return import_module("sdv.metadata").Metadata.load_from_dict({"tables": tables, **more})


def _follow_the_seed(run: Run, model: str) -> None:
    """SDV has no public seed. Left alone, it samples from a fixed one and puts missing values on
    the same rows every time. So it is made to draw from NumPy's global generator."""
    vars(import_module("sdv.single_table.base"))["FIXED_RNG_SEED"] = None
    vars(import_module("rdt.transformers.base"))["set_random_states"] = lambda *_: nullcontext()
    if model in _NEURAL:
        import_module("torch").manual_seed(run.short_seed("fit"))
