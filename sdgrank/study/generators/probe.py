"""What a Python program would load, found without running it. Prints JSON.

python probe.py [script=FILE | module=NAME | code=TEXT]...

It runs in the generator's own environment, on Python 3.9 or later, and imports none of sdgrank.
"""

from __future__ import annotations

import ast
import hashlib
import json
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

_LOADED = (".py", ".so", ".pyd")


def probe(entries: list[tuple[str, str]]) -> dict[str, object]:
    scripts = [Path(text).resolve() for kind, text in entries if kind == "script"]
    sys.path[:0] = [*(str(script.parent) for script in scripts), str(Path.cwd())]
    installed = hashlib.sha256(sys.version.encode())
    packages = {}
    for folder in _metadata_folders():
        name, _, version = folder.stem.partition("-")
        packages[name.lower()] = version
        installed.update(folder.name.encode())
        with suppress(OSError):
            installed.update((folder / "RECORD").read_bytes())

    names = [text for kind, text in entries if kind == "module"]
    names += [name for kind, text in entries if kind == "code" for name in _imports(text)]
    names += [name for script in scripts for name in _imports(script.read_bytes())]
    seen, files = set(), []
    while names:
        if (name := names.pop().partition(".")[0]) in seen:
            continue
        seen.add(name)
        for file in _files_of(name):
            if {"site-packages", "dist-packages"} & set(file.parts):
                # Too many to read, and what they import is among the installed packages.
                installed.update(f"{file} {file.stat().st_size} {file.stat().st_mtime_ns}".encode())
            elif not file.is_relative_to(sysconfig.get_path("stdlib")):
                files.append(str(file))
                names += _imports(file.read_bytes()) if file.suffix == ".py" else []
    return {"packages": packages, "installed": installed.hexdigest(), "files": files}


def _metadata_folders() -> Iterator[Path]:
    for entry in sys.path:
        yield from sorted(Path(entry).glob("*-*.*-info"))


def _imports(source: str | bytes) -> Iterator[str]:
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module


def _files_of(name: str) -> Iterator[Path]:
    try:
        found = find_spec(name)
    except (ImportError, ValueError):
        return
    if found and found.submodule_search_locations is None and found.has_location:
        yield from filter(Path.is_file, [Path(found.origin or "")])
    for top in (found and found.submodule_search_locations) or ():
        for folder, _, names in sorted(os.walk(top)):
            yield from (Path(folder, it) for it in sorted(names) if it.endswith(_LOADED))


if __name__ == "__main__":
    # This script's own folder is no part of the generator's path.
    sys.path[:] = [it for it in sys.path if Path(it).resolve() != Path(__file__).resolve().parent]
    print(json.dumps(probe([it.partition("=")[::2] for it in sys.argv[1:]])))
