"""The embedded Postgres: a private server in `$PERDURE_HOME/postgres`, on a Unix socket alone."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil

from perdure.errors import Conflict, Unavailable
from perdure.settings import Settings
from workers.embedded.processes import Log, await_ready, bare_environment, end, send, spawn, working_in
from workers.embedded.programs import ensure_bwrap, ensure_postgres

_PORT = 5432  # Only names the socket file.
_SOCKET = f".s.PGSQL.{_PORT}"
_CONFIGURATION = {
    "listen_addresses": "",
    "port": _PORT,
    "unix_socket_permissions": "0700",
    "max_connections": 300,
    "fsync": "on",
    "synchronous_commit": "on",
    "jit": "off",
    "log_checkpoints": "off",
    # A failed statement's text and values can hold a job's content.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


class Postgres:
    name = "Postgres"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = settings.home / "postgres"
        self._data = self.folder / "data"
        self._sockets = _socket_folder(self.folder)
        self._process: subprocess.Popen[bytes] | None = None

    def url(self, database: str = "perdure") -> str:
        return f"postgresql://perdure@/{database}?host={quote(str(self._sockets))}&port={_PORT}"

    def start(self) -> None:
        """Clear what an earlier run left, and return once connections are accepted."""
        self.stop()
        log = Log(self._settings.home / "logs/postgres.log")
        self.folder.mkdir(mode=0o700, exist_ok=True)
        _make_private(self._sockets)
        if not self._data.exists():
            self._initialise(log)
        # Nothing runs here now, but Postgres would believe these files if their pid had been recycled.
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        (self._sockets / f"{_SOCKET}.lock").unlink(missing_ok=True)
        configuration = _CONFIGURATION | {"unix_socket_directories": self._sockets}
        command = self._command("postgres", "-D", self._data, *(f"--{k}={v}" for k, v in configuration.items()))
        self._process = spawn(command, self.folder, log, bare_environment())
        await_ready(self.name, self._process, log, self._ready)

    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def processes(self) -> list[psutil.Process]:
        return working_in(self.folder, "postgres", "initdb")

    def stop(self) -> None:
        """Stop this home's server, whoever started it."""
        while found := self.processes():
            # To the server SIGINT is a fast, clean shutdown. Backends that lost their server exit by themselves.
            pids = {process.pid for process in found}
            with suppress(psutil.NoSuchProcess):
                send([process for process in found if process.ppid() not in pids], signal.SIGINT)
                end(found, patience=30)
        if self._process:
            self._process.kill()
            self._process.wait()
        if self._sockets != self.folder:
            with suppress(OSError):
                self._sockets.rmdir()

    def _ready(self) -> bool:
        try:
            return (self._data / "postmaster.pid").read_bytes().split()[-1:] == [b"ready"]
        except FileNotFoundError:
            return False

    def _initialise(self, log: Log) -> None:
        """Built aside and renamed, so that a killed first start leaves nothing that looks like a database."""
        draft = self.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        # Bytewise order keeps indexes valid when the system's C library is upgraded.
        locale = ["--locale=C", "--lc-ctype=" + ("UTF-8" if sys.platform == "darwin" else "C.UTF-8")]
        self._run(log, "initdb", "-D", draft, "-U", "perdure", "--auth=trust", "--encoding=UTF8", "--no-sync", *locale)
        self._run(log, "postgres", "--single", "-D", draft, "postgres", stdin=b"CREATE DATABASE perdure\n")
        self._run(log, "initdb", "-D", draft, "--sync-only")
        draft.rename(self._data)

    def _run(self, log: Log, program: str, *arguments: str | Path, stdin: bytes = b"") -> None:
        command, env = self._command(program, *arguments), bare_environment()
        with log.path.open("ab") as output:
            done = subprocess.run(command, cwd=self.folder, env=env, input=stdin, stdout=output, stderr=output)
        if done.returncode:
            raise log.failure("The embedded database could not be created")

    def _command(self, program: str, *arguments: str | Path) -> list[str | Path]:
        command = [ensure_postgres(self._settings).with_name(program), *arguments]
        if os.geteuid() != 0:
            return command
        # Postgres refuses root. In a user namespace it sees another user, and still owns root's files.
        if bwrap := ensure_bwrap(self._settings):
            disguise: list[str | Path] = [bwrap, "--dev-bind", "/", "/", "--unshare-user", "--uid", "65534"]
            disguise += ["--gid", "65534"]
            if subprocess.run([*disguise, "true"], capture_output=True).returncode == 0:
                return disguise + command
        raise Unavailable(
            "Postgres refuses to run as root, and this system allows no user namespace to run it in. "
            "Run Perdure as an ordinary user, or set PERDURE_DATABASE_URL to a Postgres of your own."
        )


def _socket_folder(folder: Path) -> Path:
    """The server's own folder, unless that is too long for a socket's path or would need quoting."""
    if re.fullmatch(r"[\w./ -]{1,88}", str(folder), re.ASCII):
        return folder
    return Path(f"/tmp/perdure-{os.geteuid()}-{hashlib.sha256(bytes(folder)).hexdigest()[:16]}")


def _make_private(folder: Path) -> None:
    """Whoever can open the socket is trusted."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.geteuid():
        raise Conflict(f"{folder} belongs to another user, so Postgres cannot keep its socket there. Remove it.")
    folder.chmod(0o700)
