"""`sdgrank.metric`. Loads no NumPy."""

import hashlib
import inspect
import pickle
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, Literal, TypeVar

from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import quoted
from sdgrank.metrics.metric import Family, Metric, Need, Option, Value
from sdgrank.metrics.registry import METRICS
from sdgrank.ranking.references import FRESH, INDEPENDENT

Function = TypeVar("Function", bound=Callable[..., Any])

GIVEN = ("holdout", "seed")
"""What a function gets by name, if it has a parameter of that name."""


@dataclass(frozen=True)
class Code:
    """A user's function. It is pickled by value, so a worker needs no copy of its file."""

    call: Callable[..., Any] = field(compare=False)
    file: str
    digest: str
    """Of its own code, its file and the modules imported from beside it, when it was defined."""

    def __reduce__(self) -> tuple[Any, ...]:
        from joblib import wrap_non_picklable_objects

        call = wrap_non_picklable_objects(self.call, keep_wrapper=False)
        return _restored, (pickle.dumps(call), self.file, self.digest)


def _restored(call: bytes, file: str, digest: str) -> Code:
    allow_imports_beside(Path(file))
    return Code(pickle.loads(call), file, digest)


def allow_imports_beside(file: Path) -> None:
    """As a script has them, but last on the path, so that they hide no installed module."""
    if file.is_file() and str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))


@dataclass(frozen=True, kw_only=True)
class CustomMetric(Metric):
    code: Code

    def load(self) -> Callable[..., Value]:
        from sdgrank.metrics.custom.call import call_metric

        return partial(call_metric, self.code)


def metric(
    *,
    better: Literal["lower", "higher", "closer"],
    id: str | None = None,
    to: float | None = None,
    best: float | str = FRESH,
    worst: float | str = INDEPENDENT,
) -> Callable[[Function], Function]:
    """Register a function of two DataFrames, real and synthetic, that returns a number.

    Its id is its name, and the first line of its docstring describes it. A parameter named
    `holdout` or `seed` is given that. Any other needs a default, which a spec can change under
    `with:`. `best` and `worst`, each a number or a reference row, are the ends of its scale.
    """
    if better not in ("lower", "higher", "closer"):
        raise UsageError(f"`better` is lower, higher or closer, not {quoted(better)}.")
    if (better == "closer") != (to is not None):
        raise UsageError('`better="closer"` and `to` go together.')

    def register(function: Function) -> Function:
        name = _checked_id(id or function.__name__)
        others = _further_parameters(name, function)
        file = inspect.getfile(inspect.unwrap(function))
        _refuse_clash(name, file)
        METRICS[name] = CustomMetric(
            name,
            Family.CUSTOM,
            (inspect.getdoc(function) or name).splitlines()[0].removesuffix("."),
            better,
            range=(-inf, inf),
            source=Path(file).name,
            function=f"custom:{name}",
            to=to,
            needs=(Need.HOLDOUT,) if any(it.name == "holdout" for it in others) else (),
            options=tuple(_option(name, it) for it in others if it.name not in GIVEN),
            best=best,
            worst=worst,
            group="custom",
            code=Code(function, file, _digest(function, file)),
        )
        function.__dict__["metric_id"] = name
        return function

    return register


def id_of(function: object) -> str:
    if not isinstance(found := getattr(function, "metric_id", None), str):
        name = quoted(getattr(function, "__name__", function))
        raise UsageError(f"{name} is no metric. Decorate it with `@sdgrank.metric(better=…)`.")
    return found


def _checked_id(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise UsageError(
            f"{quoted(name)} cannot be a metric's id. Give `id=` a word of letters, digits and _."
        )
    return name.lower()


def _refuse_clash(name: str, file: str) -> None:
    """A file that is loaded again, or a notebook's cell that is run again, replaces its metric."""
    if (earlier := METRICS.get(name)) is None:
        return
    if not isinstance(earlier, CustomMetric):
        raise UsageError(f"{quoted(name)} is a built-in metric. Choose another id.")
    files = Path(earlier.code.file), Path(file)
    is_interactive = earlier.code.call.__module__ == "__main__"
    if not is_interactive and all(map(Path.is_file, files)) and not files[0].samefile(files[1]):
        raise UsageError(f"{files[0]} and {files[1]} both define the metric {quoted(name)}.")


def _further_parameters(name: str, function: Callable[..., Any]) -> list[inspect.Parameter]:
    parameters = list(inspect.signature(function).parameters.values())
    if len(parameters) < 2 or [it.name for it in parameters[:2]] == ["synthetic", "real"]:
        raise UsageError(f"The metric {quoted(name)} must take `real` and then `synthetic`.")
    return [it for it in parameters[2:] if it.kind not in (it.VAR_KEYWORD, it.VAR_POSITIONAL)]


def _option(name: str, parameter: inspect.Parameter) -> Option:
    default = parameter.default
    is_words = isinstance(default, tuple) and all(isinstance(it, str) for it in default)
    if type(default) not in (int, float, str) and not is_words:
        raise UsageError(
            f"The parameter {quoted(parameter.name)} of the metric {quoted(name)} needs a default: "
            "a number, a word or a tuple of words."
        )
    return Option(parameter.name, default, "A parameter of the function", minimum=-(10**9))


def _digest(function: Callable[..., Any], file: str) -> str:
    """A function typed at a prompt has no file, so its compiled code must speak for it."""
    digest = hashlib.sha256()
    for source in _sources(Path(file)) if Path(file).is_file() else ():
        digest.update(source.read_bytes())
    inner = inspect.unwrap(function)
    codes = [inner.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
        plain = [it for it in code.co_consts if not inspect.iscode(it)]
        constants = [sorted(map(repr, it)) if isinstance(it, frozenset) else it for it in plain]
        digest.update(code.co_code + repr((code.co_names, constants)).encode())
    used = inspect.getclosurevars(inner)
    settings = {**used.globals, **used.nonlocals}.items()
    digest.update(repr([it for it in settings if isinstance(it[1], int | float | str)]).encode())
    return digest.hexdigest()


def _sources(file: Path) -> list[Path]:
    """The file, and each loaded module that its folder offers for import."""
    folder = file.absolute().parent
    if folder.name in ("site-packages", "dist-packages"):
        return [file]
    own = {it.name.removesuffix(".py") for it in folder.iterdir()} - {"sdgrank"}
    loaded = (it for name, it in list(sys.modules.items()) if name.partition(".")[0] in own)
    files = {Path(getattr(it, "__file__", None) or "") for it in loaded}
    return sorted({file, *(it for it in files if it.is_relative_to(folder) and it.is_file())})
