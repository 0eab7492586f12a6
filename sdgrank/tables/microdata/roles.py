"""What the user says about the columns of a data table, and what is guessed. Loads no NumPy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.spec.model import Columns

T = TypeVar("T")

# The reasons for a column's type that go without saying. Reports show all others.
AS_TOLD = "as told"
NUMBERS, DATES, WORDS, TRUTH_VALUES = "numbers", "dates or times", "words", "true or false"
OBVIOUS_REASONS = (AS_TOLD, NUMBERS, DATES, WORDS, TRUTH_VALUES)
ROW_LABELS = "row labels"


class Kind(StrEnum):
    NUMERIC = "numeric"
    DATE = "date"
    CATEGORICAL = "categorical"
    IDENTIFIER = "identifier"
    TEXT = "text"
    IGNORED = "ignored"

    @property
    def measured(self) -> bool:
        """Whether columns of this kind take part in fidelity and utility."""
        return self in (Kind.NUMERIC, Kind.DATE, Kind.CATEGORICAL)


class Roles(Columns):
    """A spec's `columns` section, or the options that say the same."""

    @property
    def measured(self) -> tuple[str, ...]:
        """The columns that some metric is told to use."""
        target = () if self.target is None else (self.target,)
        return (*target, *self.quasi_identifiers, *self.sensitive, *self.protected)

    def spelled(self, spell: Callable[[str], str]) -> "Roles":
        """With every name as a table spells it. Refuses roles that contradict each other."""

        def one(name: str | None) -> str | None:
            return None if name is None else spell(name)

        def several(names: Iterable[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(map(spell, names)))

        def keyed(settings: Mapping[str, T]) -> dict[str, T]:
            return {spell(name): setting for name, setting in settings.items()}

        for name, kind in self.types.items():
            if kind not in list(Kind):
                hint = suggestion(kind, Kind)
                raise InputError(f"The type of {quoted(name)} cannot be {quoted(kind)}. {hint}")
        roles = replace(
            self,
            target=one(self.target),
            quasi_identifiers=several(self.quasi_identifiers),
            sensitive=several(self.sensitive),
            protected=several(self.protected),
            ignore=several(self.ignore),
            types=keyed(self.types),
            person=one(self.person),
            order=one(self.order),
            weight=one(self.weight),
            formats=keyed(self.formats),
            latest_year=keyed(self.latest_year),
        )
        for name in roles.measured:
            kind = roles.types.get(name, Kind.NUMERIC)
            if name in (*roles.ignore, roles.person) or not Kind(kind).measured:
                raise InputError(
                    f"The column {quoted(name)} is both named for a metric and left out."
                )
        return roles


@dataclass(frozen=True)
class Typing:
    """How one column of the real table was read, and why."""

    name: str
    kind: Kind
    why: str
    format: str | None = None
    """As `columns.formats` takes it. None for plain numbers and ISO dates."""
    latest_year: int | None = None
    """The last year that a two-digit year can stand for."""
    missing: tuple[str, ...] = ()
    """The spellings of a missing value that were guessed from this column."""
    is_key: bool = False
    """Whether it identifies people or records, as first names and row labels do not."""
    is_person: bool = False
    """Whether it is the table's one repeating key, such as a patient's id among visits."""
    read_differently: bool = False
    """Whether release 0.1.0 may have given it another type or other values."""


def with_guesses(roles: Roles, typing: Sequence[Typing]) -> Roles:
    """The roles with every guess written in. They read the same table with no guessing."""
    kept = [it for it in typing if it.kind is not Kind.IGNORED]
    guessed = (spelling for it in typing for spelling in it.missing)
    return replace(
        roles,
        types={it.name: str(it.kind) for it in kept},
        ignore=tuple(it.name for it in typing if it.kind is Kind.IGNORED),
        person=roles.person or next((it.name for it in typing if it.is_person), None),
        missing=tuple(dict.fromkeys((*roles.missing, *guessed))),
        formats={it.name: it.format for it in kept if it.format},
        latest_year={it.name: it.latest_year for it in kept if it.latest_year},
    )
