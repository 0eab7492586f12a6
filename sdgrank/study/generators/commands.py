"""From a generator's entry to the arguments and environment of one run."""

import os
import re
import sys
from collections.abc import Mapping

from sdgrank.study.config.model import Generator
from sdgrank.study.generators.catalogue import BUILTINS, CONTROLS

_THREAD_SETTINGS = ("OMP", "MKL", "OPENBLAS", "NUMBA", "NUMEXPR")


def interpreter(generator: Generator) -> list[str]:
    """The Python or Rscript that runs a built-in."""
    usual = ["Rscript"] if BUILTINS[generator.builtin].is_r else [sys.executable]
    if generator.builtin in CONTROLS:
        usual += ["-I", "-S"]
    return _expanded(list(generator.interpreter or usual))


def launcher(generator: Generator) -> list[str]:
    """The start of a built-in's command."""
    return [*interpreter(generator), str(BUILTINS[generator.builtin].program), generator.builtin]


def template(generator: Generator) -> list[str]:
    """The command with its placeholders. Call it where it will run: it holds local paths."""
    words = list(generator.command)
    if generator.builtin:
        # Every user of a machine can read the arguments of its processes.
        is_hidden = generator.secret_bits and generator.builtin not in CONTROLS
        seed = "{seed_file}" if is_hidden and not BUILTINS[generator.builtin].is_r else "{seed}"
        words = [*launcher(generator), "{train}", "{output}", "{rows}", seed, "{types}"]
        words += [f"{key}={text}" for key, text in generator.settings.items()]
    return _expanded(words)


def _expanded(words: list[str]) -> list[str]:
    return [os.path.expanduser(words[0]), *words[1:]]  # noqa: PTH111 (a Path would drop `./`)


def uses(generator: Generator, placeholder: str) -> bool:
    return any(f"{{{placeholder}}}" in word for word in template(generator))


def fill(word: str, values: Mapping[str, object]) -> str:
    """Other braces are left as they are."""
    return re.sub(r"\{(\w+)\}", lambda match: str(values.get(match[1], match[0])), word)


def environment(generator: Generator) -> dict[str, str]:
    """What is added to the user's environment, so that `--jobs` cannot change a result."""
    threads = {f"{name}_NUM_THREADS": str(generator.threads) for name in _THREAD_SETTINGS}
    return {**threads, "PYTHONHASHSEED": "0", **generator.env}
