import os
import subprocess
import sys

import pytest

PROGRAM = """
from sdgrank.metrics.algorithms.compiled import compiled

@compiled
def double(number):
    return 2 * number

print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("pattern", "content"), [("*.nb?", b""), ("*.nbc", b"\x80\x05junk")])
def test_a_damaged_cache_is_compiled_afresh_and_then_used_again(tmp_path, pattern, content):
    (tmp_path / "program.py").write_text(PROGRAM)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run():
        command = [sys.executable, tmp_path / "program.py"]
        return subprocess.check_output(command, env=environment, text=True).split()

    assert run() == ["42", "0"]
    for path in (tmp_path / "cache").rglob(pattern):
        path.write_bytes(content)
    assert [run(), run()] == [["42", "0"], ["42", "1"]]
