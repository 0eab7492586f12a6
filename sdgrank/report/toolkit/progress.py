"""The progress bar of every long command. It shows on a terminal only, and leaves no trace."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import RenderableType
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TaskProgressColumn
from rich.text import Text

from sdgrank.core.phrases import printable
from sdgrank.report.toolkit import terminal


class ProgressBar:
    def __init__(self, progress: Progress, label: str, total: int | None) -> None:
        self._progress = progress
        self._task = progress.add_task(printable(label), total=total, note=None)
        self.is_visible = not progress.disable

    def update(self, done: int, total: int | None = None, *, note: str | None = None) -> None:
        """A `note` takes the place of the time left, for a caller with a better estimate."""
        self._progress.update(self._task, completed=done, total=total, note=note)

    def say(self, message: RenderableType) -> None:
        """Print a line above the bar, or on its own where there is no terminal."""
        screen = self._progress.console
        for line in terminal.render(message, screen).splitlines():
            screen.print(Text.from_ansi(line))


class _TimeLeft(ProgressColumn):
    def render(self, task: Task) -> Text:
        if note := task.fields["note"]:
            return Text(printable(note))
        if not (task.elapsed and task.total and task.completed):
            return Text()
        # The mean pace since the start: steps differ too much in length for a recent one.
        minutes, seconds = divmod(round(task.elapsed * (task.total / task.completed - 1)), 60)
        return Text(f"about {minutes}:{seconds:02} left", terminal.QUIET)


@contextmanager
def progress_bar(label: str, total: int | None = None) -> Iterator[ProgressBar]:
    screen = terminal.console(stderr=True)
    with Progress(
        "{task.description}",
        BarColumn(24),
        TaskProgressColumn(),
        _TimeLeft(),
        console=screen,
        transient=True,
        disable=not screen.is_terminal,
        refresh_per_second=2,
    ) as progress:
        yield ProgressBar(progress, label, total)
