"""What the user says about the columns of a data table. Loads no NumPy."""

from dataclasses import dataclass
from enum import StrEnum

from sdgrank.spec.model import Columns


class Kind(StrEnum):
    NUMERIC = "numeric"
    DATE = "date"
    CATEGORICAL = "categorical"
    IDENTIFIER = "identifier"
    TEXT = "text"
    IGNORED = "ignored"

    @property
    def measured(self) -> bool:
        """Whether columns of this kind take part in the metrics."""
        return self in (Kind.NUMERIC, Kind.DATE, Kind.CATEGORICAL)


class Roles(Columns):
    """A spec's `columns` section, or the options that say the same."""

    @property
    def measured(self) -> tuple[str, ...]:
        """The columns that some metric is told to use."""
        target = () if self.target is None else (self.target,)
        return (*target, *self.quasi_identifiers, *self.sensitive, *self.protected)


@dataclass(frozen=True)
class Typing:
    """How one column of the real table was read, and why."""

    name: str
    kind: Kind
    why: str
