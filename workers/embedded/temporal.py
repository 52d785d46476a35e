"""The embedded Temporal: a persistent server in `$PERDURE_HOME/temporal`, with its Web UI, on loopback."""

import json
import signal
import subprocess
from contextlib import suppress

import psutil

from perdure.errors import Unavailable
from perdure.home import Home
from perdure.settings import Settings
from workers.embedded.ports import free_port
from workers.embedded.processes import Log, await_ready, bare_environment, end, send, spawn, working_in
from workers.embedded.programs import ensure_temporal

PORTS_FILE = "temporal-ports.json"
_USUAL_PORTS = (7233, 8233)
_UNLIMITED = 100_000
_COLLECTOR = {"GOGC": "400", "GOMEMLIMIT": "1GiB"}
"""Go would otherwise collect its small heap many times a second."""
_CONFIGURATION = {
    # These take an activity from 100 ms to about 20.
    "history.transferProcessorMaxPollRPS": 2000,
    "system.enableActivityEagerExecution": True,
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
    # Hang up on a frozen worker before its jobs time out, or its open polls would swallow their retries.
    "frontend.keepAliveTime": "2s",
    "frontend.keepAliveTimeout": "4s",
    # The stock limits protect tenants from each other. This server has one.
    "frontend.rps": _UNLIMITED,
    "frontend.namespaceRPS": _UNLIMITED,
    "frontend.namespaceCount": _UNLIMITED,
    "frontend.namespaceRPS.visibility": _UNLIMITED,
    "frontend.persistenceMaxQPS": _UNLIMITED,
    "history.rps": _UNLIMITED,
    "history.persistenceMaxQPS": _UNLIMITED,
    "matching.rps": _UNLIMITED,
    "matching.persistenceMaxQPS": _UNLIMITED,
    "frontend.enableServerVersionCheck": False,
}


class Temporal:
    name = "Temporal"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = settings.home / "temporal"
        self._ports: tuple[int, int] | None = None
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def address(self) -> str:
        assert self._ports, "known once started"
        return f"127.0.0.1:{self._ports[0]}"

    @property
    def ui_url(self) -> str:
        assert self._ports, "known once started"
        return f"http://127.0.0.1:{self._ports[1]}"

    def start(self) -> None:
        """Clear what an earlier run left, and return once requests are served. A restart keeps its ports."""
        if self._ports:
            self._launch(*self._ports)
            return
        self.stop()
        ports = self._choose_ports()
        try:
            self._launch(*ports)
        except Unavailable:
            # Another home, starting at the same moment, may have taken a port first.
            ports = self._choose_ports()
            self._launch(*ports)
        self._ports = ports
        Home(self._settings).write(PORTS_FILE, json.dumps(ports))

    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def processes(self) -> list[psutil.Process]:
        servers = []
        for process in working_in(self.folder, "temporal"):
            with suppress(psutil.Error):
                if "start-dev" in process.cmdline():
                    servers.append(process)
        return servers

    def stop(self) -> None:
        """Stop this home's server, whoever started it."""
        found = self.processes()
        send(found, signal.SIGTERM)
        # Every commit is already on disk, and a graceful stop only waits for long polls.
        end(found, patience=1)
        if self._process:
            self._process.kill()
            self._process.wait()

    def _choose_ports(self) -> tuple[int, int]:
        """Last time's if they are free, so that bookmarks keep working."""
        file = self._settings.home / PORTS_FILE
        last = json.loads(file.read_text()) if file.exists() else _USUAL_PORTS
        return free_port(last[0]), free_port(last[1])

    def _launch(self, port: int, ui_port: int) -> None:
        self.stop()
        log = Log(self._settings.home / "logs/temporal.log")
        # The server makes its tables only for a new file, so one that was left half made would never open.
        unfinished = self.folder / "unfinished"
        if unfinished.exists() or not (self.folder / "temporal.db").exists():
            self.folder.mkdir(mode=0o700, exist_ok=True)
            unfinished.touch()
            for file in self.folder.glob("temporal.db*"):
                file.unlink()
        command = [str(ensure_temporal(self._settings)), "server", "start-dev", *self._options(port, ui_port)]
        self._process = spawn(command, self.folder, log, bare_environment() | _COLLECTOR)
        # Its own word, as an open port could be another server's.
        await_ready(self.name, self._process, log, lambda: "Metrics:" in log.text())
        unfinished.unlink(missing_ok=True)

    def _options(self, port: int, ui_port: int) -> list[str]:
        from workflows.attributes import ALL  # Loads the SDK, which stopping a server does not need.

        return [
            "--ip=127.0.0.1",
            f"--port={port}",
            f"--ui-port={ui_port}",
            f"--namespace={self._settings.temporal_namespace}",
            "--db-filename=temporal.db",
            "--sqlite-pragma=journal_mode=WAL",
            "--sqlite-pragma=synchronous=FULL",
            "--disable-config-file",
            "--log-level=error",
            *(f"--search-attribute={key.name}={key.indexed_value_type.name.title()}" for key in ALL),
            *(f"--dynamic-config-value={name}={json.dumps(value)}" for name, value in _CONFIGURATION.items()),
        ]
