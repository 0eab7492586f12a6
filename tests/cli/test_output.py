"""What -o may replace, and what reaches a log."""

import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.ledger.conformance import change

USERS = {
    "train.csv": "age,sex\n41,f\n",
    "notes.md": "# Minutes\n",
    "notes.txt": "Minutes\n",
    "settings.json": '{"format": "mine"}',
    "index.html": "<!DOCTYPE html><title>Mine</title>",
}


@pytest.mark.parametrize("name", USERS)
def test_a_users_file_is_kept_and_an_earlier_report_gives_way(paper, run, name):
    Path(name).write_text(USERS[name])
    assert "not a file that sdgrank wrote" in run("rank", "-o", name, status=2).said
    assert Path(name).read_text() == USERS[name]
    Path(name).unlink()
    run("rank", "-o", name)
    first = Path(name).read_text()
    run("rank", "--purpose", "A", "-o", name)
    assert Path(name).read_text() != first


@pytest.mark.parametrize(
    "command",
    [
        "rank -o r.html",
        "rank -o r.json",
        "rank -o r.csv",
        "rank -o r.md",
        "validate -o v.json",
        "schema -o s.json",
    ],
)
def test_a_report_from_another_machine_gives_way(paper, run, monkeypatch, command):
    run(*command.split())
    monkeypatch.setenv("XDG_STATE_HOME", str(paper / "elsewhere"))
    run(*command.split())


def test_a_report_that_was_written_into_is_kept(paper, run):
    run("rank", "-o", "report.md")
    change("report.md", "\n", "\nThe board agrees.\n")
    run("rank", "-o", "report.md", status=2)


def test_force_gives_up_a_table_of_evaluations_and_no_data(paper, run):
    for name in ("real.csv", "made.csv", "other.csv"):
        Path(name).write_text("age\n" + "\n".join(str(at % 7 * 9.5) for at in range(30)))
    command = ("evaluate", "made.csv", "--real", "real.csv", "--metrics", "ks", "--force", "-o")
    run(*command, "other.csv", status=2)
    run(*command, "evaluations.csv")


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_written_to_not_replaced(paper, run):
    os.mkfifo(pipe := Path("pipe"))
    with ThreadPoolExecutor() as pool:
        read = pool.submit(pipe.read_text)
        run("rank", "--format", "csv", "-o", pipe)
    assert read.result().startswith("purpose,")
    assert pipe.is_fifo()


def test_nothing_is_signed_for_a_receipt_that_has_no_folder(paper, run):
    run("ledger", "init")
    run("record", "spec", "-o", "absent/receipt.json", status=3)
    assert run("record", "spec", "--format", "json").json()["recorded"]


def test_a_receipt_that_cannot_be_saved_is_printed(paper, run, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run("ledger", "init")
    monkeypatch.setattr("sdgrank.cli.output.write_output", fail)
    assert run("record", "spec", "-o", "receipt.json").json()["position"] == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_the_help_is_named(monkeypatch):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "sdgrank", "--help"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (3, "Error: No space left on device.\n")


@pytest.mark.parametrize("chosen", ["text", "markdown"])
def test_no_line_is_a_command_to_a_ci_runner(paper, run, chosen):
    change("spec.yaml", "Education and training", '"x\\n::error::stop ##[error]now"')
    change("evaluations.csv", "mice_lr,", "::warning::me,")
    text = run("rank", "--format", chosen).stdout
    assert not [line for line in text.splitlines() if line.strip().startswith("::")]
    assert "##[" not in text
    assert "stop" in text
