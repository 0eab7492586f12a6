"""Of the generators that a purpose excludes, who came closest to qualifying."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from sdgrank.ranking.leak_verdict import Finding
from sdgrank.ranking.requirements import Breach, Exclusion, Unbeaten
from sdgrank.ranking.result import Outcome


def by_nearness(outcome: Outcome) -> list[Exclusion]:
    distances = _distances(outcome)
    return sorted(outcome.excluded, key=lambda it: distances[it.generator])


def closest(outcome: Outcome) -> list[Exclusion]:
    """Nobody if all are equally far. A generator that leaks is never called close."""
    distances = _distances(outcome)
    least = min(distances.values(), default=None)
    found = [it for it in outcome.excluded if distances[it.generator] == least]
    is_telling = least is not None and not least[0] and len(found) < len(outcome.excluded)
    return found if is_telling else []


def unmeasured(outcome: Outcome) -> list[str]:
    """The required metrics of which no generator has a value."""
    return [name for name in outcome.unmeasured if name in outcome.purpose.require]


def _distances(outcome: Outcome) -> dict[str, tuple[bool, int, Fraction]]:
    """Whether it leaks; the requirements that it breaks; and by how much, against the others."""
    largest = defaultdict[str, Fraction](Fraction)
    for breach in (it for each in outcome.excluded for it in each.breaches):
        largest[breach.metric] = max(largest[breach.metric], _excess(breach) or Fraction(0))

    def size(breaches: Sequence[Breach]) -> Fraction:
        excesses = ((_excess(it), largest[it.metric]) for it in breaches)
        return sum(
            (Fraction(1) if it is None else it / (of or 1) for it, of in excesses), Fraction()
        )

    return {
        it.generator: (
            outcome.finding(it.generator) is Finding.FOUND,
            len(it.breaches),
            size(it.breaches),
        )
        for it in outcome.excluded
    }


def _excess(breach: Breach) -> Fraction | None:
    """How far the value lies on the wrong side, in the metric's unit. None if that is unknown."""
    if breach.value is None:
        return None
    value = Fraction(breach.value)
    if isinstance(breach, Unbeaten):
        if breach.reference_value is None:
            return None
        return Fraction(0) if breach.is_ahead else abs(value - breach.reference_value)
    return min(abs(value - it) for it in (breach.bounds.min, breach.bounds.max) if it is not None)
