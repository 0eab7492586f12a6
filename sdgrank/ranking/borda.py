"""`method: {points: places}`: the Borda scores of Veeraragavan et al. Frozen with version 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sdgrank.core.errors import Problem
from sdgrank.ranking.evaluations import Cell
from sdgrank.ranking.points import half_points, mean_merits, merits
from sdgrank.ranking.scoring import Tally
from sdgrank.spec.model import MetricSpec, Ties


@dataclass
class BordaScoring:
    ties: Ties
    depends_on_rivals = True

    def of_values(
        self, metric: MetricSpec, dataset: str, cells: Sequence[Cell], *, undesired: bool
    ) -> Tally:
        return Tally(half_points(merits(metric, cells), self.ties, missing_leads=undesired), 2)

    def of_means(
        self, metric: MetricSpec, dataset: str, runs: Sequence[Sequence[Cell]], *, undesired: bool
    ) -> Tally:
        return Tally(half_points(mean_merits(metric, runs), self.ties, missing_leads=undesired), 2)

    def problems(self, metric: MetricSpec) -> Iterator[Problem]:
        return iter(())

    def level_in(self, metric: MetricSpec) -> tuple[str, ...]:
        return ()
