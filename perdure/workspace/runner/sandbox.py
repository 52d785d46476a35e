"""One running sandbox, as the runner holds it."""

import marshal
import os
import select
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from . import Refused
from .layout import Layout, Plan

_INIT = Path(__file__).with_name("init.py")


class Sandbox:
    def __init__(self, plan: Plan, layout: Layout, mounts: list[str], cwd: Path, passed: Sequence[int] = ()) -> None:
        """`mounts` follow the system's. Where there is no confinement they are unused, and `cwd` is all there is."""
        self._layout = layout
        command = [sys.executable, "-I", "-S", str(_INIT)]
        if plan["system"]:
            inside = "/run/perdure/init.py"
            own = ["--ro-bind", str(_INIT), inside, "--ro-bind", str(layout.output.host), layout.output.inside]
            for name in ("passwd", "group", "hosts"):
                own += ["--ro-bind", str(layout.scratch / name), f"/etc/{name}"]
            last = ["--remount-ro", "/", "--chdir", layout.root.inside, "--as-pid-1"]
            command = [*plan["system"], *own, *mounts, *last, *command[:-1], inside]
        if not cwd.is_dir():
            raise Refused(f"The workspace, {cwd}, no longer exists.")
        self._line, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stderr=subprocess.PIPE,
                cwd=cwd,
                env={"PATH": plan["env"]["PATH"]},
                pass_fds=passed,
            )
        if not self._line.recv(1):
            self._line.close()
            cause = self._process.communicate()[1].decode(errors="replace").strip()
            raise Refused(f"The sandbox could not start: {cause}")

    def alive(self) -> bool:
        return self._process.poll() is None

    def busy(self) -> bool:
        """Whether any process is in it, a server left in the background included."""
        with suppress(OSError), self._request(b"?") as answer:
            return answer.recv(1) == b"\x01"
        return False

    def start(self, command: str, env: Mapping[str, str], stdin: bytes = b"") -> "Process":
        with ExitStack() as stack:
            output, sink = os.pipe()
            files = [self._unnamed(stdin), sink, self._unnamed(command.encode())]
            for file in files:
                stack.callback(os.close, file)
            answer = self._request(b"!", *files)
        answer.sendall(marshal.dumps({name.encode(): value.encode() for name, value in env.items()}))
        answer.shutdown(socket.SHUT_WR)
        return Process(answer, output)

    def kill(self) -> None:
        """Return once every process in it is dead."""
        self._line.close()
        self._process.wait()

    def _request(self, verb: bytes, *files: int) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._line, [verb], [theirs.fileno(), *files])
        return ours

    def _unnamed(self, data: bytes) -> int:
        if not data:
            return os.open(os.devnull, os.O_RDONLY)
        path = self._layout.scratch / os.urandom(8).hex()
        try:
            path.write_bytes(data)
            return os.open(path, os.O_RDONLY)
        finally:
            path.unlink(missing_ok=True)


class Process:
    """A command's shell."""

    def __init__(self, answer: socket.socket, output: int) -> None:
        self._answer = answer
        self._output = output

    def wait(self, write: Callable[[bytes], None], given_up: Callable[[], bool] | None = None) -> int | None:
        """Pass output on until the shell exits, whoever still holds the pipe. None if it was lost or given up."""
        poll = select.poll()
        poll.register(self._answer, select.POLLIN)
        poll.register(self._output, select.POLLIN)
        with self._answer, suppress(ConnectionError):
            while not (given_up and given_up()):
                ready = dict(poll.poll(50 if given_up else None))
                # Once the shell has exited, all that it wrote is in the pipe, and one read of this size empties it.
                if self._output in ready and not self._pass_on(write):
                    poll.unregister(self._output)
                if self._answer.fileno() in ready:
                    if any(file == self._output for file, _ in poll.poll(0)):
                        self._pass_on(write)
                    code = self._answer.recv(1)
                    return code[0] if code else None
        return None

    def drain(self, write: Callable[[bytes], None]) -> None:
        """Pass on what processes left in the background write, until the last is gone."""
        while self._pass_on(write):
            pass
        os.close(self._output)

    def _pass_on(self, write: Callable[[bytes], None]) -> bool:
        chunk = os.read(self._output, 1 << 20)
        write(chunk)
        return bool(chunk)
