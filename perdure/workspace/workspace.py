"""A worker's handle on one job's files and sandbox. All of its state is on disk or in the runner."""

import asyncio
import base64
import json
import os
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from perdure.errors import ToolError
from perdure.text import clean
from perdure.workspace import mounts
from perdure.workspace.runner import Refused, bounds
from perdure.workspace.runner.claims import Claim, Record, call_id
from perdure.workspace.runner.layout import CLOSED, Layout, Plan, remove
from perdure.workspace.runner_client import Gone, RunnerClient
from perdure.workspace.snapshots import Snapshots
from perdure.workspace.toolchain import Toolchain


@dataclass
class View:
    """A scratch view of the workspace, at the workspace's own path. Writes to it are thrown away."""

    overlay: Path | None = None
    """A host folder whose files replace or add to the workspace's, hidden ones included."""
    hide: Sequence[str] = ()
    """Relative paths of the workspace's files or folders that are absent."""
    hide_at_home: Sequence[str] = ()
    """The same, of the job's HOME."""


@dataclass(frozen=True)
class Ran:
    exit_code: int | None
    """None if the command was killed at its timeout."""
    output: str
    timed_out: bool


@dataclass(frozen=True)
class Fetched:
    status: int
    body: bytes


class Workspace:
    """Cheap to make. One made in another process takes over the job's running sandbox."""

    def __init__(
        self,
        root: Path,
        folder: Path,
        *,
        bwrap: Path | None,
        home: Path,
        network: bool = False,
        private_hosts: Sequence[str] = (),
        path: str | None = None,
        seen_at: Path | None = None,
    ) -> None:
        self.root = root
        self._seen_at = seen_at or root
        self.folder = folder
        self.private_hosts = private_hosts
        self._bwrap = bwrap
        self._home = home
        self._network = network
        self.path = os.environ.get("PATH", "") if path is None else path

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.root, self.folder, confined=self._bwrap is not None, seen_at=self._seen_at)

    @property
    def _runner(self) -> RunnerClient:
        return RunnerClient(self.layout, self._plan)

    def descriptor(self, path: str) -> int:
        """Open a file or folder within the bounds, for reading."""
        try:
            return bounds.open_within(self.layout, path)
        except Refused as refusal:
            raise ToolError(str(refusal)) from None

    def open(self, path: str) -> BinaryIO:
        """Open a regular file within the bounds."""
        descriptor = self.descriptor(path)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise ToolError(f"{path} is a folder, not a file.")
        return os.fdopen(descriptor, "rb")

    def keep(self, key: str, text: str) -> str:
        """Store an oversized result, and return a path that `read` and commands can open."""
        name = f"{call_id(key)}.txt"
        try:
            self.layout.output.host.mkdir(exist_ok=True)
            (self.layout.output.host / name).write_bytes(clean(text).encode())
        except OSError as error:
            raise ToolError(f"The result could not be stored: {error.strerror}.") from None
        return f"{self.layout.output.inside}/{name}"

    def record(self, call: str) -> Record | None:
        """What is known of a call, by its id; None if it was never claimed."""
        return Claim(self.folder, call).read()

    async def act(self, key: str, verb: str, **arguments: Any) -> Record:
        """Have the runner do something once under `key`, and return what is then known of it."""
        call = call_id(key)
        for is_last_try in (False, True):
            record = self.record(call)
            # A command is never begun twice, but a change of a file that was cut short can be probed and finished.
            if record and (verb == "start" or record.get("settled")):
                break
            try:
                await self._runner.ask(verb, call=call, **arguments)
                break
            except ToolError as error:
                # The caller will report a failure, so no other worker may go on to make it untrue.
                if (is_last_try or not isinstance(error, Gone)) and await self.void(key):
                    raise
        record = self.record(call)
        if not record:
            raise ToolError(CLOSED)
        if "failure" in record:
            raise ToolError(record["failure"])
        return record

    async def void(self, key: str) -> bool:
        """Settle a call as never run. True if it had not been claimed, and now never can be."""
        try:
            return await asyncio.to_thread(Claim(self.folder, call_id(key)).void)
        except FileNotFoundError:
            return False

    async def running(self, command: str) -> bool:
        with suppress(Gone):
            return bool((await self._runner.ask("running", start=False, call=command))["running"])
        return False

    async def ended(self, command: str) -> None:
        """Return when a background command has ended, or is lost."""
        with suppress(Gone):
            await self._runner.ask("follow", start=False, call=command)

    async def run_apart(
        self,
        command: str,
        *,
        timeout: float,
        view: View | None = None,
        env: Mapping[str, str] = {},
        stdin: bytes = b"",
    ) -> Ran:
        """Run a check, sharing only the network with the job's commands. It dies with this coroutine."""
        layers = view and vars(view) | {"overlay": view.overlay and str(view.overlay.resolve())}
        given = base64.b64encode(stdin).decode()
        ran = await self._runner.ask("apart", command=command, timeout=timeout, view=layers, env=dict(env), stdin=given)
        return Ran(ran["exit_code"], clean(ran["output"]), ran["exit_code"] is None)

    async def get(self, url: str, *, timeout: float) -> Fetched:
        """GET as a command would, so localhost is the job's own. Redirects are not followed."""
        await self._runner.ask("running", call="")  # Starting the sandbox is not counted against the server.
        try:
            answer = await asyncio.wait_for(self._runner.ask("get", url=url, timeout=timeout), timeout)
        except TimeoutError:
            raise ToolError(f"{url} did not answer within {timeout:g} s.") from None
        return Fetched(answer["status"], base64.b64decode(answer["body"]))

    async def snapshot(self, snapshots: Snapshots) -> tuple[str, list[str]]:
        """The commit, and the first of the paths that it leaves out."""
        taken = await self._runner.ask("snapshot", shadow=snapshots.address)
        return taken["commit"], taken["left_out"]

    async def restore(self, key: str, snapshots: Snapshots, commit: str) -> list[str]:
        """Put the files back, once under `key`. Returns the paths that had to stay as they are."""
        return list(await self._reshape(key, "restore", shadow=snapshots.address, commit=commit))

    async def merge(self, key: str, snapshots: Snapshots, base: str, theirs: str) -> tuple[list[str], list[str]]:
        """Once under `key`. Returns the files changed, and those in conflict; with any of those, none was written."""
        changed, conflicts = await self._reshape(key, "merge", shadow=snapshots.address, base=base, theirs=theirs)
        return changed, conflicts

    async def _reshape(self, key: str, verb: str, **arguments: Any) -> Any:
        record = await self.act(key, verb, **arguments)
        if "summary" not in record:
            raise ToolError("The sandbox stopped with only some of the files changed. Try again.")
        return json.loads(record["summary"])

    async def park(self) -> None:
        """Stop the sandbox if nothing runs in it. /tmp and HOME stay, and the next use starts it again."""
        with suppress(Gone):
            await self._runner.ask("park", start=False)

    async def stop(self) -> None:
        """Kill everything that the job started."""
        await self._runner.stop()

    async def close(self) -> None:
        """Stop for good, and free /tmp and HOME."""
        with suppress(FileNotFoundError):
            self.layout.closed.touch()
        await self.stop()
        for folder in self.layout.disposable:
            if folder.exists():
                await asyncio.to_thread(remove, folder)

    def _plan(self) -> Plan:
        home = self._home.resolve()
        toolchain = Toolchain(self.path, self._seen_at, home, mounts.SYSTEM)
        return Plan(
            root=str(self.root),
            seen_at=str(self._seen_at),
            folder=str(self.folder),
            outer=mounts.outer(self._bwrap) if self._bwrap else [],
            system=mounts.system(self._bwrap) if self._bwrap else [],
            programs=mounts.programs(toolchain, [self.folder, home]),
            env=mounts.environment(self.layout, self.path, toolchain),
            proxied=self._network and self._bwrap is not None,
            private_hosts=list(self.private_hosts),
        )
