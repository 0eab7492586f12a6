"""Which generators a dossier is about, and what each is fit for."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from sdgrank.analysis import near_misses
from sdgrank.analysis.skill import is_weak, lacks_skill
from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.ranking.leak_verdict import Finding
from sdgrank.ranking.requirements import Exclusion
from sdgrank.ranking.result import Outcome, Standing
from sdgrank.release.project import Project

_MOST_UNRANKED = 4
_HALF = Fraction(1, 2)


class Fitness(StrEnum):
    """From best to worst."""

    FIT = "fit"
    RESERVED = "fit with reservations"
    UNPROVEN = "not shown to be fit"
    UNFIT = "not fit"


class Concern(StrEnum):
    EXCLUDED = "excluded"
    LEAK = "leak"
    FALSE_CLAIM = "false-claim"
    UNTESTED = "untested"
    MOSTLY_UNMEASURED = "mostly-unmeasured"
    TOLERATED_LEAK = "tolerated-leak"
    UNMEASURED = "unmeasured"
    NO_SKILL = "no-skill"
    REVERSED = "reversed-effect"
    WEAK = "weak"
    LITTLE_EVIDENCE = "little-evidence"


_FITNESS = {
    Concern.EXCLUDED: Fitness.UNFIT,
    Concern.LEAK: Fitness.UNFIT,
    Concern.FALSE_CLAIM: Fitness.UNFIT,
    Concern.UNTESTED: Fitness.UNPROVEN,
    Concern.MOSTLY_UNMEASURED: Fitness.UNPROVEN,
    Concern.TOLERATED_LEAK: Fitness.RESERVED,
    Concern.UNMEASURED: Fitness.RESERVED,
    Concern.NO_SKILL: Fitness.RESERVED,
    Concern.REVERSED: Fitness.RESERVED,
    Concern.WEAK: Fitness.RESERVED,
    Concern.LITTLE_EVIDENCE: Fitness.RESERVED,
}


@dataclass(frozen=True)
class Use:
    """One generator for one purpose. `concerns` has the gravest first."""

    outcome: Outcome
    generator: str
    place: Standing | Exclusion
    concerns: tuple[Concern, ...]

    @property
    def purpose(self) -> str:
        return self.outcome.purpose.name

    @property
    def free_share(self) -> Fraction:
        """Of the score, what any table earns here."""
        return self.outcome.weight_share(_level(self.outcome))

    @property
    def fitness(self) -> Fitness:
        return _FITNESS[self.concerns[0]] if self.concerns else Fitness.FIT


def subjects(project: Project, generator: str | None) -> tuple[str, ...]:
    """The one asked for; else those released; else the winners; else those who came closest."""
    if generator is not None:
        if generator not in project.verdicts:
            hint = suggestion(generator, project.verdicts)
            raise UsageError(f"The project has no generator {quoted(generator)}. {hint}")
        return (generator,)
    names = [it.generator for it in project.releases if it.stands]
    if not names:
        for outcome in (it for it in project.outcomes if it.winners):
            # Of tied winners the fittest, and then one that is chosen already.
            tied = sorted(outcome.winners, key=lambda it: it not in names)
            names.append(min(uses(project, outcome, tied), key=_fitness_order).generator)
    if not names:
        nearest = (near_misses.by_nearness(it)[0].generator for it in project.outcomes)
        names = list(dict.fromkeys(nearest) or project.generators)[:_MOST_UNRANKED]
    return tuple(dict.fromkeys(names))


def uses(project: Project, outcome: Outcome, generators: Sequence[str]) -> list[Use]:
    places: dict[str, Standing | Exclusion] = {it.generator: it for it in outcome.ranking}
    places |= {it.generator: it for it in outcome.excluded}
    return [
        Use(outcome, name, places[name], _concerns(project, outcome, places[name]))
        for name in generators
        if name in places
    ]


def leading(project: Project, own: Sequence[Use]) -> Use:
    """Of one purpose's uses, that which was released for it, or else the best placed."""
    released = {(it.purpose, it.generator) for it in project.releases if it.stands}

    def order(use: Use) -> tuple[bool, bool, int, int]:
        rank = use.place.rank if isinstance(use.place, Standing) else 0
        return (use.purpose, use.generator) not in released, not rank, rank, _fitness_order(use)

    return min(own, key=order)


def _fitness_order(use: Use) -> int:
    return list(Fitness).index(use.fitness)


def _concerns(
    project: Project, outcome: Outcome, place: Standing | Exclusion
) -> tuple[Concern, ...]:
    if isinstance(place, Exclusion):
        return (Concern.EXCLUDED,)
    name = place.generator
    finding, budget = project.verdicts[name].finding, project.budgets.get(name)
    is_tolerated = outcome.tolerates_leak(name)
    missing = outcome.weight_share(outcome.incomplete.get(name, ()))
    found = {
        Concern.LEAK: finding is Finding.FOUND and not is_tolerated,
        Concern.FALSE_CLAIM: budget is not None and budget.is_refuted,
        Concern.UNTESTED: finding is Finding.NOT_TESTED,
        Concern.MOSTLY_UNMEASURED: missing >= _HALF,
        Concern.TOLERATED_LEAK: finding is Finding.FOUND and is_tolerated,
        Concern.UNMEASURED: 0 < missing < _HALF,
        Concern.NO_SKILL: missing < _HALF and lacks_skill(outcome, [name]),
        Concern.REVERSED: _reverses_an_effect(project, outcome, name),
        Concern.WEAK: not missing and is_weak(outcome, place.score),
        Concern.LITTLE_EVIDENCE: outcome.weight_share(_level(outcome)) >= _HALF,
    }
    return tuple(concern for concern, holds in found.items() if holds)


def _reverses_an_effect(project: Project, outcome: Outcome, generator: str) -> bool:
    """Significant in both fits, with opposite signs, in an analysis that the purpose counts."""
    values = row.values if (row := project.rows.get(generator)) else {}
    columns = (outcome.panel.spec.metrics[it].column for it in outcome.purpose.metrics)
    return any(
        it["synthetic"] and it["real"]["sign"] * it["synthetic"]["sign"] < 0
        for column in columns
        if column in values
        for analysis in values[column].details.get("analyses", {}).values()
        for it in analysis["coefficients"]
    )


def _level(outcome: Outcome) -> list[str]:
    """The metrics that give full points to any table, in every data set."""
    everywhere = len(outcome.panel.evaluations.datasets)
    level = (name for name, datasets in outcome.level.items() if len(datasets) == everywhere)
    return [name for name in level if name not in outcome.unmeasured]
