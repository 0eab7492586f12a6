"""What an adapter gets: a table that no library can misread, and how much to make of it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass
class Job:
    train: pd.DataFrame
    """Columns are named v0, v1 and so on. Categories are codes such as c0, and dates numbers."""
    categorical: list[str]
    rows: int
    seed: int
    """Of any length. A secret one has 128 bits."""
    scratch: Path

    @property
    def threads(self) -> int:
        return int(os.environ.get("OMP_NUM_THREADS", "1"))

    def seed_words(self, use: str, count: int = 4) -> list[int]:
        """32-bit numbers for one use. Sampling must not replay the numbers that made the noise."""
        sequence = np.random.SeedSequence([self.seed, *use.encode()])
        return [int(word) for word in sequence.generate_state(count)]

    def short_seed(self, use: str) -> int:
        """For a library that takes no more than 31 bits."""
        return self.seed_words(use, 1)[0] >> 1
