"""The cells that say what a row is about, to its Label."""

import re
from collections.abc import Callable
from typing import NamedTuple

from sdgrank.core.errors import Problem, ProblemsError
from sdgrank.core.phrases import quoted
from sdgrank.ranking.canonical import SHA256
from sdgrank.ranking.evaluations import Label, Place
from sdgrank.spec.model import TableNames
from sdgrank.tables.io.missing import is_missing
from sdgrank.tables.scores.sheet import folded, tidy

_YES = {"true", "yes", "y", "t", "1", "1.0", "x", "reference", "wahr", "vrai"}
_NO = {"false", "no", "n", "f", "0", "0.0", "falsch", "faux"}
_WHOLE_FLOAT = re.compile(r"[0-9]+\.0")


class LabelCells(NamedTuple):
    """A Label's cells as written. None where the table has no such column."""

    generator: str
    dataset: str | None = None
    run: str | None = None
    reference: str | None = None
    sha256: str | None = None


class Labeller:
    def __init__(self, names: TableNames) -> None:
        self._separator = names.run_separator
        self._references = set(map(folded, names.references))
        self._known: dict[LabelCells, Label] = {}

    def label(self, cells: LabelCells, place: Callable[[str], Place]) -> Label:
        """`place` finds the cell of one field, for a message."""
        if cells not in self._known:
            self._known[cells] = self._read(cells, place)
        return self._known[cells]

    def _read(self, cells: LabelCells, place: Callable[[str], Place]) -> Label:
        def wrong(field: str, message: str) -> ProblemsError:
            at = place(field)
            return ProblemsError([Problem(at.file, at.row, "wrong-cell", f"{at}: {message}")])

        generator, dataset, run, mark, digest = (tidy(cell) if cell else "" for cell in cells)
        if not generator:
            raise wrong("generator", "the generator has no name. Fill it in.")
        is_reference = bool(self._references) and folded(generator) in self._references
        if self._separator and cells.run is None and not is_reference:
            name, _, suffix = generator.rpartition(self._separator)
            generator, run = (name, suffix) if name and suffix else (generator, "")
            is_reference = folded(generator) in self._references
        # One empty cell makes pandas write run 1 as 1.0, and R writes that cell as NA.
        run = (
            ""
            if is_missing(run)
            else run.removesuffix(".0")
            if _WHOLE_FLOAT.fullmatch(run)
            else run
        )
        if mark.casefold() in _YES:
            is_reference = True
        elif mark.casefold() not in _NO and not is_missing(mark):
            raise wrong("reference", f"{quoted(mark)} is neither true nor false.")
        if cells.dataset is not None and not dataset and not is_reference:
            raise wrong(
                "dataset", "the data set has no name. Fill it in, or remove a row of totals."
            )
        digest = "" if is_missing(digest) else digest.lower().removeprefix("sha256:")
        if digest and not SHA256.fullmatch(digest):
            raise wrong("sha256", f"{quoted(digest)} is not a SHA-256 hash of 64 hex digits.")
        return Label(generator, dataset, run, is_reference, digest)
