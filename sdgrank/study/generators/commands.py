"""From a generator's entry to the arguments and environment of one run."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from sdgrank.study.config.model import Generator

CONTROLS = ("copy", "marginals")
SCRIPTS = Path(__file__).parent / "scripts"
_THREAD_SETTINGS = ("OMP", "MKL", "OPENBLAS", "NUMBA", "NUMEXPR")


def script(builtin: str) -> Path:
    if builtin in CONTROLS:
        return SCRIPTS / "controls.py"
    return SCRIPTS / ("synthpop.R" if builtin == "synthpop" else "libraries.py")


def launcher(generator: Generator) -> list[str]:
    """The start of a built-in's command. By itself, that of a library prints its version."""
    usual = ["Rscript"] if generator.builtin == "synthpop" else [sys.executable]
    if generator.builtin in CONTROLS:
        usual += ["-I", "-S"]
    return [*(generator.interpreter or usual), str(script(generator.builtin)), generator.builtin]


def template(generator: Generator) -> list[str]:
    """The command with its placeholders. Call it where it will run: it holds local paths."""
    words = list(generator.command)
    if generator.builtin:
        words = [*launcher(generator), "{train}", "{output}", "{rows}", "{seed}"]
        if generator.builtin not in CONTROLS:
            words += ["{types}", *(f"{key}={text}" for key, text in generator.settings.items())]
    return [os.path.expanduser(words[0]), *words[1:]]  # noqa: PTH111 (a Path would drop `./`)


def arguments(generator: Generator, values: Mapping[str, object]) -> list[str]:
    return [
        re.sub(r"\{(\w+)\}", lambda match: str(values.get(match[1], match[0])), word)
        for word in template(generator)
    ]


def environment(generator: Generator) -> dict[str, str]:
    """What is added to the user's environment, so that `--jobs` cannot change a result."""
    threads = {f"{name}_NUM_THREADS": str(generator.threads) for name in _THREAD_SETTINGS}
    return {**threads, "PYTHONHASHSEED": "0", **generator.env}
