"""What an adapter gets: tables that no library can misread, and how much to make of them."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Rows = NDArray[np.intp]


@dataclass
class Run:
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


@dataclass
class Job(Run):
    """One table, whose rows are strangers."""

    train: pd.DataFrame
    """Columns have names such as v0_age. Categories are codes such as c0, and dates numbers."""
    categorical: list[str]
    rows: int


@dataclass
class Part:
    """One of several linked tables, real or synthetic. A row's place in it is its key."""

    frame: pd.DataFrame
    links: dict[str, Rows] = field(default_factory=dict)
    """By link, each row's place in the parent table, or -1."""
    parents: dict[str, str] = field(default_factory=dict)
    """By link, the parent table."""
    categorical: list[str] = field(default_factory=list)
    order: str | None = None
    is_lookup: bool = False
    """Whether it is nobody's, as a list of drugs is, and so may be returned as it is."""


@dataclass
class LinkedJob(Run):
    tables: dict[str, Part]
    """Parents first."""
    people: str
    """The table with a row for each person. As many are to be made."""
