"""The job's own sandbox, and the commands running in it."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from .claims import Claim
from .layout import Layout, Plan, temporary
from .output import Log
from .read_only import Guards
from .sandbox import Process, Sandbox


class Commands:
    def __init__(self, plan: Plan, layout: Layout) -> None:
        self._plan = plan
        self._layout = layout
        self._lock = threading.RLock()
        self._running: dict[str, threading.Event] = {}
        self._sandbox: Sandbox | None = None
        self._guards: Guards | None = None

    def start(self, call: str, command: str, env: dict[str, str], secrets: dict[str, str]) -> None:
        """Start the command, unless its call was ever claimed."""
        with self._lock:
            sandbox = self._ready()
            claim = Claim(self._layout.folder, call)
            if not claim.take(started=time.time()):
                return
            try:
                log = Log(self._layout.log(call).host, secrets)
                process = sandbox.start(command, self._plan["env"] | secrets | env)
            except OSError as error:
                claim.settle(failure=f"The command could not start: {error.strerror}.")
                return
            self._running[call] = threading.Event()
            threading.Thread(target=self._attend, args=(call, process, log), daemon=True).start()

    def ending(self, call: str) -> threading.Event | None:
        with self._lock:
            return self._running.get(call)

    def busy(self) -> bool:
        with self._lock:
            return bool(self._running or (self._sandbox and self._sandbox.busy()))

    def sweep(self) -> str:
        with self._lock:
            return self._guards.sweep() if self._guards else ""

    def kill(self) -> None:
        with self._lock:
            if self._sandbox:
                self._sandbox.kill()
            self.sweep()
            self._sandbox = self._guards = None

    def _attend(self, call: str, process: Process, log: Log) -> None:
        code = process.wait(log.write)
        with self._lock:
            log.write(self.sweep().encode())
            log.flush()
            if code is not None:
                with suppress(OSError):
                    Claim(self._layout.folder, call).settle(exit_code=code)
            self._running.pop(call).set()
        process.drain(log.write)
        log.close()

    def _ready(self) -> Sandbox:
        if self._sandbox and self._sandbox.alive() and (not self._guards or self._guards.intact() or self.busy()):
            return self._sandbox
        self.kill()
        layout, root = self._layout, self._layout.root
        if not self._plan["system"]:
            self._sandbox = Sandbox(self._plan, layout, [], root.host)
            return self._sandbox
        guards = self._guards = Guards(root)
        mounts = [
            *(*temporary(layout.tmp.host), "--bind", str(layout.home.host), layout.home.inside),
            *(*self._plan["programs"], "--bind", str(root.host), root.inside, *guards.mounts),
        ]
        try:
            self._clear_the_way(mounts)
            self._sandbox = Sandbox(self._plan, layout, mounts, root.host, guards.descriptors)
        finally:
            guards.started()
        return self._sandbox

    def _clear_the_way(self, mounts: list[str]) -> None:
        """Remove links that earlier commands left where a mount goes in /tmp: bubblewrap would follow them."""
        for mount in mounts:
            if mount.startswith(("/tmp/", "/var/tmp/")):
                path = self._layout.tmp.host
                for name in Path(mount.removeprefix("/var")).parts[2:]:
                    path /= name
                    if os.path.islink(path):  # noqa: PTH114  # Path raises where it may not look.
                        path.unlink()
