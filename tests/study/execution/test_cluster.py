"""A real scheduler and two workers, on loopback."""

import json
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest

from sdgrank.core.errors import UsageError
from sdgrank.study.execution import cluster as cluster_module
from sdgrank.study.execution.cluster import check_address
from tests.study.project import (
    calls,
    command,
    lines_of,
    survivors,
    tables_in,
    wait_until,
    write_plugin,
    write_spec,
    write_study,
)

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:1", "localhost:1", "[::1]:1", "tls://head:1"])
def test_rows_may_go_to_this_machine_or_over_tls(address):
    assert check_address(address, allow_plaintext=False) is None


@pytest.mark.parametrize("address", ["tcp://head:1", "head:1", "tcp://127.0.0.1.example:1"])
def test_rows_cross_a_network_unencrypted_only_when_allowed(address):
    with pytest.raises(UsageError, match="unencrypted"):
        check_address(address, allow_plaintext=False)
    check_address(address, allow_plaintext=True)


@pytest.mark.parametrize("address", ["head", "tcp://head:port", "tcp://:1", "http://head:1"])
def test_an_address_has_a_host_and_a_port(address):
    with pytest.raises(UsageError, match="no scheduler's address"):
        check_address(address, allow_plaintext=True)


@pytest.mark.slow
def test_tls_without_a_certificate_is_refused(run):
    pytest.importorskip("distributed")
    write_study()
    assert "needs a certificate" in run("study", "--cluster", "tls://127.0.0.1:1", status=2).said


@pytest.fixture
def cluster(start, folder):
    distributed = pytest.importorskip("distributed")
    file = folder / "scheduler.json"
    scheduler = start("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file)
    wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    address = json.loads(file.read_text())["address"]
    workers = []

    def start_worker(host):
        settings = (*LOOPBACK, "--host", host, "--nthreads", 1, "--no-nanny")
        workers.append(start("dask", "worker", address, *settings))

    def add_worker(host):
        start_worker(host)
        client.wait_for_workers(len(workers), timeout=90)

    start_worker("127.0.0.1")
    with distributed.Client(address) as client:
        add_worker("127.0.0.1")
        yield SimpleNamespace(
            address=address,
            scheduler=scheduler,
            workers=workers,
            client=client,
            add_worker=add_worker,
        )


@pytest.mark.slow
def test_a_cluster_gives_the_same_table_though_a_worker_is_killed(run, start, cluster, private):
    write_plugin()
    write_spec(rules={"adult": "age >= 30"})
    metrics = ["hellinger", "pmse", "oldest", "rule_violations"]
    protocol = {"splits": 3, "repeats": 4, "references": True}
    write_study(
        {"mine": command("slow"), "broken": command("crash")},
        protocol=protocol,
        metrics=metrics,
        version=2,
        plugins=["own/mine.py"],
    )
    assert start("sdgrank", "study", "--out", "here").wait(180) == 0
    Path("calls.log").unlink()
    study = start("sdgrank", "study", "--cluster", cluster.address, "--keep", "kept")
    # Each worker has a private folder of its own.
    wait_until(lambda: len(calls()) >= 6 and len({train for *_, train in calls()}) == 2)
    holders = cluster.client.has_what().values()
    assert [sum(key.startswith("data-") for key in keys) for keys in holders] == [1, 1]
    cluster.workers[0].kill()
    assert len(calls()) < 24
    assert study.wait(180) == 0, study.said()
    assert Path("evaluations.csv").read_bytes() == Path("here/evaluations.csv").read_bytes()
    assert len(list(Path("kept").glob("synthetic/*/mine/*.csv"))) == 12
    wait_until(lambda: not any(cluster.client.has_what().values()))
    assert tables_in(private) == []


@pytest.mark.slow
def test_stopping_the_study_or_the_scheduler_ends_the_generators(start, cluster, private):
    write_study({"mine": command("hang")}, protocol={"splits": 2, "repeats": 5})
    for victim, number, status in [
        ("study", signal.SIGINT, 130),
        ("study", signal.SIGKILL, -signal.SIGKILL),
        ("scheduler", signal.SIGKILL, 3),
    ]:
        Path("pids.log").unlink(missing_ok=True)
        study = start("sdgrank", "study", "--cluster", cluster.address)
        wait_until(lambda: lines_of("pids.log"))
        (study if victim == "study" else cluster.scheduler).send_signal(number)
        assert study.wait(120) == status, study.said()
        wait_until(lambda: not survivors() and not tables_in(private))


@pytest.mark.slow
def test_workers_elsewhere_get_no_rows_in_plaintext(run, cluster, monkeypatch):
    """The second loopback address stands in for another machine."""
    monkeypatch.setattr(cluster_module, "is_loopback", lambda host: host == "127.0.0.1")
    cluster.add_worker("127.0.0.2")
    write_study()
    said = run("study", "--cluster", cluster.address, status=2).said
    assert "The workers on 127.0.0.2 would get the real rows unencrypted" in said
    assert calls() == []
    run("study", "--cluster", cluster.address, "--allow-plaintext")
    assert len(calls()) == 2
