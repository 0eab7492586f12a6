"""Choose a synthetic data generator for a purpose, and defend the choice."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Each name is imported on first use, so that ranking a table never loads the metrics' libraries.
_HOMES = {
    "Ledger": "sdgrank.api.ledger.ledger",
    "SdgrankError": "sdgrank.core.errors",
    "UpgradeError": "sdgrank.core.versions",
    "audit": "sdgrank.api.audit",
    "compare": "sdgrank.api.compare",
    "diff": "sdgrank.api.diff",
    "dossier": "sdgrank.api.dossier",
    "evaluate": "sdgrank.api.evaluate",
    "explain": "sdgrank.api.explain",
    "init": "sdgrank.api.init",
    "load_spec": "sdgrank.spec.load",
    "metric": "sdgrank.metrics.custom.decorator",
    "new_key": "sdgrank.api.ledger.new_key",
    "rank": "sdgrank.api.rank",
    "run_study": "sdgrank.api.run_study",
    "sensitivity": "sdgrank.api.sensitivity",
    "validate": "sdgrank.api.validate",
    "verify": "sdgrank.api.verify",
}

if TYPE_CHECKING:
    from sdgrank.api.audit import audit
    from sdgrank.api.compare import compare
    from sdgrank.api.diff import diff
    from sdgrank.api.dossier import dossier
    from sdgrank.api.evaluate import evaluate
    from sdgrank.api.explain import explain
    from sdgrank.api.init import init
    from sdgrank.api.ledger.ledger import Ledger
    from sdgrank.api.ledger.new_key import new_key
    from sdgrank.api.rank import rank
    from sdgrank.api.run_study import run_study
    from sdgrank.api.sensitivity import sensitivity
    from sdgrank.api.validate import validate
    from sdgrank.api.verify import verify
    from sdgrank.core.errors import SdgrankError
    from sdgrank.core.versions import UpgradeError
    from sdgrank.metrics.custom.decorator import metric
    from sdgrank.spec.load import load_spec

__all__ = [
    "Ledger",
    "SdgrankError",
    "UpgradeError",
    "audit",
    "compare",
    "diff",
    "dossier",
    "evaluate",
    "explain",
    "init",
    "load_spec",
    "metric",
    "new_key",
    "rank",
    "run_study",
    "sensitivity",
    "validate",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sdgrank' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
