"""Tables and queries from SQLite, and from a PostgreSQL server that the tests start."""

import hashlib
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import yaml

from sdgrank.core.errors import InputError, UnfinishedError, UsageError
from sdgrank.drafting.study import draft_study
from sdgrank.tables.microdata.data import read_data
from sdgrank.tables.microdata.linked import read_tables
from sdgrank.tables.microdata.source import parse_source
from tests.tables.microdata.tables import assert_same_table, read, write

PASSWORD = "s3cr@t/w:rd"
CSV = """\
age,icd,bmi,insured,born,seen,stay
46,0389,21.35,true,1948-01-12,2024-03-31T03:30:00+02:00,1 days 06:00:00
31,250.10,,false,1993-07-02,2023-12-02T23:59:59Z,0 days 00:30:00
58,,30.1,false,,2024-10-27T00:15:07Z,
"""
VISITS = """
    CREATE TABLE visits (
        age integer, icd varchar(8), bmi numeric(5, 2), insured boolean, born date,
        seen timestamp with time zone, stay interval
    );
    INSERT INTO visits VALUES
        (46, '0389', 21.35, 'true', '1948-01-12', '2024-03-31 03:30:00+02', '1 day 06:00:00'),
        (31, '250.10', NULL, 'false', '1993-07-02', '2023-12-02 23:59:59+00', '00:30:00'),
        (58, NULL, 30.1, 'false', NULL, '2024-10-27 00:15:07+00', NULL);
"""
LINKED = '''
    CREATE TABLE "Odd ""name""" (id integer PRIMARY KEY, x real);
    CREATE TABLE child (parent integer REFERENCES "Odd ""name""" (id), y real);
    INSERT INTO "Odd ""name""" VALUES (1, 0.5);
    INSERT INTO child VALUES (1, 1.5);
    CREATE VIEW old AS SELECT age FROM visits WHERE age > 40;
'''


def sqlite_file(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


@pytest.fixture(scope="module")
def postgresql():
    """The URL of a new server, with a user who may write."""
    on_debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = on_debian[-1] if on_debian else shutil.which("initdb")
    if not initdb:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    user = "postgres" if os.getuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "ann", "--pwfile=password", "-A", "scram-sha-256", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")
        try:
            settings = {"host": "127.0.0.1", "port": port, "dbname": "postgres", "user": "ann"}
            with psycopg.connect(**settings, password=PASSWORD) as connection:
                connection.execute(VISITS + LINKED + "CREATE SEQUENCE counter;")
                connection.execute("CREATE SCHEMA lab; CREATE TABLE lab.tests AS SELECT 1.5 AS x")
            yield f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def url(request, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("postgresql")
    return f"sqlite:///{sqlite_file(tmp_path / 'ward.db', VISITS + LINKED)}"


def test_a_table_reads_as_its_csv_does(url, tmp_path):
    assert_same_table(f"{url}?table=VISITS", write(tmp_path, CSV))


@pytest.mark.parametrize(
    "choice",
    [
        "table=old",
        "query=SELECT age FROM visits WHERE age + 1 > 41 AND 'a&b' LIKE 'a%' -- older;",
        "query=SELECT%20age%20FROM%20visits%20WHERE%20age%3E40;",
        "query=WITH o AS (SELECT * FROM old) SELECT * FROM o",
    ],
)
def test_views_and_queries(url, choice):
    assert read(f"{url}?{choice}") == {"age": ("numeric", [46, 58])}


def test_the_hash_follows_the_rows_and_not_their_order(url):
    def digest(rest):
        return read_data(f"{url}?query=SELECT * FROM visits {rest}").sha256

    assert digest("ORDER BY age") == digest("ORDER BY age DESC") != digest("WHERE age > 40")


def test_declared_keys(url):
    linked = read_tables(url)
    assert set(linked.tables) == {"visits", 'Odd "name"', "child"}
    assert linked.keys == {'Odd "name"': "id"}
    assert linked.links == {"child": {"parent": 'Odd "name"'}}


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM visits RETURNING *",
        "WITH gone AS (DELETE FROM visits RETURNING *) SELECT * FROM gone",
        "SELECT 1) AS a; COMMIT; DELETE FROM visits; COMMIT; SELECT * FROM (SELECT 1",
        "SELECT nextval('counter')",
    ],
)
def test_connections_only_read(url, query):
    with pytest.raises(InputError, match="cannot be read"):
        read_data(f"{url}?query={query}")
    assert len(read_data(f"{url}?table=visits").table) == 3


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("", 'has the tables .*"visits".*Name one'),
        ("?table=visit", 'no table "visit". Did you mean "visits"'),
        ("?query=SELECT height FROM visits", "height"),
        ("?query=SELECT * FROM visits WHERE icd = 'Ann Lee'", "has no rows"),
    ],
)
def test_errors_name_the_cause_but_no_password_or_condition(url, choice, message):
    with pytest.raises(InputError, match=message) as caught:
        read_data(url + choice)
    assert PASSWORD not in str(caught.value)
    assert "Ann Lee" not in str(caught.value)


def test_a_sqlite_file_with_one_table_needs_only_its_name(tmp_path):
    path = sqlite_file(tmp_path / "ward #1?.data", VISITS)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    assert_same_table(path, write(tmp_path, CSV))
    assert read_data(path).sha256 == digest


def test_a_missing_sqlite_file_is_not_made(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_data(f"sqlite:///{tmp_path}/none.db?table=t")
    assert not list(tmp_path.iterdir())


def test_sqlite_cells_of_several_types(tmp_path):
    script = "CREATE TABLE t (x); INSERT INTO t VALUES (1), (2.5), (''), ('NA'), ('4');"
    assert read(sqlite_file(tmp_path / "t.db", script))["x"] == ("numeric", [1, 2.5, None, None, 4])


@pytest.mark.parametrize(
    "text",
    [
        f"postgresql://ann:{PASSWORD}@db:5432/ward?table=t",
        f"postgresql+psycopg2://ann:{PASSWORD}@db:5432/ward?table=t",
        "postgres://ann:s3cr%40t%2Fw%3Ard@db:5432/ward?table=t",
        f"postgresql://db:5432/ward?user=ann&password={PASSWORD}&table=t",
        Path(f"postgresql://ann:{PASSWORD}@db:5432/ward?table=t"),
    ],
)
def test_a_url_is_shown_without_its_password(text):
    database = parse_source(text)
    assert str(database) == "postgresql://db:5432/ward?table=t"
    assert database.settings["password"] == PASSWORD not in repr(database)
    assert database.without_secrets() == "postgresql://db:5432/ward?user=ann&table=t"


def test_a_drafted_study_connects_as_its_user_did_but_for_the_password(tmp_path):
    given = parse_source("postgresql://ann:pw@/warddb?host=db&sslmode=require&table=a%26b")
    [dataset] = yaml.safe_load(draft_study(given, tmp_path))["datasets"].values()
    drafted = parse_source(dataset["file"])
    assert drafted == given
    assert {**drafted.settings, "password": "pw"} == given.settings != drafted.settings


@pytest.mark.parametrize("text", ["mysql://ann:{}@db/ward", "postgresql://ann:{}@db:x/a/b"])
def test_a_url_that_cannot_be_used_is_not_repeated(text):
    with pytest.raises(UsageError, match="postgresql://") as caught:
        parse_source(text.format(PASSWORD))
    assert "s3cr" not in str(caught.value)


@pytest.mark.slow
def test_postgresql_s_own_types_and_schemas(postgresql):
    columns = (
        "'{1,2}'::int[] AS a, '{\"k\": 1}'::jsonb AS j, gen_random_uuid() AS u, 'ab'::char(5) AS c,"
        " 0.1::real AS r, 'NaN'::numeric AS n, '08:30'::time AS t, 'infinity'::date AS d"
    )
    assert read(f"{postgresql}?query=SELECT {columns}", ignore=("a", "j")) == {
        "c": ("categorical", ["ab"]),
        "r": ("numeric", [0.1]),
        "n": ("categorical", [None]),
        "t": ("date", [30600]),
        "d": ("categorical", [None]),
    }
    assert read(f"{postgresql}?table=lab.tests") == {"x": ("numeric", [1.5])}


@pytest.mark.slow
def test_the_password_may_come_from_the_environment(postgresql, monkeypatch):
    with pytest.raises(UnfinishedError, match="authentication failed") as caught:
        read_data(postgresql.replace(PASSWORD, "wr0ng") + "?table=visits")
    assert "wr0ng" not in str(caught.value)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert len(read_data(postgresql.replace(f":{PASSWORD}", "") + "?table=visits").table) == 3


@pytest.mark.slow
def test_no_password_reaches_a_spec_a_table_or_a_page(postgresql, run, folder):
    def rows(first):
        columns = "sin(i) AS x, i % 7 AS y, chr(97 + i % 3) AS z"
        return f"{postgresql}?query=SELECT {columns} FROM generate_series({first}, {first + 99}) i"

    inputs = (f"s={rows(200)}", "--real", rows(0), "--holdout", rows(100))
    said = [run("init", "--real", rows(0)).output]
    for name in ("evaluations.csv", "page.html", "result.json"):
        said.append(run("evaluate", *inputs, "--metrics", "ks", "-o", name).output)
    said.append(run("evaluate", rows(200), "--real", rows(0), "--metrics", "ks").output)
    said.append(run("rank", "spec.yaml", rows(0), status=2).output)
    said += [path.read_text() for path in folder.rglob("*") if path.is_file()]
    assert not [text for text in said if "s3cr" in text]
