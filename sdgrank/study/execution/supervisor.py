"""A small process that runs generators for one worker, and outlives it to clean up.

It reads one job a line and writes one report a line, as JSON. When its input closes, for
whatever reason, it ends every process that it started and removes the private folder. It imports
little, because a child's peak memory starts from that of its parent.
"""

import ctypes
import fcntl
import json
import os
import queue
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from contextlib import suppress
from typing import IO, Any

import psutil

FOLDER_PREFIX = "sdgrank-study-"
LOG_BYTES = 2**16
_SAMPLE_SECONDS = 0.2
_PR_SET_CHILD_SUBREAPER = 36


def descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def end_descendants() -> None:
    """Until none is left: one may start another while it is being ended."""
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for process in descendants():
                    with suppress(psutil.Error):
                        process.kill()
                time.sleep(0.005)


def memory_of_tree() -> int:
    """Bytes in use, with pages that forked processes share counted once."""
    processes, total = descendants(), 0
    # The kernel keeps the peak of a single process, and keeps it exactly.
    for process in processes if len(processes) > 1 else ():
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total


class Monitor(threading.Thread):
    """Samples memory and enforces the timeout, while the main thread waits for the exit."""

    def __init__(self, group: int, timeout: float | None) -> None:
        super().__init__(daemon=True)
        self.group = group
        self.deadline = time.monotonic() + (timeout or float("inf"))
        self.finished = threading.Event()
        self.peak = 0
        self.timed_out = False

    def run(self) -> None:
        pause = _SAMPLE_SECONDS
        while not self.finished.wait(min(pause, self.deadline - time.monotonic())):
            if time.monotonic() >= self.deadline:
                self.timed_out = True
                end_group(self.group)
                return
            start = time.thread_time()
            self.peak = max(self.peak, memory_of_tree())
            # Large trees are slow to measure, and measuring must not take their CPU.
            pause = max(_SAMPLE_SECONDS, 50 * (time.thread_time() - start))


def end_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def keep_tail(stream: IO[bytes], log: deque[int]) -> None:
    with stream:
        while chunk := stream.read(LOG_BYTES):
            log.extend(chunk)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_job(job: dict[str, Any]) -> dict[str, Any]:
    cpu_before, start = cpu_seconds(), time.perf_counter()
    try:
        process = subprocess.Popen(
            job["arguments"],
            bufsize=0,
            cwd=job["folder"],
            env=job["environment"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=0,
        )
    except OSError as error:
        return {"start_error": f"{error.filename}: {error.strerror}"}
    except ValueError as error:
        return {"start_error": str(error)}
    log: deque[int] = deque(maxlen=LOG_BYTES)
    reader = threading.Thread(target=keep_tail, args=(process.stdout, log), daemon=True)
    monitor = Monitor(process.pid, job["timeout"])
    reader.start()
    monitor.start()
    try:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    finally:
        monitor.finished.set()
        end_group(process.pid)
        end_descendants()
    reader.join(1)
    largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "status": process.returncode,
        "timed_out": monitor.timed_out,
        "seconds": seconds,
        "cpu_seconds": cpu_seconds() - cpu_before,
        "peak_bytes": max(largest, monitor.peak),
        "log": bytes(log).decode(errors="replace"),
    }


def listen(jobs: "queue.SimpleQueue[str]") -> None:
    for line in sys.stdin:
        jobs.put(line)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def exit_on_signal(*_: object) -> None:
    # A second signal must not cut the cleaning short.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit


def main() -> None:
    if sys.platform == "linux":
        # Orphans then fall to this process, so even one that starts a new session is found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, exit_on_signal)
    folder = tempfile.mkdtemp(prefix=FOLDER_PREFIX)
    try:
        # The lock tells a folder in use from one that a power cut left behind.
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
        jobs: queue.SimpleQueue[str] = queue.SimpleQueue()
        threading.Thread(target=listen, args=(jobs,), daemon=True).start()
        print(json.dumps(folder), flush=True)
        while True:
            print(json.dumps(run_job(json.loads(jobs.get()))), flush=True)
    finally:
        end_descendants()
        shutil.rmtree(folder, ignore_errors=True)
        # Python would abort at exit, since the listener holds the lock of stdin.
        os._exit(0)


if __name__ == "__main__":
    main()
