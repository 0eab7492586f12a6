"""The same tasks on a Dask cluster."""

import os
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from sdgrank.core.errors import UnfinishedError, UsageError
from sdgrank.core.hosts import is_loopback
from sdgrank.core.phrases import listed
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.execution.task import Failure, FailureCode, FinishedTask, RunOutcome, Task
from sdgrank.study.execution.work import perform
from sdgrank.study.keys import libraries

_FEWEST_IN_FLIGHT = 64
_UNENCRYPTED = (
    "would get the real rows unencrypted. Start the cluster with TLS and give a tls:// address, "
    "or add --allow-plaintext if its network is trusted."
)


def check_address(address: str, *, allow_plaintext: bool) -> None:
    """Refuse to send personal data across a network in the clear, unless told to."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or parts.scheme not in ("tcp", "tls"):
        raise UsageError(f"{address} is no scheduler's address, such as tls://HOST:8786.")
    if parts.scheme == "tcp" and not is_loopback(host) and not allow_plaintext:
        raise UsageError(f"{address} {_UNENCRYPTED}")


def run_on_cluster(
    tasks: Iterable[Task],
    datasets: Mapping[str, Dataset],
    address: str,
    warn: Callable[[str], None],
    *,
    allow_plaintext: bool,
) -> Generator[FinishedTask, None, None]:
    """Results as they come. Leaving early cancels the rest, and frees the data on the cluster."""
    try:
        import distributed
    except ImportError:
        raise UsageError('--cluster needs the extra: pip install ".[cluster]"') from None
    dask: Any = distributed
    try:
        _check_security(address, dask.Security().get_connection_args("client"))
        client = dask.Client(address, set_as_default=False)
    except OSError as error:
        raise UnfinishedError(f"Could not join the scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            warn(f"The scheduler at {address} has no workers yet. Waiting for one.")
            client.wait_for_workers(1)
        is_free = allow_plaintext or address.startswith("tls://")
        hosts = None if is_free else _local_hosts(client.nthreads())
        try:
            yield from _run(client, dask, tasks, datasets, hosts)
        except (dask.client.FutureCancelledError, dask.client.ClosedClientError):
            raise UnfinishedError(
                f"The scheduler at {address} was lost. Finished runs are saved: run it again."
            ) from None


def _local_hosts(workers: Iterable[str]) -> list[str]:
    """A scheduler on this machine may have workers elsewhere. Tasks are bound to these hosts, so
    that one which joins later gets no rows either."""
    hosts = {urlsplit(worker).hostname or "" for worker in workers}
    if remote := sorted(host for host in hosts if not is_loopback(host)):
        raise UsageError(f"The workers on {listed(remote)} {_UNENCRYPTED}")
    return sorted(hosts)


def _check_security(address: str, settings: Mapping[str, Any]) -> None:
    """A client that finds these faults by itself hangs for a minute on its way out."""
    is_tls = address.startswith("tls://")
    if is_tls and settings["ssl_context"] is None:
        raise UsageError(
            f"{address} needs a certificate. Set ca-file and client under distributed.comm.tls "
            "in Dask's configuration."
        )
    if not is_tls and settings["require_encryption"]:
        raise UsageError("Dask's configuration requires encryption. Give a tls:// address.")


def _run(
    client: Any,
    dask: Any,
    tasks: Iterable[Task],
    datasets: Mapping[str, Dataset],
    hosts: list[str] | None,
) -> Generator[FinishedTask, None, None]:
    sent: dict[str, Any] = {}
    running: dict[str, Task] = {}
    finished = dask.as_completed(loop=client.loop)
    numbered, study = enumerate(tasks), os.urandom(4).hex()
    installed = libraries()

    def submit(count: int) -> None:
        for at, task in islice(numbered, count):
            if task.dataset not in sent:
                sent[task.dataset] = _send(client, datasets[task.dataset], study, hosts)
            key = f"sdgrank-{study}-{at}"
            running[key] = task
            arguments = task, sent[task.dataset], key, installed
            finished.add(client.submit(_perform, *arguments, key=key, priority=-at, workers=hosts))

    submit(max(_FEWEST_IN_FLIGHT, 2 * sum(client.nthreads().values())))
    for count, future in enumerate(finished, 1):
        task = running.pop(future.key)
        try:
            done = future.result()
        except dask.KilledWorker:
            failure = Failure(FailureCode.WORKER_DIED, "ran on workers that died each time")
            done = FinishedTask(task, RunOutcome(failure=failure))
        future.release()
        yield done
        # A batch system adds workers long after the start.
        wanted = 2 * sum(client.nthreads().values()) if count % 16 == 0 else 0
        submit(max(1, wanted - len(running)))


def _send(client: Any, dataset: Dataset, study: str, hosts: list[str] | None) -> Any:
    """As a task, not by `scatter`: the scheduler can then supply it again if its worker dies."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(
            _hold, dataset, key=f"data-{study}-{os.urandom(4).hex()}", workers=hosts
        )


def _hold(dataset: Dataset) -> Dataset:
    return dataset


def _perform(task: Task, dataset: Dataset, key: str, installed: Mapping[str, str]) -> FinishedTask:
    from distributed import get_worker

    # The result will be stored as one that the study's own versions gave.
    for name, number in libraries().items():
        if number != installed.get(name):
            raise UsageError(f"A worker has {name} {number}. Install {installed.get(name)} there.")
    worker = get_worker()

    def abandoned() -> bool:
        # Dask cannot stop a task that runs. It marks it, also when the client is killed.
        state = worker.state.tasks.get(key)
        return state is None or state.state == "cancelled"

    return perform(task, dataset, abandoned)
