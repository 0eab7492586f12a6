"""The Synthetic Data Vault's models."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from .job import Job


def generate(job: Job, model: str = "gaussian_copula", **settings: Any) -> Any:
    columns = {
        name: {"sdtype": "categorical" if name in job.categorical else "numerical"}
        for name in job.train
    }
    described = import_module("sdv.metadata").Metadata.load_from_dict(
        {"tables": {"table": {"columns": columns}}}
    )
    kind = {"gaussian_copula": "GaussianCopula", "ctgan": "CTGAN", "tvae": "TVAE"}[model]
    synthesizer = getattr(import_module("sdv.single_table"), f"{kind}Synthesizer")(
        described, **settings
    )
    if model != "gaussian_copula":
        import_module("torch").manual_seed(job.short_seed("fit"))
    synthesizer.fit({"table": job.train})
    # SDV has no public seed. Left alone it samples from a fixed one, and all repeats are equal.
    synthesizer._set_random_state(job.short_seed("sample"))
    return synthesizer.sample(job.rows)["table"]
