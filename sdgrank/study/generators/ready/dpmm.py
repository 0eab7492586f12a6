"""The differentially private models of dpmm.

Their noise comes from OpenDP, which takes no seed, so no run can be made again. The categories, the
rounded ranges, which columns have missing values and the number of rows are taken from the real
table, and so lie outside the guarantee.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from .job import Job

BINNING_SHARE = 0.1
"""The share of epsilon that is spent on the bins. The model gets the rest."""


def generate(model: str, job: Job, epsilon: float = 1, bins: int = 20, **more: Any) -> Any:
    chance = np.random.RandomState(job.seed_words("fit"))
    numeric = [name for name in job.train if name not in job.categorical]
    budget = epsilon * BINNING_SHARE if numeric else 0
    columns: dict[str, _Bins | _Levels] = {
        str(name): _Bins(cells, bins, budget / len(numeric), chance)
        if name in numeric
        else _Levels(cells)
        for name, cells in job.train.items()
    }
    # The usual 1e-5 would allow a table of millions to give dozens of people away.
    settings = {"delta": min(1e-5, 0.1 / len(job.train)), "n_jobs": job.threads, **more}
    kind = getattr(import_module(f"dpmm.models.{model}"), f"{model.upper()}GM")
    domain = {name: column.size for name, column in columns.items()}
    fitted = kind(epsilon=epsilon - budget, domain=domain, random_state=chance, **settings)
    fitted.fit(pd.DataFrame({name: column.codes for name, column in columns.items()}))
    made = fitted.generate(n_records=job.rows)
    return pd.DataFrame({name: it.decode(made[name].to_numpy()) for name, it in columns.items()})


class _Levels:
    def __init__(self, cells: Any) -> None:
        self.codes, self._labels = pd.factorize(cells, sort=True, use_na_sentinel=False)
        self.size = len(self._labels)

    def decode(self, codes: Any) -> Any:
        return np.asarray(self._labels)[codes]


class _Bins:
    """PrivTree's bins, and one more for missing values.

    dpmm's own pipeline fills missing values with one real person's, and has 32-bit bounds.
    """

    def __init__(self, cells: Any, bins: int, epsilon: float, chance: Any) -> None:
        values, self._chance = cells.to_numpy(float), chance
        present = ~np.isnan(values)
        low, high = _rounded_range(values[present])
        is_whole = bool((values[present] % 1 == 0).all())
        if is_whole and high - low <= bins:
            self._edges = np.arange(low, high + 2)
        else:
            binner = import_module("dpmm.processing.binners").PrivTreeBinner(
                n_bins=bins, epsilon=epsilon, lower=0, upper=1, rnd=chance
            )
            binner.fit((values[present] - low) / (high - low))
            self._edges = low + (high + is_whole - low) * np.array(binner.bins, float)
        if is_whole:
            # Each whole number then has the same width, and decoding rounds to it.
            self._edges = np.unique(np.ceil(self._edges)) - 0.5
        self._missing = len(self._edges) - 1
        self.size = self._missing + (not present.all())
        self.codes = np.where(present, np.digitize(values, self._edges[1:-1]), self._missing)

    def decode(self, codes: Any) -> Any:
        bins = np.minimum(codes, self._missing - 1)
        values = self._chance.uniform(self._edges[bins], self._edges[bins + 1])
        return np.where(codes == self._missing, np.nan, values)


def _rounded_range(values: Any) -> tuple[float, float]:
    """Widened to round numbers, so that it gives away nobody's exact value."""
    step = 10 ** np.floor(np.log10(np.ptp(values) or 1))
    low = np.floor(values.min() / step) * step
    return low, max(np.ceil(values.max() / step) * step, low + step)
