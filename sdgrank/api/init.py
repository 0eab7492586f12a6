"""`sdgrank.init`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sdgrank.api.arguments import Files, as_paths
from sdgrank.core import gitignore, project
from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.files import shipped, write_all_new
from sdgrank.spec.schema import schema_text
from sdgrank.spec.write import SCHEMA_COMMENT, SCHEMA_FILE

if TYPE_CHECKING:
    from sdgrank.tables.microdata.linked import AnySource

SPEC, EVALUATIONS = project.SPEC.name, project.EVALUATIONS.name
STUDY = "study.yaml"


@dataclass(frozen=True)
class InitResult:
    files: tuple[Path, ...]
    """Those that were written, the spec first."""
    undirected: bool = False
    """Whether the draft leaves the `better` of some metric for the user to fill in."""
    ignored: Path | None = None
    """The real data, if it lies in the folder and so was named in `.gitignore`."""

    @property
    def spec(self) -> Path:
        return self.files[0]


def init(
    folder: str | os.PathLike[str] = ".",
    *,
    real: "AnySource | None" = None,
    tables: Files = (),
    time: str | None = None,
    event: str | None = None,
    **columns: Any,
) -> InitResult:
    """Write a spec and its schema: drafted for `real` data or for `tables` of metric values, or
    else a working example. Data in a file also gets a study, and if it lies in the folder, a line
    in `.gitignore`. No file is ever overwritten.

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
    if (folder / SPEC).exists():
        raise _in_the_way(folder / SPEC)

    undirected = False
    if real is not None:
        texts = _drafts(real, folder, time, event, columns)
    elif tables:
        from sdgrank.drafting.from_scores import draft_for_table

        text, unknown = draft_for_table(as_paths(tables), _built_in())
        texts, undirected = {SPEC: text}, bool(unknown)
    else:
        texts = {name: shipped("specs", "paper", name) for name in (SPEC, EVALUATIONS)}
    texts[SPEC] = SCHEMA_COMMENT + texts[SPEC].removeprefix(SCHEMA_COMMENT)
    if not (folder / SCHEMA_FILE).exists():
        texts[SCHEMA_FILE] = schema_text("spec")
    return InitResult(_write_all(folder, texts), undirected, _keep_out_of_git(real, folder))


def _keep_out_of_git(real: "AnySource | None", folder: Path) -> Path | None:
    """The folder is meant to be committed, and `git add .` would take the real people along."""
    if not isinstance(real, str | os.PathLike):
        return None
    from sdgrank.tables.microdata.source import parse_source

    source = parse_source(real)
    if not isinstance(source, Path):
        if source.system != "sqlite":
            return None
        source = Path(source.location)
    if rule := gitignore.rule_for(source, folder):
        gitignore.add_rule(folder, rule)
    return source if rule else None


def _drafts(
    real: "AnySource", folder: Path, time: str | None, event: str | None, columns: dict[str, Any]
) -> dict[str, str]:
    from sdgrank.drafting.from_data import draft_for_data
    from sdgrank.drafting.study import draft_study
    from sdgrank.evaluation.plan import choose_roles
    from sdgrank.tables.microdata.source import parse_source

    texts = {SPEC: draft_for_data(real, choose_roles(None, **columns), time, event)}
    if not isinstance(real, str | os.PathLike) or (folder / STUDY).exists():
        return texts
    study = draft_study(parse_source(real), folder)
    return texts | ({STUDY: study} if study else {})


def _write_all(folder: Path, texts: dict[str, str]) -> tuple[Path, ...]:
    """The spec goes last and an identical file may stay, so a try cut short blocks no other."""
    files = {folder / name: text for name, text in texts.items()}
    for file, text in files.items():
        if file.exists() and file.read_bytes() != text.encode():
            raise _in_the_way(file)
    folder.mkdir(parents=True, exist_ok=True)
    write_all_new({file: files[file] for file in reversed(files) if not file.exists()})
    return tuple(files)


def _in_the_way(file: Path) -> InputError:
    return InputError(
        f"sdgrank will not overwrite {file}. Name another folder, as in `sdgrank init example`."
    )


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
