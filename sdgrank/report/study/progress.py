"""How far a study has come: a bar on a terminal, and in a log a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sdgrank.core.phrases import quoted
from sdgrank.report.toolkit.progress import progress_bar
from sdgrank.study.execution.eta import Eta
from sdgrank.study.execution.task import FinishedTask

SECONDS_BETWEEN_LINES = 30


@contextmanager
def show_progress(eta: Eta) -> Iterator[Callable[[FinishedTask], None]]:
    """A generator's first failed run is shown at once."""
    start = last_line = time.monotonic()
    failing = set()

    def update(finished: FinishedTask) -> None:
        nonlocal last_line
        now, name = time.monotonic(), finished.task.name
        if finished.outcome.failure and name not in failing:
            failing.add(name)
            bar.say(f"{quoted(name)} {finished.outcome.failure}. The study goes on.")
        if bar.is_visible:
            bar.update(eta.finished, note=progress(eta, now - start))
        elif now - last_line > SECONDS_BETWEEN_LINES:
            last_line = now
            bar.say(progress(eta, now - start))

    with progress_bar("Running", eta.total) as bar:
        yield update


def progress(eta: Eta, elapsed: float) -> str:
    left = eta.seconds_left(elapsed)
    parts = [f"{eta.finished:,} of {eta.total:,} steps done"]
    parts += [f"{eta.failed:,} failed"] if eta.failed else []
    parts += [] if left is None else [f"about {duration(left)} left"]
    return ", ".join(parts)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
