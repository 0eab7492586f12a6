"""Choose a synthetic data generator for a purpose, and defend the choice."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Each name is imported on first use, so that ranking a table never loads the metrics' libraries.
_HOMES = {
    "SdgrankError": "sdgrank.core.errors",
    "compare": "sdgrank.api.compare",
    "diff": "sdgrank.api.diff",
    "evaluate": "sdgrank.api.evaluate",
    "explain": "sdgrank.api.explain",
    "load_spec": "sdgrank.spec.load",
    "rank": "sdgrank.api.rank",
    "run_study": "sdgrank.api.run_study",
    "sensitivity": "sdgrank.api.sensitivity",
}

if TYPE_CHECKING:
    from sdgrank.api.compare import compare
    from sdgrank.api.diff import diff
    from sdgrank.api.evaluate import evaluate
    from sdgrank.api.explain import explain
    from sdgrank.api.rank import rank
    from sdgrank.api.run_study import run_study
    from sdgrank.api.sensitivity import sensitivity
    from sdgrank.core.errors import SdgrankError
    from sdgrank.spec.load import load_spec

__all__ = [
    "SdgrankError",
    "compare",
    "diff",
    "evaluate",
    "explain",
    "load_spec",
    "rank",
    "run_study",
    "sensitivity",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sdgrank' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
