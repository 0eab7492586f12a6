"""Keys, places and files: what the commands do beyond the conformance suite."""

import json
import os
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from sdgrank.ledger.stores.urls import shown
from tests.ledger.chain import OUTSIDER, SECRETS, Chain, sql
from tests.ledger.conformance import change, pin


@pytest.fixture
def keys():
    return Path(os.environ["SDGRANK_KEYS"])


class TestKeys:
    def test_a_new_key_is_private_and_in_sawtooths_format(self, run, keys):
        public = run("key", "new", "manager", "--format", "json").json()["key"]
        secret = (keys / "manager.priv").read_text()
        assert (len(secret), secret[-1]) == (65, "\n")
        point = ec.derive_private_key(int(secret, 16), ec.SECP256K1()).public_key()
        assert point.public_bytes(Encoding.X962, PublicFormat.CompressedPoint).hex() == public
        assert (keys / "manager.pub").read_text() == f"{public}\n"
        assert stat.S_IMODE((keys / "manager.priv").stat().st_mode) == 0o600

    @pytest.mark.parametrize("existing", ["manager.priv", "manager.pub"])
    def test_no_key_is_overwritten_or_half_written(self, run, keys, existing):
        (keys / existing).write_text("mine")
        run("key", "new", "manager", status=1)
        assert {it.name: it.read_text() for it in keys.iterdir()} == {existing: "mine"}

    @pytest.mark.parametrize("name", ["../manager", "a/b", ".", "manager.pub", ""])
    def test_a_name_is_no_path(self, run, keys, name):
        run("key", "new", name, status=2)
        assert not list(keys.iterdir())

    def test_every_spelling_of_a_public_key_is_one_key(self, ledger, run):
        point = ec.derive_private_key(SECRETS["outsider"], ec.SECP256K1()).public_key()
        long = point.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint).hex()
        Path("sent.pub").write_bytes(f"\ufeff{OUTSIDER.public}\r\n".encode())
        run("ledger", "grant", "scientist", OUTSIDER.public.upper(), "--key", "founder")
        for spelling in (long, "sent.pub"):
            said = run("ledger", "grant", "auditor", spelling, "--key", "founder", status=1).said
            assert "is or was scientist" in said

    def test_a_private_key_given_by_mistake_is_neither_recorded_nor_echoed(self, ledger, run, keys):
        secret = "02" + "7c" * 31
        (keys / "slip.priv").write_text(secret)
        for given in (secret, keys / "slip.priv"):
            said = run("ledger", "grant", "admin", given, "--key", "founder", status=1).said
            assert "not a public key" in said
            assert secret not in said
        assert secret not in run("record", "spec", "--key", secret, status=2).said

    def test_init_makes_a_missing_key_at_a_path(self, run, folder):
        run("ledger", "init", "--key", "mine/data.office.priv")
        (founder, *_) = run("ledger", "show", "roles", "--format", "json").json()["roles"]
        assert (founder["name"], founder["key"]) == (
            "data.office",
            Path("mine/data.office.pub").read_text()[:66],
        )

    def test_the_key_comes_from_a_path_or_the_environment(self, ledger, run, keys, monkeypatch):
        assert 'Did you mean "manager"' in run("record", "spec", "--key", "managr", status=1).said
        run("record", "spec", "--key", keys / "manager.priv")
        monkeypatch.setenv("SDGRANK_KEY", "scientist")
        assert "role manager" in run("record", "spec", status=1).said


class TestPlaces:
    @pytest.mark.parametrize("left", ["ledger.db", "ledger.pin"])
    def test_init_refuses_where_a_ledger_or_pin_exists(self, ledger, folder, run, keys, left):
        for name in {"ledger.db", "ledger.pin"} - {left}:
            Path(name).unlink()
        before = {it: it.read_bytes() for it in (*folder.iterdir(), *keys.iterdir())}
        run("ledger", "init", status=1)
        assert {it: it.read_bytes() for it in (*folder.iterdir(), *keys.iterdir())} == before

    def test_init_leaves_other_files_alone(self, paper, run):
        with closing(sqlite3.connect("other.db")) as database:
            database.execute("CREATE TABLE patients (name)")
        Path("one.txt").write_text("x")
        for name in ("other.db", "spec.yaml", "spec.schema.json", "one.txt"):
            before = Path(name).read_bytes()
            run("ledger", "init", "--ledger", name, status=1)
            assert Path(name).read_bytes() == before

    def test_the_option_beats_the_environment_which_beats_the_pin(self, ledger, run, monkeypatch):
        monkeypatch.setenv("SDGRANK_LEDGER", "absent.db")
        for command in (("ledger", "log", "--ledger"), ("audit", "--ledger")):
            run(*command, "ledger.db")
        assert "absent.db" in run("ledger", "log", status=1).said
        assert "absent.db" in run("audit", "--ledger", status=1).said

    def test_the_pin_keeps_its_spelling_of_the_place(self, ledger, folder, run):
        run(
            "ledger",
            "grant",
            "admin",
            OUTSIDER.public,
            "--key",
            "founder",
            "--ledger",
            folder / "ledger.db",
        )
        assert (pin()["where"], pin()["length"]) == ("ledger.db", 7)

    @pytest.mark.parametrize(
        "url",
        ["https://me:se/c#r?e@t@host:8008/api/", "HTTPS://me:secret@host:8008/api?key=secret"],
    )
    def test_a_url_is_shown_without_its_credentials(self, url):
        assert shown(url) == "https://host:8008/api"

    @pytest.mark.parametrize(
        "url", ["htp://me:secret@host", "me:secret@host:8008", "http:/me:secret@host", "host:8008"]
    )
    def test_a_mistyped_url_is_neither_echoed_nor_taken_for_a_file(self, run, folder, url):
        for command in (("ledger", "init", "--ledger"), ("audit", "--ledger"), ("audit",)):
            assert "secret" not in run(*command, url, status=2).said
        assert not list(folder.iterdir())

    def test_a_url_without_the_extra(self, run, monkeypatch):
        for name in [
            name for name in sys.modules if name.startswith("sdgrank.ledger.stores.sawtooth")
        ]:
            monkeypatch.delitem(sys.modules, name)
        monkeypatch.setitem(sys.modules, "httpx", None)
        said = run("ledger", "log", "--ledger", "http://me:secret@node.invalid", status=2).said
        assert "http://node.invalid needs the extra `sawtooth`" in said

    def test_a_later_version_asks_for_an_upgrade(self, ledger, folder, run):
        sql(folder, "PRAGMA user_version = 2")
        assert "upgrade sdgrank" in run("ledger", "log", status=1).said


class TestExport:
    def test_only_an_earlier_export_is_replaced(self, ledger, folder, run):
        Path("old.jsonl").write_bytes(b"\n".join(ledger.raws[:3]))
        run("ledger", "export", "old.jsonl")
        assert Path("old.jsonl").read_bytes().splitlines() == ledger.raws
        Path("fork.jsonl").write_bytes(b"\n".join(Chain.ranked().raws))
        ledger.release()
        Path("longer.jsonl").write_bytes(b"\n".join(ledger.raws))
        before = {it: it.read_bytes() for it in folder.iterdir()}
        for name in ("fork.jsonl", "longer.jsonl", "ledger.db", "ledger.pin", "spec.yaml", "."):
            run("ledger", "export", name, status=2)
        assert {it: it.read_bytes() for it in folder.iterdir()} == before

    def test_a_dash_is_standard_output(self, ledger, run):
        assert run("ledger", "export", "-").stdout_bytes.splitlines() == ledger.raws

    def test_an_export_as_windows_saves_it(self, ledger, findings):
        Path("x.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([*ledger.raws, b"", b""]))
        assert findings("x.jsonl", "--strict") == {}

    def test_an_export_is_not_written_to(self, ledger, run):
        run("ledger", "export", "x.jsonl")
        assert (
            "is an export"
            in run("record", "spec", "--key", "manager", "--ledger", "x.jsonl", status=1).said
        )
        assert "a ledger export" in run("rank", "--format", "json", "-o", "x.jsonl", status=2).said


class TestRecord:
    def test_only_labels_and_the_specs_metrics_enter(self, ledger, run):
        header, *rows = Path("evaluations.csv").read_text().replace("0.314", "0.3").split()
        lines = [f"{header},patient", *(f"{row},record 4711" for row in rows)]
        Path("evaluations.csv").write_text("\n".join(lines))
        run("record", "evaluations", "--key", "scientist")
        assert b"record 4711" not in Path("ledger.db").read_bytes()

    def test_evaluations_are_ranked_under_the_recorded_spec(self, ledger, folder, run):
        ledger.copy(5).save(folder)
        change("spec.yaml", "utility: 0.5, privacy: 0.5", "utility: 0.8, privacy: 0.2")
        said = run("record", "evaluations", "--key", "scientist").said
        assert "spec.yaml is not recorded" in said
        assert "Purpose A: mice_lr ranks first" in said

    def test_a_purpose_that_nobody_qualifies_for_is_recorded(self, ledger, run):
        change("spec.yaml", "  B:", "    require: {AD: {max: 0.1}}\n  B:")
        run("record", "spec", "--key", "manager")
        assert (
            'No generator qualifies for "A"'
            in run("record", "evaluations", "--key", "scientist").said
        )
        shown = run("ledger", "show", "rankings", "--format", "json").stdout
        assert shown == run("rank", "--format", "json", status=1).stdout
        release = ("record", "release", "spec.yaml", "--purpose", "A", "--generator", "im")
        assert "excluded" in run(*release, "--reason", "Please", "--key", "manager", status=1).said

    def test_a_pin_that_cannot_be_written_does_not_undo_the_statement(
        self, ledger, run, monkeypatch
    ):
        def fail(*_):
            raise PermissionError("Permission denied")

        monkeypatch.setattr("sdgrank.ledger.client.pin.write_atomically", fail)
        done = run(
            "ledger", "grant", "admin", OUTSIDER.public, "--key", "founder", "--format", "json"
        )
        assert json.loads(done.stdout)["position"] == 7
        assert "could not be advanced" in done.said
