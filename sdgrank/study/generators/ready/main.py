"""The ready generators that are written in Python, as one command.

python ready GENERATOR TRAIN OUTPUT ROWS SEED TYPES [SETTING=VALUE]...

TYPES is a CSV file with the header `column,type`. Columns that it does not call numeric, date or
categorical are left out.
"""

from __future__ import annotations

import json
import random
import sys
import tempfile
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .encoding import Encoded
from .job import Job

_WORDS = {"true": True, "false": False, "null": None}


def main(arguments: Sequence[str]) -> None:
    if len(arguments) < 6:
        sys.exit(__doc__)
    name, train, output, rows, seed, types, *given = arguments
    settings = {key: _setting(text) for key, _, text in (it.partition("=") for it in given)}
    described = _read(Path(types))
    kinds = dict(zip(described["column"], described["type"]))  # noqa: B905 (Python 3.9)
    made = generate(name, _read(Path(train)), kinds, int(rows), int(seed), settings)
    made.to_csv(output, index=False)


def generate(
    name: str,
    cells: pd.DataFrame,
    kinds: Mapping[str, str],
    rows: int,
    seed: int,
    settings: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """`cells` are text as a study writes it, with NaN where a value is missing."""
    encoded = Encoded(cells, kinds)
    # A library's error names the alias, and this line in the log explains it.
    print("Columns:", json.dumps(encoded.aliases), file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        job = Job(encoded.frame, encoded.categorical, rows, seed, Path(scratch))
        random.seed(seed)
        np.random.seed(job.seed_words("global"))
        return encoded.decode(
            import_module(f".{name}", __package__).generate(job, **settings or {})
        )


def _read(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, dtype=str, keep_default_na=False, na_values=[""])


def _setting(text: str) -> Any:
    """A study file's values arrive as they were written, such as `False` or `1e-3`."""
    if text.lower() in _WORDS or text == "None":
        return _WORDS.get(text.lower())
    try:
        return json.loads(text)
    except ValueError:
        return text
