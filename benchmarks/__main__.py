"""`python -m benchmarks [NAME...]` measures, and rewrites each table that the manual marks."""

import os
import re
import sys
from importlib import import_module

from benchmarks.harness import ROOT, Figure
from sdgrank.core.files import write_atomically

PAGES = sorted((ROOT / "docs").rglob("*.md"))
TABLE = re.compile(r"<!-- figures: ([\w.]+) -->\n(.*?)<!-- end of figures -->", re.DOTALL)


def row(figure: Figure) -> str:
    missed = f" (target: {figure.target})" if figure.met is False else ""
    return f"| {figure.work} | {figure.measured} | {figure.result}{missed} |\n"


def publish(area: str, table: str) -> None:
    for page in PAGES:
        text = page.read_text("utf-8")
        for found in (it for it in TABLE.finditer(text) if it[1] == area):
            write_atomically(page, text[: found.start(2)] + table + text[found.end(2) :])


def main(areas: list[str]) -> None:
    # These pin OpenBLAS to an old kernel. They must go before NumPy is first imported.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    marked = [it[1] for page in PAGES for it in TABLE.finditer(page.read_text("utf-8"))]
    for area in areas or marked:
        rows = []
        for figure in import_module(f"benchmarks.{area}").measure():
            rows.append(row(figure))
            print(rows[-1], end="", flush=True)
        if rows:
            publish(area, "| Work | Measured | Result |\n|---|---|--:|\n" + "".join(rows))


if __name__ == "__main__":
    main(sys.argv[1:])
