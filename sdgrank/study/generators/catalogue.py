"""The generators that a study names by `builtin`. Their code is in ready/."""

from dataclasses import dataclass
from pathlib import Path

READY_FOLDER = Path(__file__).parent / "ready"


@dataclass(frozen=True)
class Builtin:
    library: str = ""
    """The package that it needs. A control needs none, and takes no settings."""
    is_r: bool = False

    @property
    def program(self) -> Path:
        if self.is_r:
            return READY_FOLDER / f"{self.library}.R"
        return READY_FOLDER if self.library else READY_FOLDER / "controls.py"


BUILTINS = {
    "copy": Builtin(),
    "marginals": Builtin(),
    "cart": Builtin("scikit-learn"),
    "datasynthesizer": Builtin("datasynthesizer"),
    "sdv": Builtin("sdv"),
    "synthcity": Builtin("synthcity"),
    "synthpop": Builtin("synthpop", is_r=True),
}
CONTROLS = tuple(name for name, builtin in BUILTINS.items() if not builtin.library)
