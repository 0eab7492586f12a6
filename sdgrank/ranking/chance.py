"""Whether the lead of the first generator over the second is more than chance, at 95%.

Margins are compared as squares, so that the answer is exact and the same on every ledger node.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from sdgrank.ranking.estimates import FEWEST_RUNS, extremes
from sdgrank.ranking.panel import Panel
from sdgrank.ranking.scoring import Tally, weighted_sum

# The 97.5% point of Student's t in hundredths, rounded up, from these degrees of freedom upwards.
_T = {120: 198, 60: 201, 30: 205, 19: 210, 14: 215, 11: 221, 9: 227, 8: 231, 7: 237, 6: 245, 5: 258}
_T_OF_FEWEST_RUNS = 278


class ChanceBasis(StrEnum):
    RUNS = "runs"
    INTERVALS = "intervals"


@dataclass(frozen=True)
class CloseCall:
    runner_up: str
    evidence: ChanceBasis


def close_call(
    panel: Panel, weights: Mapping[str, Fraction], ranked: Sequence[str]
) -> CloseCall | None:
    """None if the lead is beyond chance, or if the table says nothing of chance.

    `ranked` lists at least two generators, best first.
    """
    table = panel.evaluations
    lead = _Lead.among(panel, weights, ranked)
    rows = [table.rows[name].get(it, ()) for name in ranked[:2] for it in table.datasets]
    if (runs := min(map(len, rows))) >= FEWEST_RUNS:
        t = Fraction(next((_T[it] for it in _T if runs - 1 >= it), _T_OF_FEWEST_RUNS), 100)
        evidence, parts = ChanceBasis.RUNS, [lead.over_runs(it, t) for it in table.datasets]
    elif any(table.has_interval(metric, own) for metric in weights for own in rows):
        evidence, parts = (
            ChanceBasis.INTERVALS,
            [lead.within_intervals(it) for it in table.datasets],
        )
    else:
        return None
    size, squared_margin = map(sum, zip(*parts, strict=True))
    return None if size > 0 and size**2 > squared_margin else CloseCall(ranked[1], evidence)


def runs_disagree(panel: Panel, weights: Mapping[str, Fraction], ranked: Sequence[str]) -> bool:
    """Whether the first generator leads in one run and trails in another of the same data set."""
    lead = _Lead.among(panel, weights, ranked)
    for dataset in panel.evaluations.datasets:
        samples, _ = lead.run_samples(dataset)
        if all(samples) and sum(map(min, samples)) < 0 < sum(map(max, samples)):
            return True
    return False


@dataclass(frozen=True)
class _Lead:
    """In one data set: the lead of `field[0]` over `field[1]`, and the square of its margin."""

    panel: Panel
    weights: Mapping[str, Fraction]
    field: Sequence[str]

    @classmethod
    def among(cls, panel: Panel, weights: Mapping[str, Fraction], ranked: Sequence[str]) -> "_Lead":
        return cls(panel, weights, ranked if panel.scoring.depends_on_rivals else ranked[:2])

    def over_runs(self, dataset: str, t: Fraction) -> tuple[Fraction, Fraction]:
        samples, unit = self.run_samples(dataset)
        size = sum(Fraction(sum(it), len(it)) for it in samples)
        return unit * size, (t * unit) ** 2 * sum(map(_variance_of_mean, samples))

    def run_samples(self, dataset: str) -> tuple[list[list[int]], Fraction]:
        """Samples whose means sum to the lead when each run is scored by itself, and their unit.

        Runs of one name are paired in one sample, since they may share a split of the data.
        """
        panel, table, parts = self.panel, self.panel.evaluations, []
        for name, weight in self.weights.items():
            metric = panel.spec.metrics[name]
            runs = panel.runs(metric, dataset, self.field)
            cells = [cell for own in runs for cell in own]
            points = panel.scoring.of_values(metric, dataset, cells, undesired=weight < 0)
            of_both = points.numerators[: len(runs[0]) + len(runs[1])]
            parts.append((weight, Tally(of_both, points.denominator)))
        scores, denominator = weighted_sum(parts)
        first, second = (
            {
                table.labels[row].run: scores[start + at]
                for at, row in enumerate(table.rows[name].get(dataset, ()))
            }
            for name, start in zip(self.field[:2], (0, len(runs[0])), strict=True)
        )
        unit = Fraction(1, denominator)
        if panel.scoring.depends_on_rivals:
            # Borda scores grow with the number of runs, which may differ between data sets.
            unit *= Fraction(len(self.field), len(cells))
        if first.keys() == second.keys():
            return [[first[run] - second[run] for run in first]], unit
        return [list(first.values()), [-it for it in second.values()]], unit

    def within_intervals(self, dataset: str) -> tuple[Fraction, Fraction]:
        """One generator's errors may all point one way, so they add. Those of two do not."""
        size = self._size(dataset)
        return size, sum((size - self._size(dataset, it)) ** 2 for it in (0, 1)) + Fraction(0)

    def _size(self, dataset: str, moved: int | None = None) -> Fraction:
        """With one of the two moved to the ends of its intervals that shrink the lead."""
        panel, table, size = self.panel, self.panel.evaluations, Fraction(0)
        for name, weight in self.weights.items():
            metric = panel.spec.metrics[name]
            runs = panel.runs(metric, dataset, self.field)
            if moved is not None:
                rows = table.rows[self.field[moved]].get(dataset, ())
                better = (moved == 1) == (weight > 0)
                runs[moved][: len(rows)] = extremes(table, metric, rows, better=better)
            points = panel.points_of(metric, dataset, runs, weight < 0)
            size += weight * (points.at(0) - points.at(1))
        return size


def _variance_of_mean(sample: Sequence[int]) -> Fraction:
    count = len(sample)
    return Fraction(
        count * sum(it * it for it in sample) - sum(sample) ** 2, count**2 * (count - 1)
    )
