import hashlib
import io
import tracemalloc

import pytest

from sdgrank.core.errors import ProblemsError
from sdgrank.core.files import MIB, decode, hash_path, line_end_hint, read_limited, write_all_new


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


def test_a_folder_has_the_hash_of_its_sha256sum_listing(tmp_path):
    (tmp_path / "more").mkdir()
    for name, text in {"visits.csv": "b", "more/Z.csv": "a", ".DS_Store": "x"}.items():
        (tmp_path / name).write_text(text)
    a, b = (hashlib.sha256(it).hexdigest() for it in (b"a", b"b"))
    listing = f"{a}  more/Z.csv\n{b}  visits.csv\n"
    assert hash_path(tmp_path) == (whole := hashlib.sha256(listing.encode()).hexdigest())
    (tmp_path / ".real.csv").write_text("c")
    assert hash_path(tmp_path) != whole
    assert hash_path(tmp_path / "visits.csv") == b


def test_new_files_are_written_all_or_none(tmp_path):
    with pytest.raises(FileNotFoundError):
        write_all_new({tmp_path / "one": "1", tmp_path / "absent" / "two": "2"})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("recorded", "found"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_converted_line_ends_are_told_from_other_changes(tmp_path, recorded, found):
    file, lines = tmp_path / "rows.csv", [b"x" * (MIB - 1), b"1", b""]
    file.write_bytes(recorded.join(lines))
    hashes = {path: hash_path(path) for path in (file, tmp_path)}
    file.write_bytes(found.join(lines))
    assert all("line ends" in line_end_hint(path, it) for path, it in hashes.items())
    file.write_bytes(found.join([*lines, b"2"]))
    assert not any(line_end_hint(path, it) for path, it in hashes.items())
