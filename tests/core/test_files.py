import io
import tracemalloc

import pytest

from sdgrank.core.errors import ProblemsError
from sdgrank.core.files import MIB, decode, read_limited


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_text_opens_as_it_was_saved(encoding):
    text = '<meta charset="koi8-r">,Ærø €5 “x”\r\n'
    assert decode(text.encode(encoding)) == text


def test_reading_takes_memory_by_the_size_and_stops_at_the_limit(tmp_path):
    (file := tmp_path / "small").write_bytes(b"x" * 1000)
    tracemalloc.start()
    with file.open("rb") as stream:
        assert len(read_limited(stream, "small", 2**40)) == 1000
    assert tracemalloc.get_traced_memory()[1] < 4 * MIB
    tracemalloc.stop()
    assert read_limited(io.BytesIO(bytes(MIB)), "full", MIB) == bytes(MIB)
    with pytest.raises(ProblemsError, match="past the limit of 1 MiB"):
        read_limited(io.BytesIO(bytes(MIB + 1)), "over", MIB)
