"""Loading the code that defines a user's metrics. A spec never names code. Loads no NumPy."""

import functools
import os
import sys
import traceback
import warnings
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from sdgrank.core.errors import InputError, SdgrankError
from sdgrank.core.phrases import quoted
from sdgrank.metrics.custom.decorator import CustomMetric, allow_imports_beside
from sdgrank.metrics.registry import METRICS

GROUP = "sdgrank.metrics"

Plugins = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]


def load_plugins(files: Plugins) -> list[str]:
    """Runs each file, again if need be, and returns the ids of the metrics that it defines."""
    ids = []
    for file in [files] if isinstance(files, str | os.PathLike) else files:
        path = Path(file).absolute()
        if not path.is_file():
            raise InputError(f"There is no plugin file {file}.")
        for name in _defined_in(path):
            del METRICS[name]
        try:
            names = _run(path)
        except (Exception, SystemExit) as error:  # It is the user's code, so any error can come.
            raise InputError(_failure(error, path, str(file))) from None
        imported = [it.metric_id for it in names.values() if hasattr(it, "metric_id")]
        if not (found := [*_defined_in(path), *imported]):
            raise InputError(f"{file} defines no metric. Decorate one with `@sdgrank.metric(…)`.")
        ids += found
    return list(dict.fromkeys(ids))


@functools.cache
def load_installed() -> None:
    """The metrics of installed packages. One that is broken must not stop every evaluation."""
    from importlib.metadata import entry_points

    for entry in entry_points(group=GROUP):
        try:
            with redirect_stdout(sys.stderr):
                entry.load()
        except Exception as error:
            warnings.warn(
                f"The installed metric {quoted(entry.name)} ({entry.value}) is left out: "
                f"{type(error).__name__}: {error}",
                stacklevel=2,
            )


def _defined_in(path: Path) -> list[str]:
    found = ((name, it) for name, it in METRICS.items() if isinstance(it, CustomMetric))
    return [name for name, it in found if it.code.file == str(path)]


def _run(path: Path) -> dict[str, object]:
    """The module cannot be imported afterwards, which has its functions pickled by value."""
    module = ModuleType(f"sdgrank_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    allow_imports_beside(path)
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
    finally:
        del sys.modules[module.__name__]
    return vars(module)


def _failure(error: BaseException, path: Path, shown: str) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [it.lineno for it in frames if it.filename == str(path)]
    cause = str(error) if isinstance(error, SdgrankError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, cause = [error.lineno], f"SyntaxError: {error.msg}"
    return f"{shown}{f':{lines[-1]}' if lines and lines[-1] else ''}: {cause}"
