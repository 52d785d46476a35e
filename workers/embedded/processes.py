"""Starts, finds and stops the processes of an embedded server."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from perdure.errors import Unavailable

_START_SECONDS = 600  # Recovery after a crash can be long.
_LOG_BYTES = 10 * 2**20


class Log:
    """One run's part of a log file."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        if path.stat().st_size > _LOG_BYTES:
            path.replace(path.with_suffix(".old"))
            path.touch(mode=0o600)
        self.path = path
        self._start = path.stat().st_size

    def text(self) -> str:
        with self.path.open("rb") as file:
            file.seek(self._start)
            return file.read().decode(errors="replace")

    def failure(self, headline: str) -> Unavailable:
        ending = "\n".join(self.text().splitlines()[-12:])
        return Unavailable(f"{headline}. The end of {self.path}:\n{ending}")


def spawn(command: Sequence[str | Path], folder: Path, log: Log, env: dict[str, str]) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches only `perdure up`, which stops things in order."""
    with log.path.open("ab") as output:
        return subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )


def bare_environment() -> dict[str, str]:
    """A server gets no key of ours, and no PG* or TEMPORAL_* variable that was meant for another."""
    return {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR", "TZ") if name in os.environ}


def await_ready(name: str, process: subprocess.Popen[bytes], log: Log, ready: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not ready():
        if process.poll() is not None:
            raise log.failure(f"{name} did not start")
        if time.monotonic() > deadline:
            raise log.failure(f"{name} was not ready after {_START_SECONDS} s")
        time.sleep(0.02)


def working_in(folder: Path, *names: str) -> list[psutil.Process]:
    """The processes of these programs that run in this folder.

    A pid file can be stale, unwritten or recycled. What a process is, and where it runs, cannot.
    """
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.name() in names and Path(process.cwd().removesuffix(" (deleted)")).is_relative_to(folder):
                found.append(process)
    return found


def send(processes: Iterable[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def end(processes: Sequence[psutil.Process], patience: float) -> None:
    """Wait for processes that were asked to stop, and kill those that have not in time."""
    send(processes, signal.SIGCONT)
    deadline = time.monotonic() + patience
    while left := [process for process in processes if alive(process)]:
        if time.monotonic() > deadline:
            send(left, signal.SIGKILL)
        time.sleep(0.02)


def alive(process: psutil.Process) -> bool:
    """A zombie counts as dead, as a container may have no init to reap it. It holds its ports while it has threads."""
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False
