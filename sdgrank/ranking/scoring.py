"""What every method of giving points offers, and exact sums of points."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import lcm
from operator import mul
from typing import NamedTuple, Protocol

from sdgrank.core.errors import Problem, ProblemsError
from sdgrank.ranking.evaluations import Cell
from sdgrank.spec.model import MetricSpec

MAX_SCORE_DIGITS = 50_000


class Tally(NamedTuple):
    """Fractions over one denominator, since adding fractions one by one is far slower."""

    numerators: Sequence[int]
    denominator: int

    def at(self, index: int) -> Fraction:
        return Fraction(self.numerators[index], self.denominator)

    def floats(self) -> list[float]:
        return [it / self.denominator for it in self.numerators]


class Scoring(Protocol):
    """Points for one metric in one data set.

    A missing value never helps: it gets the fewest points, or on an undesired metric the most.
    """

    depends_on_rivals: bool

    def of_values(
        self, metric: MetricSpec, dataset: str, cells: Sequence[Cell], *, undesired: bool
    ) -> Tally:
        """The points of each single value."""

    def of_means(
        self, metric: MetricSpec, dataset: str, runs: Sequence[Sequence[Cell]], *, undesired: bool
    ) -> Tally:
        """The points of each generator's mean over its runs."""

    def problems(self, metric: MetricSpec) -> Iterator[Problem]:
        """Why the metric cannot be given points with this table."""

    def level_in(self, metric: MetricSpec) -> tuple[str, ...]:
        """The data sets in which the metric gives every value the same points."""


def weighted_sum(parts: Iterable[tuple[Fraction, Tally]]) -> Tally:
    """Each entry's sum of weight × points. Raises ProblemsError past the limit on digits."""
    parts, common = list(parts), 1
    for weight, tally in parts:
        common = lcm(common, weight.denominator * tally.denominator)
        if digits(common) > MAX_SCORE_DIGITS:
            raise too_many_digits(f"A score takes more than {MAX_SCORE_DIGITS:,} digits")
    factors = [it.numerator * (common // (it.denominator * own.denominator)) for it, own in parts]
    if factors == [1]:
        return Tally(parts[0][1].numerators, common)
    rows = zip(*(tally.numerators for _, tally in parts), strict=True)
    return Tally([sum(map(mul, factors, row)) for row in rows], common)


def digits(number: int) -> int:
    """Close to the number of decimal digits, and never above it."""
    return number.bit_length() * 3 // 10


def too_many_digits(what: str) -> ProblemsError:
    message = f"{what} to write exactly, which is the limit. Give the metrics a `precision`."
    return ProblemsError([Problem("spec", None, "limit", message)])
