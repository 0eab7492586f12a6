"""How to run a study, as opposed to what it measures. None of these changes a value."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.core.project import EVALUATIONS, evidence_file
from sdgrank.study.config.model import Study
from sdgrank.study.execution.cluster import check_address
from sdgrank.study.results.private import PrivateFolder
from sdgrank.study.results.provenance import provenance_file


@dataclass(frozen=True)
class Options:
    out: Path = Path()
    jobs: int | None = None
    """None is one run at a time, measured on every core."""
    cluster: str | None = None
    allow_plaintext: bool = False
    keep: Path | None = None
    keep_only: Collection[str] = ()
    fresh: bool = False
    force: bool = False
    release: str | None = None

    @property
    def table(self) -> Path:
        return self.out / EVALUATIONS.name

    @property
    def runs(self) -> Path:
        return self.out / "study-runs.jsonl"

    @property
    def store(self) -> Path:
        return self.out / "study-results.db"

    @property
    def private(self) -> PrivateFolder:
        return PrivateFolder(self.out / "study-private")

    @property
    def beside_the_table(self) -> list[Path]:
        return [self.runs, provenance_file(self.table), evidence_file(self.table)]

    @property
    def outputs(self) -> list[Path]:
        return [self.table, self.store, *self.beside_the_table]

    def check(self, study: Study) -> None:
        if self.cluster:
            if self.jobs and self.jobs > 1:
                raise UsageError(
                    "With --cluster, its workers decide how many runs go at once. Drop --jobs."
                )
            check_address(self.cluster, allow_plaintext=self.allow_plaintext)
        if self.keep_only and not self.keep:
            raise UsageError("--keep-only needs --keep, with the folder.")
        names = [generator.name for generator in study.generators]
        for name in (
            name for name in (*self.keep_only, self.release) if name and name not in names
        ):
            raise UsageError(f"There is no generator {quoted(name)}. {suggestion(name, names)}")
        for folder in (self.out, self.keep):
            if folder and folder.exists() and not folder.is_dir():
                raise UsageError(f"{folder} is a file. Name a folder.")
        files = (it.path for it in study.datasets if it.path)
        if self.table.exists() and any(map(self.table.samefile, files)):
            raise UsageError(
                f"{self.table} is a data set of the study. Choose another folder with --out."
            )
