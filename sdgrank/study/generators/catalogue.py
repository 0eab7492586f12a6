"""The generators that a study names by `builtin`. Their code is in ready/."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

READY_FOLDER = Path(__file__).parent / "ready"
FROM_THE_REAL_ROWS = (
    "The categories, the ranges of numbers and the number of rows are taken from the real table "
    "without noise, and so lie outside the guarantee."
)
"""True of every ready generator that is differentially private."""


@dataclass(frozen=True)
class Builtin:
    library: str = ""
    """The package that it needs. A control needs none, and takes no settings."""
    is_r: bool = False
    epsilon: str = ""
    """Its default budget, if it is differentially private."""
    private_plugins: tuple[str, ...] = ()
    """The plugins that are differentially private, if only some are."""
    makes_linked: bool = False

    @property
    def program(self) -> Path:
        if self.is_r:
            return READY_FOLDER / f"{self.library}.R"
        return READY_FOLDER if self.library else READY_FOLDER / "controls.py"

    def default_epsilon(self, settings: Mapping[str, str]) -> str:
        """Empty if it is not differentially private with these settings."""
        is_private = not self.private_plugins or settings.get("plugin") in self.private_plugins
        return self.epsilon if is_private else ""


BUILTINS = {
    "copy": Builtin(makes_linked=True),
    "marginals": Builtin(makes_linked=True),
    "cart": Builtin("scikit-learn", makes_linked=True),
    "mst": Builtin("dpmm", epsilon="1"),
    "aim": Builtin("dpmm", epsilon="1"),
    "datasynthesizer": Builtin("datasynthesizer", epsilon="0.1"),
    "sdv": Builtin("sdv", makes_linked=True),
    "synthcity": Builtin(
        "synthcity", epsilon="1", private_plugins=("aim", "dpgan", "pategan", "privbayes")
    ),
    "synthpop": Builtin("synthpop", is_r=True),
}
CONTROLS = tuple(name for name, builtin in BUILTINS.items() if not builtin.library)
