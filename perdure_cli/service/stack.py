"""`perdure up`: runs the API, and keeps the embedded servers and a worker running beside it."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Protocol

import uvloop

from perdure.errors import PerdureError
from perdure.home import Addresses, Home
from perdure.models.credentials import forget
from perdure.settings import Settings
from perdure_cli import startup
from perdure_cli.service import children
from perdure_cli.service.instance import addresses_of, answer, claim, describe, holder, without_passwords
from perdure_cli.service.parts import stop_on_signals
from workers.embedded.ports import require_free
from workers.embedded.postgres import Postgres
from workers.embedded.processes import end, send
from workers.embedded.programs import ensure_needed
from workers.embedded.temporal import Temporal

_DRAIN_SECONDS = 90


class Part(Protocol):
    name: str

    def start(self) -> None: ...
    def running(self) -> bool: ...
    def stop(self) -> None: ...


class WorkerProcess:
    """A child that waits for a byte on its input before it connects, and dies when that pipe closes."""

    name = "The worker"

    def __init__(self, settings: Settings) -> None:
        self._environment = children.environment(settings)
        self._spawn()

    def _spawn(self) -> None:
        command = children.command("worker", "--supervised")
        self._process = subprocess.Popen(
            command, env=self._environment, stdin=subprocess.PIPE, bufsize=0, start_new_session=True
        )

    def start(self) -> None:
        if not self.running():
            self._spawn()
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(b"\n")

    def running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_DRAIN_SECONDS)
        self._process.kill()
        self._process.wait()


def run_stack(settings: Settings, with_worker: bool) -> None:
    home = Home(settings)
    with claim(home, os.getpid()), ExitStack() as cleanup:
        _clear_files(home)
        cleanup.callback(_clear_files, home)
        require_free(settings.port, settings.bind)
        ensure_needed(settings)
        # Started first, so that its slow imports overlap the servers' start.
        worker = WorkerProcess(settings) if with_worker else None
        uvloop.run(_run(settings, home, worker))


async def _run(settings: Settings, home: Home, worker: WorkerProcess | None) -> None:
    stop, stop_api = stop_on_signals(), asyncio.Event()
    postgres, temporal = Postgres(settings), Temporal(settings)
    servers: list[Part] = [] if settings.database_url else [postgres]
    servers += [] if settings.temporal_address else [temporal]
    workers: list[Part] = [worker] if worker else []
    tasks: list[asyncio.Task[None]] = []
    try:
        import workflows.attributes  # noqa: F401  (Temporal.start needs it, and two threads must not import at once)

        starts = [asyncio.get_running_loop().run_in_executor(None, server.start) for server in servers]
        from api.server import serve_api  # Slow, so done while the servers start.

        startup.settle()
        for failure in filter(None, await asyncio.gather(*starts, return_exceptions=True)):
            raise failure
        if not settings.database_url:
            settings = settings.model_copy(update={"database_url": postgres.url()})
        if not settings.temporal_address:
            found = {"temporal_address": temporal.address, "temporal_ui_url": temporal.ui_url}
            settings = settings.model_copy(update=found)
        addresses = addresses_of(settings)
        home.write(home.addresses_file.name, addresses.model_dump_json())
        if worker:
            worker.start()
        tasks = [asyncio.create_task(serve_api(settings, stop_api))]
        tasks[0].add_done_callback(lambda _: stop.set())
        tasks += [asyncio.create_task(_keep_running(part, stop)) for part in servers + workers]
        await _announce(addresses, home, stop)
        await stop.wait()
    finally:
        stop.set()
        home.addresses_file.unlink(missing_ok=True)
        await asyncio.gather(*tasks[1:], return_exceptions=True)
        await _stop(workers)
        stop_api.set()
        try:
            await asyncio.gather(*tasks)
        finally:
            await _stop(servers)


async def _announce(addresses: Addresses, home: Home, stop: asyncio.Event) -> None:
    while await asyncio.to_thread(answer, addresses.api_url, "/readyz") != 200:
        if await _within(0.05, stop):
            return
    from perdure.client import Client

    console = ""
    with suppress(PerdureError):
        async with Client(addresses.api_url, home.token()) as client:
            console = f"\n  {'Console':<12} {await client.sign_in_link()}  (works once; `perdure open` makes another)"
    print(f"Perdure is up.\n{describe(addresses)}{console}", flush=True)


async def _keep_running(part: Part, stop: asyncio.Event) -> None:
    pause, started = 0.0, time.monotonic()
    while not await _within(0.25, stop):
        if part.running():
            continue
        # Something that dies as soon as it starts is tried less and less often.
        pause = min(pause * 2 + 0.1, 5) if time.monotonic() - started < 10 else 0
        _say(f"{part.name} has stopped. Starting it again.")
        if await _within(pause, stop):
            return
        try:
            await asyncio.to_thread(part.start)
        except (PerdureError, OSError) as error:
            _say(without_passwords(str(error)))
        started = time.monotonic()


async def _stop(parts: Sequence[Part]) -> None:
    await asyncio.gather(*(asyncio.to_thread(part.stop) for part in parts))


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()


def _say(message: str) -> None:
    with suppress(OSError):  # A full disk or a closed terminal must not end the supervision.
        print(message, file=sys.stderr, flush=True)


def shut_down(settings: Settings) -> bool:
    """Stop `perdure up`, and clear whatever a killed one left. Returns whether anything was running."""
    home = Home(settings)
    if not home.path.exists():
        return False
    if up := holder(home):
        send([up], signal.SIGTERM)
        end([up], patience=2 * _DRAIN_SECONDS)
    with claim(home, None):
        servers = (Temporal(settings), Postgres(settings))
        left = [server for server in servers if server.processes()]
        for server in servers:
            server.stop()
        _clear_files(home)
    return bool(up or left)


def _clear_files(home: Home) -> None:
    home.addresses_file.unlink(missing_ok=True)
    forget(home)
