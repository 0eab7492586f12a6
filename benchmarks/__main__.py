"""`python -m benchmarks` writes the table in docs/performance.md; `... NAME...` only prints."""

import os
import platform
import re
import sys
from importlib import import_module

from benchmarks.harness import ROOT, Figure
from sdgrank.core.files import write_atomically

AREAS = (
    "rank",
    "analysis",
    "metrics",
    "algorithms",
    "privacy",
    "study",
    "ledger",
    "sawtooth",
    "commands",
)
PAGE = ROOT / "docs" / "performance.md"
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


def row(figure: Figure) -> str:
    verdict = {True: "met", False: "**missed**", None: ""}[figure.met]
    cells = (figure.work, figure.measured, figure.result, figure.target, verdict)
    return f"| {' | '.join(cells)} |"


def main(areas: list[str]) -> None:
    # These pin OpenBLAS to an old kernel. They must go before NumPy is first imported.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    lines = [
        f"One run on {platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}.\n",
        "| Work | Measured | Result | Target | |",
        "|---|---|--:|--:|---|",
    ]
    for area in areas or AREAS:
        for figure in import_module(f"benchmarks.{area}").measure():
            lines.append(row(figure))
            print(lines[-1], flush=True)
    if not areas:
        write_atomically(PAGE, FIGURES.sub(lambda _: "\n".join(lines) + "\n", PAGE.read_text()))


if __name__ == "__main__":
    main(sys.argv[1:])
