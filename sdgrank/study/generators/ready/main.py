"""The ready generators that are written in Python, as one command.

python ready GENERATOR TRAIN OUTPUT ROWS SEED TYPES [SETTING=VALUE]...

TYPES is a CSV file that starts with the columns `column,type`. Columns that it does not call
numeric, date or categorical are left out, and keys are numbered anew. SEED is a number, or a file
that holds one. For linked tables, TRAIN and OUTPUT are folders.
"""

from __future__ import annotations

import json
import random
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from .encoding import Recoded
from .job import Job, LinkedJob, Part, Run
from .linked import through_database, through_visits

_WORDS = {"true": True, "false": False, "null": None}


def main(arguments: Sequence[str]) -> None:
    if len(arguments) < 6:
        sys.exit(__doc__)
    name, train, output, rows, seed_text, types_file, *given = arguments
    settings = {key: _setting(text) for key, _, text in (it.partition("=") for it in given)}
    seed = int(seed_text if seed_text.isdecimal() else Path(seed_text).read_text())
    types, adapter = _read(Path(types_file)), _adapter(name)

    def generate_linked(tables: dict[str, Part], people: str) -> Any:
        with _seeded(seed) as run:
            return adapter.generate_linked(LinkedJob(seed, run.scratch, tables, people), **settings)

    if Path(train).is_dir():
        if not hasattr(adapter, "generate_linked"):
            sys.exit(f"{name} makes one table, and cannot make linked ones.")
        cells = {it.stem: _read(it) for it in Path(train).iterdir()}
        for table, made in through_database(cells, types, generate_linked).items():
            made.to_csv(Path(output, f"{table}.csv"), index=False)
    elif (
        "role" in types and hasattr(adapter, "follows_people") and adapter.follows_people(settings)
    ):
        through_visits(_read(Path(train)), types, generate_linked).to_csv(output, index=False)
    else:
        kinds = types.set_index("column")["type"].to_dict()
        made = generate(name, _read(Path(train)), kinds, int(rows), seed, settings)
        made.to_csv(output, index=False)


def generate(
    name: str,
    cells: pd.DataFrame,
    kinds: Mapping[Any, str],
    rows: int,
    seed: int,
    settings: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """One table. `cells` are text as a study writes it, with NaN where a value is missing."""
    encoded = Recoded(cells, kinds)
    with _seeded(seed) as run:
        job = Job(seed, run.scratch, encoded.frame, encoded.categorical, rows)
        return encoded.decode(_adapter(name).generate(job, **settings or {}))


def _adapter(name: str) -> ModuleType:
    return import_module(f".{name}", __package__)


@contextmanager
def _seeded(seed: int) -> Iterator[Run]:
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(seed, Path(scratch))
        random.seed(seed)
        np.random.seed(run.seed_words("global"))
        yield run


def _read(file: Path) -> pd.DataFrame:
    return pd.read_csv(
        file, dtype=str, keep_default_na=False, na_values=[""], skip_blank_lines=False
    )


def _setting(text: str) -> Any:
    """A study file's values arrive as they were written, such as `False` or `1e-3`."""
    if text.lower() in _WORDS or text == "None":
        return _WORDS.get(text.lower())
    try:
        return json.loads(text)
    except ValueError:
        return text
