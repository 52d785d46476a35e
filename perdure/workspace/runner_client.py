"""The worker's end of the line to a job's runner: start it, ask it, stop it."""

import asyncio
import json
import os
import signal
import socket
import struct
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from perdure.errors import ToolError
from perdure.workspace.runner.layout import ADMITTED, CLOSED, Layout, Plan

START_SECONDS = 60
STOP_SECONDS = 10


class Gone(ToolError):
    """No runner is there, or it ended before it answered."""


class RunnerClient:
    def __init__(self, layout: Layout, plan: Callable[[], Plan]) -> None:
        self._layout = layout
        self._plan = plan

    async def ask(self, verb: str, *, start: bool = True, **arguments: Any) -> dict[str, Any]:
        """One request on a connection of its own. Cancelling hangs up."""
        request = json.dumps([verb, arguments]).encode() + b"\n"
        loop = asyncio.get_running_loop()
        deadline = loop.time() + START_SECONDS
        pause = 0.0
        while (reply := await self._exchange(request)) is None:
            if not start:
                raise Gone("The sandbox is not running.")
            if not self._layout.is_open():
                raise ToolError(CLOSED)
            if loop.time() > deadline:
                raise ToolError(f"The sandbox did not start within {START_SECONDS} s.")
            await asyncio.sleep(pause)
            pause = 0.02
            if not self._alive():
                await asyncio.to_thread(self._launch)
        if not reply.endswith(b"\n"):
            raise Gone("The sandbox was stopped before it answered.")
        answer: dict[str, Any] = json.loads(reply)
        if "refused" in answer:
            raise ToolError(answer["refused"])
        return answer

    async def stop(self) -> None:
        while self._alive():
            try:
                await asyncio.wait_for(self._exchange(b'["stop", {}]\n'), STOP_SECONDS)
            except TimeoutError:
                with suppress(OSError), await self._connect() as line:
                    pid, _, _ = struct.unpack("3i", line.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
                    if pid:  # Zero if it is in another container.
                        os.kill(pid, signal.SIGKILL)
            await asyncio.sleep(0.002)

    async def _exchange(self, request: bytes) -> bytes | None:
        """The reply, or as much as came; None if no runner took the request up."""
        loop = asyncio.get_running_loop()
        reply = bytearray()
        with suppress(ConnectionError, FileNotFoundError), await self._connect() as line:
            await loop.sock_sendall(line, request)
            while chunk := await loop.sock_recv(line, 1 << 16):
                reply += chunk
        return bytes(reply[1:]) if reply.startswith(ADMITTED) else None

    async def _connect(self) -> socket.socket:
        with ExitStack() as undo:
            line = undo.enter_context(socket.socket(socket.AF_UNIX))
            line.setblocking(False)
            while True:
                with suppress(BlockingIOError), self._layout.address() as address:
                    line.connect(address)
                    undo.pop_all()
                    return line
                await asyncio.sleep(0.01)

    def _alive(self) -> bool:
        """Tests the runner's lock without taking it, which a worker that froze here would never release."""
        try:
            with self._layout.lock.open("rb") as lock:
                os.lockf(lock.fileno(), os.F_TEST, 0)
        except FileNotFoundError:
            return False
        except (BlockingIOError, PermissionError):
            return True
        return False

    def _launch(self) -> None:
        plan = self._plan()
        ours, theirs = socket.socketpair()
        with ours, theirs:
            if plan["proxied"]:
                _detach([], "proxy", plan, theirs)
            _detach(plan["outer"], "main", plan, ours)


def python_for(module: str, call: str) -> list[str]:
    """The command that runs a module of `runner`. As a package of its own, it skips the imports of those above it."""
    code = f"import sys; sys.path.append(sys.argv[1]); from runner.{module} import main; {call}"
    return [str(Path(sys.executable).resolve()), "-I", "-S", "-c", code, str(Path(__file__).parent)]


def _detach(wrapper: list[str], module: str, plan: Plan, line: socket.socket) -> None:
    """Start a module of `runner` as a daemon, which lets go of its standard error once it is ready."""
    try:
        started = subprocess.run(
            [*wrapper, *python_for(module, "main(int(sys.argv[2]))"), str(line.fileno()), plan["folder"]],
            input=json.dumps(plan).encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            pass_fds=[line.fileno()],
            cwd="/",
            env={},
            start_new_session=True,
            timeout=START_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolError(f"The sandbox could not start: {error}") from None
    if started.returncode or b"Traceback" in started.stderr:
        cause = started.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ToolError(f"The sandbox could not start: {cause or f'exit code {started.returncode}'}")
