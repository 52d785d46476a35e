"""The embedded servers, each alone."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import asyncpg
import httpx
import psutil
import pytest

from perdure.errors import Unavailable
from perdure.settings import Settings
from tests.harness.service import eventually
from workers.embedded.ports import free_port
from workers.embedded.postgres import Postgres
from workers.embedded.processes import end, send
from workers.embedded.temporal import PORTS_FILE, Temporal


@contextmanager
def started(server):
    try:
        server.start()
        yield server
    finally:
        server.stop()


def psql(programs, server, statement):
    command = [programs.postgres.with_name("psql"), "-XAtqc", statement, server.url()]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def kill(processes):
    send(processes, signal.SIGKILL)
    end(processes, patience=0)


def kill_first_start(server, begun):
    """Start the server from another process, and kill both as soon as `begun` exists."""
    kind = type(server)
    script = (
        f"import sys; from perdure.settings import Settings; from {kind.__module__} import {kind.__name__} as Server\n"
        "Server(Settings(home=sys.argv[1])).start()"
    )
    starter = subprocess.Popen([sys.executable, "-c", script, server.folder.parent])
    eventually(begun.exists)
    starter.kill()
    starter.wait()
    kill(server.processes())


async def test_postgres_is_private_durable_and_utf8(database_server):
    connection = await asyncpg.connect(database_server.url())
    names = ("fsync", "synchronous_commit", "server_encoding")
    assert [await connection.fetchval(f"SHOW {name}") for name in names] == ["on", "on", "UTF8"]
    assert await connection.fetchval("SELECT lower('ÉΩ')") == "éω"
    assert await connection.fetchval("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")
    sockets = await connection.fetchval("SHOW unix_socket_directories")
    assert await connection.fetchval("SHOW listen_addresses") == ""
    await connection.close()
    assert Path(sockets).stat().st_mode & 0o777 == 0o700


async def test_postgres_survives_an_awkward_home_a_killed_initdb_and_a_recycled_pid(tmp_path, programs, monkeypatch):
    monkeypatch.setenv("PGPORT", "1")
    home = tmp_path / ("a long, 'odd' hôme & 100% " * 4).strip()
    server = Postgres(Settings(home=home))
    kill_first_start(server, server.folder / "draft/PG_VERSION")
    with started(server), subprocess.Popen(["sleep", "600"], cwd=server.folder) as bystander:
        try:
            psql(programs, server, "CREATE TABLE kept AS SELECT 42")
            kill(server.processes())
            pid_file = server.folder / "data/postmaster.pid"
            pid_file.write_text(f"{bystander.pid}\n" + pid_file.read_text().partition("\n")[2])
            server.start()
            connection = await asyncpg.connect(server.url())
            assert await connection.fetchval("TABLE kept") == 42
            await connection.close()
            assert bystander.poll() is None
        finally:
            bystander.kill()
    assert not server.processes()


def test_a_postgres_that_cannot_start_says_why_and_its_data_is_left_alone(tmp_path):
    server = Postgres(Settings(home=tmp_path))
    (server.folder / "data").mkdir(mode=0o700, parents=True)
    (server.folder / "data/postgresql.conf").touch()
    (server.folder / "data/PG_VERSION").write_text("9.1\n")
    with pytest.raises(Unavailable, match="incompatible"):
        server.start()
    assert (server.folder / "data/PG_VERSION").read_text() == "9.1\n"


def test_temporal_survives_a_killed_first_start_and_keeps_its_state_and_ports(tmp_path, programs):
    def temporal(server, *arguments):
        command = [programs.temporal, "workflow", *arguments, "--address", server.address]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    settings = Settings(home=tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        ports = [busy.getsockname()[1], free_port()]
        (tmp_path / PORTS_FILE).write_text(str(ports))
        kill_first_start(Temporal(settings), tmp_path / "temporal/temporal.db")
        with started(Temporal(settings)) as first:
            assert first.address != f"127.0.0.1:{ports[0]}"
            assert httpx.get(first.ui_url, trust_env=False).status_code == 200
            (process,) = first.processes()
            listening = {c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN}
            assert listening == {"127.0.0.1"}
            start = ["start", "--type=T", "--task-queue=q", "--workflow-id=kept", '--search-attribute=PerdureAgent="a"']
            temporal(first, *start)
            os.kill(process.pid, signal.SIGKILL)
            held = json.loads((tmp_path / PORTS_FILE).read_text())
            eventually(lambda: [free_port(port) for port in held] == held)  # Its threads take a moment to die.
            with started(Temporal(settings)) as second:
                assert (second.address, second.ui_url) == (first.address, first.ui_url)
                eventually(lambda: "kept" in temporal(second, "list", "--query=PerdureAgent='a'"))
