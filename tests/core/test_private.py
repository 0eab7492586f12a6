import subprocess

from sdgrank.core.private import make_private, write_private


def test_a_folder_that_exists_is_closed_to_others_and_to_git(folder):
    subprocess.run(["git", "init", "-q"], check=True)
    kept = folder / "kept"
    kept.mkdir(0o755)
    (kept / ".gitignore").write_text("*\n!*.csv")
    make_private(kept)
    make_private(kept)
    write_private(kept / "rows" / "train.csv", b"age")
    assert (kept / ".gitignore").read_text() == "*\n!*.csv\n*\n"
    assert [it.stat().st_mode & 0o077 for it in (kept, kept / "rows/train.csv")] == [0, 0]
    assert subprocess.check_output(["git", "status", "--porcelain", "kept"]) == b""
