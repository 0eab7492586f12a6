"""The README's story on a public trial, in a temporary folder and with a key of its own."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path


class Tour:
    def __init__(self, folder: Path, keys: Path) -> None:
        self.folder = folder
        others = {name: it for name, it in os.environ.items() if not name.startswith("SDGRANK_")}
        self._environment = {**others, "SDGRANK_KEYS": str(keys), "SDGRANK_KEY": "statistician"}

    def run(self, command: str, status: int = 0, *, quietly: bool = False) -> None:
        """Stops the tour if the command ends in another way than it should."""
        print(f"\n$ sdgrank {command}", flush=True)
        done = subprocess.run(
            [sys.executable, "-m", "sdgrank", *shlex.split(command)],
            cwd=self.folder,
            env=self._environment,
            stdout=subprocess.PIPE if quietly else None,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if done.returncode != status:
            ended = f"`sdgrank {command}` ended with status {done.returncode}, not {status}."
            sys.exit(f"{done.stdout or ''}{ended}")


def chapter(text: str) -> None:
    print(f"\n{'=' * 80}\n{textwrap.fill(text, 80)}\n{'=' * 80}", flush=True)


def play(tour: Tour) -> None:
    chapter("1. Draft a spec for 686 patients with breast cancer, with a Cox model of relapse.")
    tour.run("init --real gbsg2.csv --time time --event cens", quietly=True)

    chapter("2. Run two generators on five splits. Test them for leaks, and measure them.")
    tour.run("study --release cart")
    tour.run("rank --purpose public-release")

    chapter("3. Sign the spec, the evaluations and the winner's file into a ledger.")
    [made] = tour.folder.glob("study-private/synthetic/*/cart/*.csv")
    released = Path(shutil.copy(made, tour.folder / "synthetic.csv"))
    for command in ("ledger init", "record spec", "record evaluations"):
        tour.run(command)
    tour.run("record release gbsg2.csv --generator cart --purpose public-release", status=1)
    tour.run("record release synthetic.csv --generator cart --purpose public-release")
    tour.run("dossier -o dossier.html")

    chapter("4. A recipient verifies the file. Then someone adds a row, and it fails.")
    tour.run("verify synthetic.csv")
    released.write_text(released.read_text() + released.read_text().splitlines(True)[-1])
    tour.run("verify synthetic.csv", status=1)


def main(data: Path, dossier: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="sdgrank-demo-") as name:
        folder = Path(name) / "project"
        folder.mkdir()
        shutil.copy(data, folder / "gbsg2.csv")
        play(Tour(folder, Path(name) / "keys"))
        dossier.parent.mkdir(exist_ok=True)
        shutil.copy(folder / "dossier.html", dossier)
    print(f"\nThe board's dossier is {dossier}. docs/tutorial.md explains each step.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
