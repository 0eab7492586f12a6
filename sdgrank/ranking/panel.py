"""The rows that compete: for each data set and generator, its runs, with absent ones as gaps."""

from collections.abc import Iterator, Sequence
from math import lcm

from sdgrank.core.errors import Problem, ProblemsError
from sdgrank.ranking.evaluations import Cell, Evaluations, Label
from sdgrank.ranking.points import half_points, mean_merits, merits
from sdgrank.spec.model import Method, MetricSpec, Runs

MAX_ROWS = 1_000_000


class Panel:
    """Gives points to any set of the table's generators, each metric and set only once."""

    def __init__(self, evaluations: Evaluations, method: Method) -> None:
        self.evaluations = evaluations
        self._method = method
        self._points: dict[tuple[str, tuple[str, ...], bool], list[int]] = {}
        # Pooled runs compete one by one, so each generator needs every run that any other has.
        self._runs: dict[str, dict[str, None]] = {name: {} for name in evaluations.datasets}
        if method.runs is Runs.POOLED:
            for label in evaluations.labels:
                if not label.reference:
                    self._runs[label.dataset][label.run] = None
        sizes = [len(runs) or 1 for runs in self._runs.values()]
        if sum(sizes) * len(evaluations.generators) > MAX_ROWS:
            message = (
                "With every generator in every data set and run, the table is past the limit of "
                f"{MAX_ROWS:,} rows."
            )
            raise ProblemsError([Problem(evaluations.origin.file, None, "limit", message)])
        self._common_size = lcm(*sizes)
        self.denominator = 2 * self._common_size * len(sizes)

        # Row indices; an absent row gets the index of the gap that `points` appends.
        self._rows: dict[str, dict[str, list[int]]] = {name: {} for name in self._runs}
        self.absent: dict[str, list[Label]] = {name: [] for name in evaluations.generators}
        for dataset, runs in self._runs.items():
            for generator in evaluations.generators:
                rows = evaluations.rows[generator].get(dataset, ())
                present = {evaluations.labels[at].run for at in rows}
                lacking = [run for run in runs if run not in present] if runs or rows else [""]
                self.absent[generator] += [Label(generator, dataset, run) for run in lacking]
                self._rows[dataset][generator] = [*rows, *[-1] * len(lacking)]

    def cells(self, generator: str, metric: str) -> Iterator[tuple[Label, Cell]]:
        """Every value that the generator has or should have."""
        labels, column = self.evaluations.labels, self.evaluations.values[metric]
        for rows in self.evaluations.rows[generator].values():
            yield from ((labels[at], column[at]) for at in rows)
        yield from ((label, None) for label in self.absent[generator])

    def points(
        self, metric: MetricSpec, generators: tuple[str, ...], *, undesired: bool
    ) -> list[int]:
        """Each generator's mean points over data sets and runs, times `denominator`."""
        key = metric.name, generators, undesired
        if key not in self._points:
            column = [*self.evaluations.values[metric.name], None]
            by_dataset = [
                self._dataset_points(metric, column, [rows[it] for it in generators], undesired)
                for rows in self._rows.values()
            ]
            self._points[key] = list(map(sum, zip(*by_dataset, strict=True)))
        return self._points[key]

    def _dataset_points(
        self, metric: MetricSpec, column: Sequence[Cell], rows: list[list[int]], undesired: bool
    ) -> list[int]:
        size = max(map(len, rows), default=1)
        if size > 1 and self._method.runs is Runs.MEAN:
            size = 1
            entries = mean_merits(metric, [[column[at] for at in runs] for runs in rows])
        else:
            entries = merits(metric, [column[at] for runs in rows for at in runs])
        # A gap must never help, and on an undesired metric it is the best value that costs most.
        points = half_points(entries, self._method.ties, gaps_lead=undesired)
        if size > 1:
            points = [sum(points[start : start + size]) for start in range(0, len(points), size)]
        scale = self._common_size // size
        return points if scale == 1 else [scale * it for it in points]
