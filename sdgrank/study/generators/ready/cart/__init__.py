"""Sequential CART (Reiter, 2005; Nowok, Raab and Dibben, 2016), smoothed, on scikit-learn's trees.

Each column in turn is predicted from those before it. A synthetic row falls into a leaf and takes
its value from a real row there, the donor. Plain CART hands out the donor's own measurement, which
tells who was in the data. Here only values that many rows share are handed out as they are.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..job import Job, LinkedJob, Part
from .columns import Coded, draw_columns
from .families import Families
from .trees import Settings


def generate(job: Job, leaf: int = 10, rare: int = 5) -> pd.DataFrame:
    """A leaf has `leaf` real rows or more. No value of fewer than `rare` rows is handed out."""
    real = Coded(job.train, job.categorical)
    settings = Settings(leaf, rare, np.random.default_rng(job.seed))
    return real.frame(draw_columns(real.columns, job.rows, settings), job.rows)


def generate_linked(job: LinkedJob, leaf: int = 10, rare: int = 5) -> dict[str, Part]:
    return Families(job, Settings(leaf, rare, np.random.default_rng(job.seed))).draw()


def follows_people(settings: object) -> bool:
    return True
