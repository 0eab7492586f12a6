"""The half of `sdgrank.Ledger` that needs no key."""

import os
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sdgrank.api.arguments import PathLike
from sdgrank.api.ledger.results import Log, RecordedRankings, RecordedReleases, RecordedRoles
from sdgrank.core.canonical import Json
from sdgrank.ledger.audit.releases import Releases
from sdgrank.ledger.client import in_force
from sdgrank.ledger.client.locate import open_pinned
from sdgrank.ledger.client.pin import Pin, folder_pin
from sdgrank.ledger.client.recorded_table import noted_rows
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.stores.export import write_export
from sdgrank.ledger.stores.store import LedgerStore, Progress
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.report.ledger.statements import entry
from sdgrank.spec.model import Spec


class LedgerReader:
    """Each method replays the ledger and checks the working folder's pin before it answers."""

    def __init__(
        self,
        where: PathLike | None = None,
        *,
        progress: Progress = lambda _: None,
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        self._where = None if where is None else os.fspath(where)
        self._progress = progress
        self._warn = warn

    def log(self) -> Log:
        return Log(self._replayed(lambda kind: True)[1])

    def audits(self) -> Log:
        """Every auditor's verdict, with its findings."""
        return Log(self._replayed(lambda kind: kind == "audit")[1], of_audits=True)

    def releases(self) -> RecordedReleases:
        """Every release, and whether it still stands."""
        with self._opened() as (store, pin):
            releases = Releases(replay := Replay(store))
            for statement in replay.verified(pin):
                releases.note(statement)
            return RecordedReleases(releases.all())

    def roles(self) -> RecordedRoles:
        return RecordedRoles(self._replayed()[0].members)

    def spec(self) -> Spec:
        return in_force.spec(self._replayed()[0])

    def evaluations(self, purpose: str | None = None) -> Evaluations:
        """The table in force, which `sdgrank.rank` takes."""
        return in_force.evaluations(self._replayed()[0], purpose)

    def rankings(self, purpose: str | None = None) -> RecordedRankings:
        replay, _ = self._replayed()
        outcomes = in_force.rankings(replay, purpose)
        tables = {name: noted_rows(replay.evaluations[name]) for name in outcomes}
        return RecordedRankings(in_force.spec(replay), outcomes, tables)

    def statements(self) -> Generator[bytes, None, None]:
        """Each statement as it was signed. A broken ledger raises once the fault is reached."""
        with self._opened() as (store, pin):
            yield from (statement.raw for statement in Replay(store).verified(pin))

    def export(self, file: PathLike) -> int:
        """Write the statements as JSON Lines, and count them. Only an earlier export gives way."""
        with closing(self.statements()) as statements:
            return write_export(Path(file), statements)

    @contextmanager
    def _opened(self, where: str | None = None) -> Iterator[tuple[LedgerStore, Pin | None]]:
        pin = folder_pin()
        with open_pinned(where or self._where, pin, self._progress) as store:
            yield store, pin

    def _replayed(
        self, is_listed: Callable[[str], bool] = lambda kind: False
    ) -> tuple[Replay, list[Json]]:
        """The replay, and an entry for each statement of the kinds to list."""
        with self._opened() as (store, pin):
            replay = Replay(store)
            chosen = (it for it in replay.verified(pin) if is_listed(it.kind))
            return replay, [entry(it, replay.state.member(it.author)) for it in chosen]
