"""How long the rest of a study will take, judging each generator by its own runs."""

from collections import Counter, defaultdict
from statistics import fmean

from sdgrank.study.execution.task import FinishedTask

DatasetAndGenerator = tuple[str, str]


class Eta:
    def __init__(self, pending: Counter[DatasetAndGenerator]) -> None:
        self.total = pending.total()
        self.finished = self.failed = 0
        self._left = pending.copy()
        self._runs: Counter[DatasetAndGenerator] = Counter()
        self._seconds: defaultdict[DatasetAndGenerator, float] = defaultdict(float)

    def note(self, done: FinishedTask) -> None:
        pair = done.task.dataset, done.task.name
        self.finished += 1
        self.failed += done.outcome.failure is not None
        self._left[pair] -= 1
        self._runs[pair] += 1
        self._seconds[pair] += done.outcome.seconds + done.outcome.metric_seconds

    def seconds_left(self, elapsed: float) -> float | None:
        """The work that is left, at the rate at which work has been done. None at the start."""
        if not (spent := sum(self._seconds.values())):
            return None
        means = {pair: self._seconds[pair] / runs for pair, runs in self._runs.items()}
        elsewhere = {generator: mean for (_, generator), mean in means.items()}
        usual = fmean(means.values())
        work = sum(
            count * means.get(pair, elsewhere.get(pair[1], usual))
            for pair, count in self._left.items()
        )
        return work * elapsed / spent
