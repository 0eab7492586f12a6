"""What the benchmarks share: peers' environments, timers, and the figure that each reports."""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
SDGRANK = Path(sys.executable).with_name("sdgrank")
PEERS = Path(os.environ.get("SDGRANK_PEERS", Path.home() / ".cache" / "sdgrank" / "peers"))


@dataclass(frozen=True)
class Figure:
    """One row of a table in the manual. The target is shown only where it is missed."""

    work: str
    measured: str  # the raw figures, such as "0.14 s; pymcdm 1.4: 1.1 s"
    result: str  # what is held against the target, such as "7.9×"
    target: str = ""
    met: bool | None = None


def seconds(value: float) -> str:
    if value < 0.1:
        return f"{value * 1000:.3g} ms"
    return f"{value:.3g} s" if value < 100 else f"{value:,.0f} s"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×"


def speedup(
    work: str, ours: float, peer: str, theirs: float, target: float, *, extrapolated: bool = False
) -> Figure:
    note = " (extrapolated from a sample)" if extrapolated else ""
    measured = f"{seconds(ours)}; {peer}: {seconds(theirs)}{note}"
    ratio = theirs / ours
    return Figure(work, measured, times(ratio), f"≥ {target:,g}×", ratio >= target)


def peer_python(*requirements: str, alone: Sequence[str] = ()) -> Path:
    """The Python of an environment that holds these requirements, made on first use.

    Those `alone` come without their dependencies, such as a PyTorch that only generators need.
    """
    folder = PEERS / hashlib.sha256(" ".join([*requirements, *alone]).encode()).hexdigest()[:12]
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        venv.create(folder, clear=True, with_pip=True)
        install = [python, "-m", "pip", "install", "--quiet"]
        subprocess.run([*install, *requirements], check=True)
        if alone:
            subprocess.run([*install, "--no-deps", "--ignore-requires-python", *alone], check=True)
        ready.write_text(" ".join(requirements))
    return python


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several wall times: noise only ever adds."""
    samples = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        samples.append(time.perf_counter() - start)
    return min(samples)


@dataclass(frozen=True)
class Process:
    seconds: float
    megabytes: float
    stdout: str


# A child's peak memory starts from its parent's, so a small process stands in between.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
took = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
open(sys.argv[1], "w").write(f"{took} {peak * (1 if sys.platform == 'darwin' else 1024)}")
sys.exit(status)
"""


def run_process(command: Sequence[object], cwd: Path | None = None, repeats: int = 1) -> Process:
    """The fastest of several whole runs of a command, with its peak memory."""
    runs = []
    with tempfile.NamedTemporaryFile("r") as meter:
        for _ in range(repeats):
            metered = [sys.executable, "-c", _METER, meter.name, *map(str, command)]
            done = subprocess.run(metered, cwd=cwd, capture_output=True, text=True, check=False)
            if done.returncode:
                raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
            took, peak = map(float, Path(meter.name).read_text().split())
            runs.append(Process(took, peak / 1e6, done.stdout))
    return min(runs, key=lambda run: run.seconds)
