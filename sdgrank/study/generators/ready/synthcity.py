"""Synthcity's plugins (Qian, Cebere and van der Schaar, 2023)."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from .job import Job


def generate(job: Job, plugin: str, **settings: Any) -> Any:
    # Its plugins refuse missing values, so each is filled in and flagged in a column beside it.
    train = job.train.copy()
    incomplete = [name for name in job.train if train[name].isna().any()]
    for name in incomplete:
        train[f"{name}_missing"] = train[name].isna().astype(int)
        filler = train[name].mode()[0] if name in job.categorical else train[name].median()
        train[name] = train[name].fillna(filler)
    # The default workspace would leave cached rows in the project's folder.
    plugins = import_module("synthcity.plugins").Plugins(categories=["generic", "privacy"])
    model = plugins.get(
        plugin, random_state=job.short_seed("fit"), workspace=job.scratch, **settings
    ).fit(train)
    synthetic = model.generate(count=job.rows, random_state=job.short_seed("sample")).dataframe()
    for name in incomplete:
        synthetic[name] = synthetic[name].mask(synthetic[f"{name}_missing"] > 0.5)
    return synthetic
