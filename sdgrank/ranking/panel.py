"""The rows that compete: for each data set and generator, its runs, with absent ones as missing."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from sdgrank.core.errors import Problem, ProblemsError
from sdgrank.ranking.borda import BordaScoring
from sdgrank.ranking.evaluations import Cell, Evaluations, Label
from sdgrank.ranking.scale import ScaleScoring
from sdgrank.ranking.scoring import Scoring, Tally, weighted_sum
from sdgrank.spec.model import MetricSpec, Points, Runs, Spec

MAX_ROWS = 1_000_000


class Panel:
    """Gives points to any set of the table's generators, each metric and set only once."""

    def __init__(self, spec: Spec, evaluations: Evaluations) -> None:
        self.spec, self.evaluations = spec, evaluations
        self.scoring: Scoring = (
            ScaleScoring(spec, evaluations)
            if spec.method.points is Points.SCALE
            else BordaScoring(spec.method.ties)
        )
        self._points: dict[tuple[str, tuple[str, ...], bool], Tally] = {}
        self._incomplete: dict[str, frozenset[str]] = {}
        # Pooled runs compete one by one, so each generator needs every run that any other has.
        every_run: dict[str, dict[str, None]] = {name: {} for name in evaluations.datasets}
        if spec.method.runs is Runs.POOLED:
            for label in evaluations.labels:
                if not label.reference:
                    every_run[label.dataset][label.run] = None
        occasions = sum(len(runs) or 1 for runs in every_run.values())
        if occasions * len(evaluations.generators) > MAX_ROWS:
            message = (
                "With every generator in every data set and run, the table is past the limit of "
                f"{MAX_ROWS:,} rows."
            )
            raise ProblemsError([Problem(evaluations.origin.file, None, "limit", message)])

        # Row indices by data set and generator. Absent rows come last, as None.
        self._rows: dict[str, dict[str, list[int | None]]] = {name: {} for name in every_run}
        self.absent: dict[str, list[Label]] = {name: [] for name in evaluations.generators}
        for dataset, runs in every_run.items():
            for generator in evaluations.generators:
                rows = evaluations.rows[generator].get(dataset, ())
                present = {evaluations.labels[at].run for at in rows}
                lacking = [run for run in runs if run not in present] if runs or rows else [""]
                self.absent[generator] += [Label(generator, dataset, run) for run in lacking]
                self._rows[dataset][generator] = [*rows, *[None] * len(lacking)]

    def cells(self, generator: str, metric: str) -> Iterator[tuple[Label, Cell]]:
        """Every value that the generator has or should have."""
        labels, column = self.evaluations.labels, self.evaluations.values[metric]
        for rows in self.evaluations.rows[generator].values():
            yield from ((labels[at], column[at]) for at in rows)
        yield from ((label, None) for label in self.absent[generator])

    def incomplete(self, metric: str) -> frozenset[str]:
        """The generators that lack a value of the metric."""
        if metric not in self._incomplete:
            rows = zip(self.evaluations.labels, self.evaluations.values[metric], strict=True)
            lacking = {label.generator for label, cell in rows if cell is None}
            self._incomplete[metric] = frozenset(
                lacking.union(filter(self.absent.get, self.absent))
            )
        return self._incomplete[metric]

    def runs(self, metric: MetricSpec, dataset: str, generators: Sequence[str]) -> list[list[Cell]]:
        """Each generator's values in one data set."""
        column, rows = self.evaluations.values[metric.name], self._rows[dataset]
        return [[None if at is None else column[at] for at in rows[it]] for it in generators]

    def points(self, metric: MetricSpec, generators: tuple[str, ...], *, undesired: bool) -> Tally:
        """Each generator's mean points over data sets and runs."""
        key = metric.name, generators, undesired
        if key not in self._points:
            share = Fraction(1, len(self._rows))
            self._points[key] = weighted_sum(
                (share, self.points_of(metric, it, self.runs(metric, it, generators), undesired))
                for it in self._rows
            )
        return self._points[key]

    def points_of(
        self, metric: MetricSpec, dataset: str, runs: Sequence[Sequence[Cell]], undesired: bool
    ) -> Tally:
        """The points that generators with these runs would get in one data set."""
        size = max(map(len, runs), default=1)
        if size > 1 and self.spec.method.runs is Runs.MEAN:
            return self.scoring.of_means(metric, dataset, runs, undesired=undesired)
        cells = [cell for own in runs for cell in own]
        points, denominator = self.scoring.of_values(metric, dataset, cells, undesired=undesired)
        if size > 1:
            points = [sum(points[start : start + size]) for start in range(0, len(points), size)]
        return Tally(points, denominator * size)
