"""`sdgrank.init`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sdgrank.core import project
from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.files import shipped, write_new
from sdgrank.core.phrases import listed
from sdgrank.spec.schema import schema_text
from sdgrank.spec.write import SCHEMA_COMMENT, SCHEMA_FILE

if TYPE_CHECKING:
    from sdgrank.tables.microdata.data import DataSource

SPEC, EVALUATIONS = project.SPEC.name, project.EVALUATIONS.name


@dataclass(frozen=True)
class Project:
    files: tuple[Path, ...]
    """Those that were written, the spec first."""
    undirected: bool = False
    """Whether the draft leaves the `better` of some metric for the user to fill in."""

    @property
    def spec(self) -> Path:
        return self.files[0]


def init(
    folder: str | os.PathLike[str] = ".",
    *,
    real: "DataSource | None" = None,
    tables: Sequence[str | os.PathLike[str]] = (),
    time: str | None = None,
    event: str | None = None,
    **columns: Any,
) -> Project:
    """Write a spec and its schema: drafted for `real` data or for `tables` of metric values, or
    else a working example. No file is ever overwritten.

    With `real`, the other keywords say what is known of its columns, as those of `evaluate` do.
    The draft has a Cox model if `time` and `event` are named, or else a model of the `target`.
    """
    folder = Path(folder)
    if tables and real is not None:
        raise UsageError("Give either --from or --real.")
    if real is None and any((time, event, *columns.values())):
        raise UsageError("--target and the other options that name columns go with --real.")
    if (time is None) != (event is None):
        raise UsageError("--time and --event go together.")
    is_example = real is None and not tables
    names = [SPEC, *([EVALUATIONS] if is_example else [])]
    if existing := [str(folder / name) for name in names if (folder / name).exists()]:
        raise InputError(
            f"sdgrank will not overwrite {listed(existing)}. "
            "Name another folder, as in `sdgrank init example`."
        )

    undirected = False
    if real is not None:
        from sdgrank.drafting.from_data import draft_for_data
        from sdgrank.evaluation.plan import choose_roles

        texts = {SPEC: draft_for_data(real, choose_roles(None, **columns), time, event)}
    elif tables:
        from sdgrank.drafting.from_scores import draft_for_table

        text, unknown = draft_for_table(list(map(Path, tables)), _built_in())
        texts, undirected = {SPEC: text}, bool(unknown)
    else:
        texts = {name: shipped("specs", "paper", name) for name in names}
    texts[SPEC] = SCHEMA_COMMENT + texts[SPEC].removeprefix(SCHEMA_COMMENT)
    if not (folder / SCHEMA_FILE).exists():
        texts[SCHEMA_FILE] = schema_text("spec")
    return Project(_write_all(folder, texts), undirected)


def _write_all(folder: Path, texts: dict[str, str]) -> tuple[Path, ...]:
    """All or none, since half a project would block the next try."""
    folder.mkdir(parents=True, exist_ok=True)
    written: list[Path] = []
    try:
        for name, text in texts.items():
            write_new(folder / name, text)
            written.append(folder / name)
    except BaseException:
        for file in written:
            file.unlink()
        raise
    return tuple(written)


def _built_in() -> dict[str, tuple[str, str]]:
    from sdgrank.metrics.metric import Family
    from sdgrank.metrics.registry import METRICS

    own = (Family.PRIVACY, Family.FAIRNESS, Family.COST)
    return {
        name: (
            str(metric.family) if metric.family in own else "utility",
            metric.better if metric.to is None else f"closer, to: {metric.to:g}",
        )
        for name, metric in METRICS.items()
    }
