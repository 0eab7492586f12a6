"""Each score taken apart, in exact arithmetic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from sdgrank.analysis.undefined import Undefined, too_few
from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.points import places
from sdgrank.ranking.requirements import Exclusion
from sdgrank.ranking.result import Outcome, Result, Standing
from sdgrank.spec.model import Points, Runs


@dataclass(frozen=True)
class Contribution:
    """One metric in one score. Value, place and points are means over data sets and runs.

    On a scale, `place` is the generator's place by its points.
    """

    metric: str
    value: Fraction | None
    place: Fraction
    points: Fraction
    weight: Fraction
    contribution: Fraction
    above_average: Fraction


@dataclass(frozen=True)
class Account:
    """The contributions of `parts` sum to the score."""

    standing: Standing
    parts: tuple[Contribution, ...]


@dataclass(frozen=True)
class Duel:
    """What separates two generators. The differences sum to the margin."""

    subject: Account
    rival: Account

    @property
    def margin(self) -> Fraction:
        return self.subject.standing.score - self.rival.standing.score

    @property
    def differences(self) -> dict[str, Fraction]:
        pairs = zip(self.subject.parts, self.rival.parts, strict=True)
        return {own.metric: own.contribution - other.contribution for own, other in pairs}


@dataclass(frozen=True)
class PurposeExplanation:
    """`level_metrics` give every generator the same points, and so decide nothing."""

    outcome: Outcome
    accounts: tuple[Account, ...]
    excluded: tuple[Exclusion, ...]
    duel: Duel | Undefined
    level_metrics: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    result: Result
    generator: str | None
    purposes: Mapping[str, PurposeExplanation]


def explain(result: Result, generator: str | None = None) -> Explanation:
    """Explain every generator, with first against second; or one, against the winner."""
    table = result.ranked
    if generator in table.references:
        raise UsageError(f"{quoted(generator)} is a reference row, which is never ranked.")
    if generator is not None and generator not in table.generators:
        hint = suggestion(generator, table.generators)
        raise UsageError(f"The table has no generator {quoted(generator)}. {hint}")

    purposes = {name: _purpose(result, it, generator) for name, it in result.purposes.items()}
    return Explanation(result, generator, purposes)


def first_against_second(result: Result, outcome: Outcome) -> Duel | Undefined:
    if len(outcome.ranking) < 2:
        return too_few(len(outcome.ranking))
    return Duel(*_accounts(result, outcome, outcome.ranking[:2]))


def _purpose(result: Result, outcome: Outcome, only: str | None) -> PurposeExplanation:
    chosen = [it for it in outcome.ranking if only in (None, it.generator)]
    accounts = _accounts(result, outcome, chosen)
    excluded = tuple(it for it in outcome.excluded if only in (None, it.generator))
    duel = first_against_second(result, outcome)
    if isinstance(duel, Duel) and not accounts:
        duel = Undefined("the generator is excluded")
    elif isinstance(duel, Duel) and accounts[0] != duel.subject:
        duel = Duel(accounts[0], duel.subject)
    columns = {name: it.numerators for name, it in outcome.points.items()}
    level = (name for name, it in columns.items() if len(it) > 1 and len(set(it)) == 1)
    return PurposeExplanation(outcome, accounts, excluded, duel, tuple(level))


def _accounts(
    result: Result, outcome: Outcome, standings: Sequence[Standing]
) -> tuple[Account, ...]:
    table, size = result.ranked, len(outcome.generators)
    is_borda = result.spec.method.points is Points.PLACES
    entries = size * (_mean_runs(table) if result.spec.method.runs is Runs.POOLED else 1)
    index = {name: at for at, name in enumerate(outcome.generators)}
    parts: dict[str, list[Contribution]] = {standing.generator: [] for standing in standings}
    for metric, weight in outcome.weights.items():
        column = outcome.points[metric]
        average = weight * Fraction(sum(column.numerators), column.denominator * size or 1)
        by_points = () if is_borda else places(column.numerators)
        for name, own in parts.items():
            points = column.at(index[name])
            place = entries + 1 - points if is_borda else Fraction(by_points[index[name]])
            value, adds = table.mean(name, metric), weight * points
            own.append(Contribution(metric, value, place, points, weight, adds, adds - average))
    return tuple(Account(it, tuple(parts[it.generator])) for it in standings)


def _mean_runs(table: Evaluations) -> Fraction:
    occasions = {(label.dataset, label.run) for label in table.labels if not label.reference}
    return Fraction(len(occasions), len(table.datasets))
