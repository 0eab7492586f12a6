"""What a table of scores says of a row under any spec: its leak verdict and privacy budget."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from sdgrank.core.errors import Problem, ProblemsError
from sdgrank.core.phrases import listed, quoted
from sdgrank.ranking.evaluations import Budget, Cell, Label, Place
from sdgrank.ranking.leak_verdict import COLUMNS, Finding, LeakVerdict
from sdgrank.tables.io.missing import is_missing
from sdgrank.tables.scores.blocks import read_blocks, wide_block
from sdgrank.tables.scores.cells import NumberReader
from sdgrank.tables.scores.grid import read_grids
from sdgrank.tables.scores.labels import Labeller
from sdgrank.tables.scores.layout import Layout, match_metrics
from sdgrank.tables.scores.sheet import folded, read_sheet, tidy

Remarks = Mapping[str, tuple[str, Place]]


def first_remark(path: Path, column: str) -> str:
    """The first cell of a column such as `made_by` that is filled in, or empty text."""
    sheet = read_sheet(next(read_grids([path]))[0], Label._fields)
    at = sheet.find(column)
    return "" if at is None else next(filter(None, map(tidy, sheet.column(at))), "")


def read_leaks(layout: Layout, labeller: Labeller) -> Iterator[tuple[Label, LeakVerdict]]:
    rows = _remarks(layout, labeller, COLUMNS)
    rows = {label: it for label, it in rows.items() if COLUMNS[0] in it}
    # Another tool's column may be called `leak` too.
    if any(folded(it[COLUMNS[0]][0]) in list(Finding) for it in rows.values()):
        yield from ((label, _verdict(it)) for label, it in rows.items())


def read_budgets(layout: Layout, labeller: Labeller) -> Iterator[tuple[Label, Budget]]:
    rows = _remarks(layout, labeller, Budget._fields)
    columns = [
        [it[name][0] if name in it else "" for it in rows.values()] for name in Budget._fields
    ]
    reader = NumberReader(columns, layout.sheet.grid.separator)
    return budgets_of(rows, *(reader.read(texts)[0] for texts in columns))


def budgets_of(
    labels: Iterable[Label], declared: Iterable[Cell], proven: Iterable[Cell]
) -> Iterator[tuple[Label, Budget]]:
    """Anything but a positive number is no budget: another tool may have a column `epsilon`."""
    for label, epsilon, bound in zip(labels, declared, proven, strict=True):
        if epsilon is not None and epsilon > 0:
            yield label, Budget(epsilon, bound)


def _remarks(layout: Layout, labeller: Labeller, names: Collection[str]) -> Mapping[Label, Remarks]:
    """The cells that are filled in, whether each name heads a column or a row."""
    wanted = {name: name for name in names}
    in_headers = {name: at[:1] for name, at in match_metrics(layout.sheet.headers, wanted).items()}
    if in_headers:
        blocks = [] if layout.is_transposed else [wide_block(layout, labeller, in_headers)]
    else:
        found = layout.find(wanted)
        blocks = list(read_blocks(layout, labeller, found)) if found else []
    rows: dict[Label, dict[str, tuple[str, Place]]] = {}
    for block in blocks:
        for name, texts in block.texts.items():
            for at, (label, text) in enumerate(zip(block.labels, texts, strict=True)):
                # A long table repeats the verdict on each line, and none may undo a leak.
                earlier = rows.get(label, {}).get(name, ("",))[0]
                if not is_missing(text) and folded(earlier) != Finding.FOUND:
                    rows.setdefault(label, {})[name] = tidy(text), block.place(at, name)
    return rows


def _verdict(remarks: Remarks) -> LeakVerdict:
    def wrong(column: str, wanted: str) -> ProblemsError:
        text, place = remarks[column]
        message = f"{place}: {quoted(text)} is not {wanted}."
        return ProblemsError([Problem(place.file, place.row, "wrong-cell", message)])

    def count(column: str) -> int | None:
        if column not in remarks:
            return None
        # One empty cell makes pandas write 12 as 12.0.
        digits = remarks[column][0].removesuffix(".0")
        if not digits.isdecimal() or len(digits) > 18:
            raise wrong(column, "a number of people")
        return int(digits)

    finding, people, limit, detail = COLUMNS
    if (word := folded(remarks[finding][0])) not in list(Finding):
        raise wrong(finding, f"one of {listed(map(quoted, Finding))}")
    text = remarks[detail][0] if detail in remarks else ""
    return LeakVerdict(Finding(word), count(people), count(limit), text)
