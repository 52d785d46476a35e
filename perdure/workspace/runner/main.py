"""Serve one job's requests, a thread each, until the job is stopped, closed, deleted or idle."""

import base64
import json
import os
import resource
import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from . import Refused
from .changes import change, edited, written
from .check_sandbox import CheckSandbox, View
from .claims import Claim
from .commands import Commands
from .daemon import detach, ready
from .get import get
from .layout import ADMITTED, CLOSED, Layout, Plan, remove
from .shadow.git import Repository
from .shadow.merging import merge
from .shadow.restoring import restore
from .shadow.taking import Shadow

IDLE_SECONDS = 600
_GITCONFIG = "[user]\n\tname = Perdure\n\temail = perdure@localhost\n[safe]\n\tdirectory = *\n"


class Runner:
    def __init__(self, plan: Plan, layout: Layout) -> None:
        self._plan, self._layout = plan, layout
        self._commands = Commands(plan, layout)
        self._changing = threading.Lock()
        self._state = threading.Condition()
        self._taker: Shadow | None = None
        self._active = 0
        self._stopping = False
        self._used = time.monotonic()

    def serve(self, listener: socket.socket, lock: int) -> NoReturn:
        listener.settimeout(1)
        while True:
            with suppress(OSError):
                threading.Thread(target=self._attend, args=(listener.accept()[0],), daemon=True).start()
                continue
            if not (self._layout.is_open() and os.fstat(lock).st_nlink):
                self._stop()
            self._commands.sweep()
            if time.monotonic() - self._used > IDLE_SECONDS:
                self._park()

    def _attend(self, line: socket.socket) -> None:
        with line, suppress(ConnectionError):
            with line.makefile("rb") as stream:
                request = stream.readline()
            if not request.endswith(b"\n"):
                return
            verb, arguments = json.loads(request)
            if verb == "stop":
                self._stop()
            elif verb == "park":
                self._park()
            elif verb == "follow":
                line.sendall(ADMITTED)
                ending = self._commands.ending(arguments["call"])
                while ending and not ending.wait(5) and not _hung_up(line):
                    pass
                line.sendall(b"{}\n")
            elif (answer := self._work(verb, arguments, line)) is not None:
                line.sendall(json.dumps(answer).encode() + b"\n")

    def _work(self, verb: str, arguments: dict[str, Any], line: socket.socket) -> dict[str, Any] | None:
        # A GET changes nothing, so neither parking nor stopping waits for it.
        weight = verb != "get"
        with self._state:
            if self._stopping:
                return None
            self._active += weight
        try:
            line.sendall(ADMITTED)
            if not self._layout.is_open():
                raise Refused(CLOSED)
            if verb == "apart":
                arguments["line"] = line
            return getattr(self, f"_on_{verb}")(**arguments) or {}
        except Refused as refusal:
            return {"refused": str(refusal)}
        except (OSError, UnicodeError) as error:
            return {"refused": f"The sandbox failed: {error}"}
        finally:
            with self._state:
                self._active -= weight
                self._used = time.monotonic()
                self._state.notify_all()

    def _on_start(self, call: str, command: str, env: dict[str, str], secrets: dict[str, str]) -> None:
        self._commands.start(call, _whole(command), env, secrets)

    def _on_running(self, call: str) -> dict[str, Any]:
        return {"running": self._commands.ending(call) is not None}

    def _on_write(self, call: str, path: str, content: str) -> None:
        with self._changing:
            change(self._layout, call, path, partial(written, path, content))

    def _on_edit(self, call: str, path: str, old: str, new: str, replace_all: bool) -> None:
        with self._changing:
            change(self._layout, call, path, partial(edited, path, old, new, replace_all))

    def _on_snapshot(self, shadow: list[str]) -> dict[str, Any]:
        with self._changing:
            taker = self._shadow(*shadow)
            return {"commit": taker.take(), "left_out": taker.left_out[:100]}

    def _on_restore(self, call: str, shadow: list[str], commit: str) -> None:
        self._once(call, lambda: restore(self._shadow(*shadow), commit)[:100])

    def _on_merge(self, call: str, shadow: list[str], base: str, theirs: str) -> None:
        self._once(call, lambda: [paths[:200] for paths in merge(self._shadow(*shadow), base, theirs)])

    def _once(self, call: str, reshape: Callable[[], object]) -> None:
        """One that was cut short is finished: done twice, it gives the same files."""
        with self._changing:
            claim = Claim(self._layout.folder, call)
            claim.take()
            if not (claim.read() or {}).get("settled"):
                claim.settle(durably=True, summary=json.dumps(reshape()))

    def _shadow(self, git: str, repository: str, job: str) -> Shadow:
        self._taker = self._taker or Shadow(Repository(git, Path(repository)), self._layout.root.host, job)
        return self._taker

    def _on_apart(
        self, line: socket.socket, command: str, timeout: float, view: View | None, env: dict[str, str], stdin: str
    ) -> dict[str, Any]:
        self._commands.sweep()
        check = CheckSandbox(self._plan, self._layout, view)
        return check.run(
            _whole(command), env, base64.b64decode(stdin), timeout, lambda: self._stopping or _hung_up(line)
        )

    def _on_get(self, url: str, timeout: float) -> dict[str, Any]:
        return get(self._plan, url, timeout)

    def _park(self) -> None:
        with self._state:
            self._used = time.monotonic()
            if not (self._active or self._commands.busy()):
                self._stop()

    def _stop(self) -> NoReturn:
        with self._state:
            self._stopping = True
            self._state.wait_for(lambda: not self._active)
            self._commands.kill()
            os._exit(0)


def main(proxy: int) -> None:
    plan = detach()
    layout = Layout(
        Path(plan["root"]), Path(plan["folder"]), confined=bool(plan["system"]), seen_at=Path(plan["seen_at"])
    )
    try:
        lock = os.open(layout.lock, os.O_RDWR | os.O_CREAT, 0o600)
        os.lockf(lock, os.F_TLOCK, 0)
    except (FileNotFoundError, BlockingIOError):
        return
    # Checked with the lock held: whoever closes the job marks it first, and then waits for the lock's holder.
    if not layout.is_open():
        return
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65_536), most))
    _furnish(layout)
    to_proxy = socket.socket(fileno=proxy)
    if plan["proxied"]:
        plan["env"] |= _open_proxy(to_proxy)
    listener = socket.socket(socket.AF_UNIX)
    with layout.address() as address:
        Path(address).unlink(missing_ok=True)
        listener.bind(address)
        Path(address).chmod(0o600)
    listener.listen(1024)
    ready(plan)
    Runner(plan, layout).serve(listener, lock)


def _furnish(layout: Layout) -> None:
    remove(layout.scratch)
    for folder in (*layout.disposable, layout.output.host):
        folder.mkdir(mode=0o700, exist_ok=True)
    with suppress(OSError), (layout.home.host / ".gitconfig").open("x") as settings:
        settings.write(_GITCONFIG)
    (layout.scratch / "passwd").write_text(f"agent:x:{os.getuid()}:{os.getgid()}::{layout.home.inside}:/bin/bash\n")
    (layout.scratch / "group").write_text(f"agent:x:{os.getgid()}:\n")
    (layout.scratch / "hosts").write_text("127.0.0.1 localhost perdure\n::1 localhost\n")


def _open_proxy(proxy: socket.socket) -> dict[str, str]:
    """Listen in this network and hand the socket to the proxy, which is in the host's."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        socket.send_fds(proxy, [b"!"], [listener.fileno()])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    env = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "localhost,127.0.0.1,::1,0.0.0.0,perdure"}
    return env | {name.lower(): value for name, value in env.items()} | {"NODE_USE_ENV_PROXY": "1"}


def _whole(command: str) -> str:
    if "\x00" in command:
        raise Refused("A command cannot hold a NUL character. Write it as $'\\0', or use printf.")
    return command


def _hung_up(line: socket.socket) -> bool:
    poll = select.poll()
    poll.register(line, select.POLLIN)
    return bool(poll.poll(0))
