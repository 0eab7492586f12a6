"""The outcome of a ranking, with everything that it followed from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from sdgrank.core.canonical import Json
from sdgrank.ranking.canonical import evaluations_hash
from sdgrank.ranking.evaluations import Cell, Evaluations, Label
from sdgrank.spec.model import Bounds, Purpose, Spec

FORMAT = "sdgrank-result/1"


@dataclass(frozen=True)
class Standing:
    generator: str
    rank: int
    score: Fraction


@dataclass(frozen=True)
class Breach:
    """A requirement that a generator breaks, with the first row that breaks it. None is a gap."""

    metric: str
    bounds: Bounds
    label: Label
    value: Cell


@dataclass(frozen=True)
class Exclusion:
    generator: str
    breaches: tuple[Breach, ...]


@dataclass(frozen=True)
class Outcome:
    """One purpose's ranking.

    `points[metric][i] / denominator` is the mean points of `generators[i]`, and a score is the sum
    of these times `weights`, which are effective and negative for undesired metrics.
    """

    purpose: Purpose
    ranking: tuple[Standing, ...]
    excluded: tuple[Exclusion, ...]
    generators: tuple[str, ...]
    weights: Mapping[str, Fraction]
    points: Mapping[str, Sequence[int]]
    denominator: int

    @property
    def winners(self) -> tuple[str, ...]:
        return tuple(standing.generator for standing in self.ranking if standing.rank == 1)


@dataclass(frozen=True)
class Result:
    """`evaluations` is the whole table; `ranked` is its rows for `dataset`, if one was chosen."""

    spec: Spec
    evaluations: Evaluations
    ranked: Evaluations
    dataset: str | None
    purposes: Mapping[str, Outcome]

    @cached_property
    def evaluations_hash(self) -> str:
        return evaluations_hash(self.evaluations)

    def heading(self, format_name: str) -> Json:
        """The keys that tie a result, or an analysis of it, to its inputs."""
        return {
            "format": format_name,
            "spec": self.spec.hash,
            "evaluations": self.evaluations_hash,
            **({} if self.dataset is None else {"dataset": self.dataset}),
        }

    def to_canonical(self) -> Json:
        """The result with exact scores only: what a ledger hashes and stores."""
        purposes = {name: _canonical(outcome) for name, outcome in self.purposes.items()}
        return {**self.heading(FORMAT), "purposes": purposes}


def _canonical(outcome: Outcome) -> Json:
    return {
        "ranking": [
            {"generator": it.generator, "rank": it.rank, "exact": str(it.score)}
            for it in outcome.ranking
        ],
        "excluded": [
            {"generator": it.generator, "failed": sorted(each.metric for each in it.breaches)}
            for it in outcome.excluded
        ],
    }
