"""Run this folder as a program, in an environment that cannot import it as part of sdgrank."""

import sys
from importlib import import_module, util
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).parent
    # With the folder on the path, an adapter such as sdv.py would hide the library that it adapts.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder.resolve()]
    package = util.spec_from_file_location("sdgrank_ready", folder / "__init__.py")
    assert package
    sys.modules[package.name] = util.module_from_spec(package)
    import_module("sdgrank_ready.main").main(sys.argv[1:])
