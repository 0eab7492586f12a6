"""What a change of spec does: to the effective weights, and to each ranking."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from sdgrank.analysis.undefined import Undefined
from sdgrank.core.errors import ProblemsError
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.rank import rank
from sdgrank.ranking.result import Outcome
from sdgrank.spec.diff import Change, changes, renamed_purposes
from sdgrank.spec.model import Spec

_NO_TABLE = Undefined("there is no table of evaluations")


@dataclass(frozen=True)
class Side:
    """One purpose under one version of the spec."""

    shares: Mapping[str, Fraction]
    outcome: Outcome | Undefined

    @property
    def places(self) -> Mapping[str, int | None]:
        """A place of None means that the generator is excluded."""
        if isinstance(self.outcome, Undefined):
            return {}
        ranked = {standing.generator: standing.rank for standing in self.outcome.ranking}
        return ranked | dict.fromkeys(it.generator for it in self.outcome.excluded)


@dataclass(frozen=True)
class Move:
    """A place of None means that the generator is not ranked."""

    generator: str
    old: int | None
    new: int | None


@dataclass(frozen=True)
class Effect:
    """A side is None where that version lacks the purpose."""

    old: Side | None
    new: Side | None

    @property
    def shares(self) -> dict[str, tuple[Fraction, Fraction]]:
        """The effective shares that move."""
        if not (self.old and self.new):
            return {}
        old, new, none = self.old.shares, self.new.shares, Fraction(0)
        pairs = {name: (old.get(name, none), new.get(name, none)) for name in {**old, **new}}
        return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}

    @property
    def moves(self) -> list[Move]:
        old, new = (side.places if side else {} for side in (self.old, self.new))
        moves = (Move(name, old.get(name), new.get(name)) for name in {**new, **old})
        return [move for move in moves if move.old != move.new] if old and new else []


@dataclass(frozen=True)
class Review:
    old: Spec
    new: Spec
    changes: tuple[Change, ...]
    purposes: Mapping[str, Effect]
    has_table: bool


def review(old: Spec, new: Spec, read_table: Callable[[Spec], Evaluations] | None) -> Review:
    """Each spec reads the table its own way. One that it fits under neither raises its problems."""
    (before, old_failure), (after, new_failure) = (_sides(it, read_table) for it in (old, new))
    if old_failure and new_failure:
        raise new_failure
    renamed = renamed_purposes(old, new)
    before = {renamed.get(name, name): side for name, side in before.items()}
    effects = {name: Effect(before.get(name), after.get(name)) for name in {**after, **before}}
    return Review(old, new, changes(old, new), effects, read_table is not None)


def _sides(
    spec: Spec, read_table: Callable[[Spec], Evaluations] | None
) -> tuple[dict[str, Side], ProblemsError | None]:
    """Each purpose, and the error if the table fits none of them."""
    outcomes: Mapping[str, Outcome | ProblemsError] = {}
    if read_table:
        try:
            outcomes = _outcomes(spec, read_table(spec))
        except ProblemsError as error:
            outcomes = dict.fromkeys(spec.purposes, error)
    sides, errors = {}, []
    for name, purpose in spec.purposes.items():
        outcome = outcomes.get(name, _NO_TABLE)
        if isinstance(outcome, ProblemsError):
            errors.append(outcome)
            outcome = Undefined(str(outcome.problems[0]))
        sides[name] = Side(spec.effective_shares(purpose), outcome)
    return sides, errors[0] if len(errors) == len(sides) else None


def _outcomes(spec: Spec, table: Evaluations) -> Mapping[str, Outcome | ProblemsError]:
    """A metric is often proposed before it is measured, which must not hide the other purposes."""
    try:
        return rank(spec, table).purposes
    except ProblemsError:
        outcomes: dict[str, Outcome | ProblemsError] = {}
        for name in spec.purposes:
            try:
                outcomes |= rank(spec, table, [name]).purposes
            except ProblemsError as error:
                outcomes[name] = error
        return outcomes
