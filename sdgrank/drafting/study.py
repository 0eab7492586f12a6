"""A first study for real data: a faithful generator beside one that keeps no relationship."""

import os
from dataclasses import replace
from pathlib import Path

from sdgrank.spec.write import inline
from sdgrank.tables.microdata.source import DatabaseUrl

_STUDY = """\
# `sdgrank study` splits the data, runs each generator, and measures what the spec beside it asks.
version: 2
datasets:
  {name}: {{file: {file}}}
generators:
  cart: {{builtin: cart}}  # sequential trees, smoothed so that no rare value is reused
  marginals: {{builtin: marginals}}  # each column by itself: the baseline to beat
  # mine: {{command: [python, gen.py, "{{train}}", "{{output}}", "{{rows}}", "{{seed}}"]}}
protocol: {{splits: 5, repeats: 1}}
"""


def draft_study(source: Path | DatabaseUrl, folder: Path) -> str | None:
    """None for a query, whose conditions may name a person. A password is never written."""
    if isinstance(source, Path):
        name, file = source.resolve().name.partition(".")[0], _from(folder, source)
    elif source.query:
        return None
    else:
        if source.system == "sqlite":
            source = replace(source, location=_from(folder, Path(source.location)))
        name, file = source.name, source.without_secrets()
    return _STUDY.format(name=inline(name or "data"), file=inline(file))


def _from(folder: Path, path: Path) -> str:
    return path.as_posix() if path.is_absolute() else Path(os.path.relpath(path, folder)).as_posix()
