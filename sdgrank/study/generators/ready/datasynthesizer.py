"""DataSynthesizer (Ping, Stoyanovich and Howe, 2017)."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from multiprocessing.pool import Pool
from typing import Any

from .job import Job


def generate(job: Job, mode: str = "correlated", epsilon: float = 0.1, parents: int = 2) -> Any:
    describer = import_module("DataSynthesizer.DataDescriber").DataDescriber()
    generator = import_module("DataSynthesizer.DataGenerator").DataGenerator()
    _take_over_seed_and_threads(job)
    train, description = str(job.scratch / "train.csv"), str(job.scratch / "description.json")
    job.train.to_csv(train, index=False)
    settings = {
        "epsilon": epsilon,
        "attribute_to_datatype": dict.fromkeys(job.categorical, "String"),
        "attribute_to_is_categorical": dict.fromkeys(job.categorical, True),
        # Else a measurement whose values happen to differ is replaced by 0, 1, 2 and so on.
        "attribute_to_is_candidate_key": dict.fromkeys(job.train, False),
    }
    if mode == "independent":
        describer.describe_dataset_in_independent_attribute_mode(train, **settings)
        sample = generator.generate_dataset_in_independent_mode
    else:
        describer.describe_dataset_in_correlated_attribute_mode(train, k=parents, **settings)
        sample = generator.generate_dataset_in_correlated_attribute_mode
    describer.save_dataset_description_to_file(description)
    sample(job.rows, description)
    return generator.synthetic_dataset


def _take_over_seed_and_threads(job: Job) -> None:
    """It has no setting for its processes, and at each step resets the seed to one of 32 bits."""
    for name in ("DataDescriber", "DataGenerator", "lib.PrivBayes", "lib.utils"):
        vars(import_module(f"DataSynthesizer.{name}"))["set_random_seed"] = lambda seed: None
    vars(import_module("DataSynthesizer.lib.PrivBayes"))["Pool"] = partial(Pool, job.threads)
