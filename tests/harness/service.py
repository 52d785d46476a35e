"""A real Perdure, run as a user would run it, in a throwaway home."""

import atexit
import functools
import os
import secrets
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from signal import SIGKILL, SIGQUIT, SIGSTOP

import httpx
import psutil

from perdure.home import Home
from perdure.settings import Settings
from perdure_cli.service.children import command
from perdure_cli.service.instance import answer, holder
from workers.embedded.ports import free_port
from workers.embedded.postgres import Postgres
from workers.embedded.processes import end, send
from workers.embedded.programs import ensure_temporal
from workers.embedded.temporal import PORTS_FILE, Temporal


def eventually(probe, timeout=60):
    """The first true value that `probe` returns. Until then, it may fail an assertion or a connection."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            value = probe()
            assert value, f"still {value!r} after {timeout} s"
            return value
        except (AssertionError, httpx.HTTPError):
            if time.monotonic() > deadline:
                raise
        time.sleep(0.05)


class Service:
    """Keyword arguments are environment variables; None unsets one. Use it as a context manager, or `close` it.

    Its parts are "postgres", "temporal", "worker" and "api". The last is `perdure up` itself, so the worker
    dies with it: for an API that can be killed alone, use `add_api`.
    """

    def __init__(self, folder, **env):
        self.folder = Path(folder).resolve()
        self.home = self.folder / "home"
        self.home.mkdir(mode=0o700, parents=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        foreign = ("PERDURE_", "ANTHROPIC_", "OPENAI_", "OTEL_", "TEMPORAL_", "PYTHONDONTWRITEBYTECODE")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        inherited["PERDURE_EMBEDDINGS"] = "none"  # A test that wants the model unsets this.
        self.env = _overlay(inherited, {"PERDURE_HOME": self.home, "PERDURE_PORT": self.port} | env)
        self.settings = Settings(home=self.home)
        self.token = self.env.get("PERDURE_TOKEN") or Home(self.settings).token()
        authorization = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx.Client(base_url=self.url, headers=authorization, timeout=120, trust_env=False)
        self.up = None
        self._started = []
        (self.home / PORTS_FILE).write_text(f"[{free_port()}, {free_port()}]")  # Never a developer's own 7233.
        if "PERDURE_DATABASE_URL" not in self.env:
            shutil.copytree(_initialised_postgres(), self.home / "postgres")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def addresses(self):
        return Home(self.settings).addresses()

    def start(self, *arguments, **env):
        """Run `perdure up`, and return once jobs can be submitted."""
        self.up = self.spawn("up", *arguments, **env)
        self._await(self.up, lambda: self.addresses and answer(self.url, "/readyz") == 200)
        return self

    def stop(self):
        """SIGTERM, as a user would. Returns the exit code."""
        self.up.terminate()
        return self.up.wait(120)

    def kill(self, sandboxes=False):
        """kill -9 of the service's processes. With `sandboxes`, of jobs' commands too, as a power cut would."""
        victims = [psutil.Process(process.pid) for process in self._started if process.poll() is None]
        victims += self.processes() if sandboxes else [*self._part("api"), *self._part("worker")]
        send(victims, SIGSTOP)  # So that none outlives another long enough to react.
        victims += Postgres(self.settings).processes() + Temporal(self.settings).processes()
        send(victims, SIGKILL)
        end(victims, patience=0)
        for process in self._started:
            process.wait()

    def close(self):
        """Leave no process behind, and no database."""
        self.http.close()
        postgres = Postgres(self.settings)
        send(self._part("api"), SIGSTOP)
        send(self._part("postgres"), SIGQUIT)  # Unlike SIGKILL, this frees its shared memory.
        end(self._part("postgres"), patience=5)
        self.kill(sandboxes=True)
        while self.processes():
            self.kill(sandboxes=True)
        postgres.stop()
        for name in ("postgres", "temporal"):
            shutil.rmtree(self.home / name, ignore_errors=True)

    def spawn(self, *arguments, **env):
        """Start any `perdure` command in the background. Its output goes to `logs()`."""
        with (self.folder / f"{len(self._started)}-{arguments[0]}.log").open("w") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "start_new_session": True}
            process = subprocess.Popen(command(*arguments), cwd=self.folder, env=_overlay(self.env, env), **options)
        self._started.append(process)
        return process

    def add_worker(self, **env):
        """One more `perdure worker`, once the API lists it."""
        process = self.spawn("worker", **env)
        self._await(process, lambda: process.pid in [worker["pid"] for worker in self.workers()])
        return process

    def add_api(self, port=None, **env):
        """One more `perdure api`, once it is ready. The process has a `url`."""
        port = port or free_port()
        process = self.spawn("api", f"--port={port}", **env)
        process.url = f"http://127.0.0.1:{port}"
        self._await(process, lambda: answer(process.url, "/readyz") == 200)
        return process

    def submit(self, script, **fields):
        """Submit a stand-in's script, or a plain goal, and return the job's id."""
        checks = [{"kind": "command", "command": c} if isinstance(c, str) else c for c in fields.pop("checks", [])]
        fields = {name: str(value) if isinstance(value, Path) else value for name, value in fields.items()}
        return self.post("/v1/jobs", {"goal": getattr(script, "goal", script), "checks": checks, **fields})["id"]

    def run(self, script, **fields):
        return self.wait(self.submit(script, **fields))

    def wait(self, job):
        """The job, once it is paused, blocked or ended."""
        found = self.get(f"/v1/jobs/{job}", wait=100)
        assert found["status"] not in ("queued", "running", "waiting"), found
        return found

    def job(self, job):
        return self.get(f"/v1/jobs/{job}")

    def order(self, job, verb, **body):
        return self.post(f"/v1/jobs/{job}/{verb}", body or None)

    def journal(self, job, *kinds):
        entries, cursor = [], 0
        while cursor is not None:
            page = self.get(f"/v1/jobs/{job}/journal", cursor=cursor, limit=10_000)
            entries, cursor = entries + page["items"], page["next"]
        return [entry for entry in entries if not kinds or entry["kind"] in kinds]

    def agent(self, **fields):
        """Make an agent that no other test knows, and return its name."""
        return self.put(f"/v1/agents/agent-{secrets.token_hex(4)}", fields)["name"]

    def get(self, path, **query):
        return _answer(self.http.get(path, params=query))

    def post(self, path, body=None):
        return _answer(self.http.post(path, json=body))

    def put(self, path, body):
        return _answer(self.http.put(path, json=body))

    def workers(self):
        return self.get("/v1/workers")["items"]

    def process(self, part):
        return eventually(lambda: self._part(part))[0]

    def signal(self, part, number):
        self.process(part).send_signal(number)

    def restart(self, part, number=SIGKILL):
        """End one part with this signal, and return once its successor is at work."""
        old = self.process(part)
        old.send_signal(number)
        end([old], patience=120)
        if part == "api":
            self.start(*self.up.args[len(command("up")) :])
        elif part == "worker":
            eventually(lambda: self.process("worker").pid in [worker["pid"] for worker in self.workers()])
        else:
            self.process(part)
            eventually(lambda: self._serves(part) and answer(self.url, "/readyz") == 200)

    def cli(self, *arguments, cwd=None, env=None, input=None, timeout=120):
        options = {"cwd": cwd or self.folder, "env": _overlay(self.env, env or {}), "timeout": timeout}
        arguments = command(*map(str, arguments))
        return subprocess.run(arguments, input=input or "", capture_output=True, text=True, **options)

    def temporal(self, *arguments):
        """Run the `temporal` command against this service's server."""
        address = self.env.get("PERDURE_TEMPORAL_ADDRESS") or self.addresses.temporal_address
        line = [ensure_temporal(self.settings), *arguments, f"--address={address}", "--disable-config-file"]
        return subprocess.run(line, env=self.env, capture_output=True, text=True, timeout=120)

    def processes(self):
        """Everything alive that this home gave rise to, jobs' detached sandboxes included."""
        found, ours = set(), {psutil.Process(), *psutil.Process().parents()}
        for process in set(map(_process, psutil.pids())) - ours - {None}:
            with suppress(psutil.Error):
                places = [*process.cmdline(), process.cwd(), process.environ().get("PERDURE_HOME", "")]
                if any(f"{self.home}/" in f"{place}/" for place in places):
                    found |= {process, *process.children(recursive=True)}
        return list(found)

    def logs(self):
        files = sorted([*self.folder.glob("*.log"), *self.home.glob("logs/*.log")])
        return "\n".join(f"--- {file}\n{file.read_text(errors='replace')[-6000:]}" for file in files)

    def _part(self, part):
        with suppress(psutil.NoSuchProcess):
            up = holder(Home(self.settings))
            match part:
                case "api":
                    return [up] if up else []
                case "worker":
                    return [child for child in (up.children() if up else []) if _runs(child, "--supervised")]
                case "temporal":
                    return Temporal(self.settings).processes()
                case "postgres":
                    return [process for process in Postgres(self.settings).processes() if _runs(process, "-D")]
            raise ValueError(f"no part is named {part}")
        return []

    def _serves(self, part):
        if part == "temporal":
            return self.temporal("operator", "cluster", "health").returncode == 0
        ready = Path(self.process("postgres").exe()).with_name("pg_isready")
        return subprocess.run([ready, "-q", "-d", self.addresses.database_url]).returncode == 0

    def _await(self, process, ready):
        eventually(lambda: process.poll() is not None or ready(), timeout=120)
        assert process.poll() is None, f"{process.args} exited with {process.returncode}\n{self.logs()}"


def _answer(response):
    assert response.is_success, f"{response.status_code} {response.text}"
    return response.json()


def _overlay(base, changes):
    return {name: str(value) for name, value in (base | changes).items() if value is not None}


def _process(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid)


def _runs(process, argument):
    with suppress(psutil.Error):
        return argument in process.cmdline()


@functools.cache
def _initialised_postgres():
    """Copying one is several times quicker than making one."""
    home = Path(tempfile.mkdtemp(prefix="perdure-template-")).resolve()
    atexit.register(shutil.rmtree, home)
    server = Postgres(Settings(home=home))
    try:
        server.start()
    finally:
        server.stop()
    return server.folder
