"""The releases that computed a table, since another may read a file or fit a model differently."""

import re
from functools import cache
from importlib.metadata import version

import sdgrank

COLUMN = "made_by"
FIRST_RELEASE = "0.1.0"
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "statsmodels", "pyarrow")


@cache
def installed_versions() -> dict[str, str]:
    return {"sdgrank": sdgrank.__version__} | {name: version(name) for name in _LIBRARIES}


def made_by() -> str:
    return "; ".join(f"{name} {number}" for name, number in installed_versions().items())


def parse_made_by(text: str) -> dict[str, str]:
    """The first release recorded nothing."""
    return dict(re.findall(r"([\w-]+) ([^; ]+)", text)) or {"sdgrank": FIRST_RELEASE}
