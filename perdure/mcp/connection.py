"""One life of one connection to a server.

The SDK's cancel scopes and Temporal's cancellation must never meet. So the connection lives in a task of its own, each
request runs in another, and an activity only ever waits for those.
"""

import asyncio
import contextvars
import logging
import math
import time
from collections.abc import Coroutine
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import anyio
import mcp_types as types
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from perdure.errors import ToolError
from perdure.journal.catalog import Listing
from perdure.journal.momentum import fingerprint
from perdure.mcp import transports
from perdure.mcp.listing import MOST_TOOLS, Lost, listed
from perdure.schema.mcp import McpServer

T = TypeVar("T")

IDLE_SECONDS = 600
LINGER_SECONDS = 2
"""After its last job has ended, in case another follows."""
ANSWER_SECONDS = 10
"""For a ping, or a new list of tools."""
COMPLAINT_BYTES = 100_000

_IDENTITY = types.Implementation(name="perdure", version=version("perdure"))
_NEVER_RAN = (types.METHOD_NOT_FOUND, types.INVALID_PARAMS)

for _name in ("mcp.client", "mcp.shared.jsonrpc_dispatcher", "client"):  # They quote what servers send.
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Connection:
    def __init__(self, name: str, server: McpServer, folder: Path) -> None:
        self.name, self._server, self._folder = name, server, folder
        self.tools: list[Listing] = []
        self.skipped: list[str] = []
        self.basis = ""
        """A fingerprint of `tools`; empty until they are known."""
        self.trouble: str | None = None
        self.settled = asyncio.Event()
        """It has either started or failed."""
        self.open = True
        self.jobs: set[str] = set()
        self.born = self.used = time.monotonic()
        self._client: Client | None = None
        self._requests = 0
        self._remarks = b""
        """The end of its standard error, or the HTTP status of its last refusal."""
        self._changed = asyncio.Event()
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + server.start_timeout)
        self.life = _apart(self._live())

    def close(self) -> None:
        self.open = False
        self._scope.cancel()

    async def answers(self) -> bool:
        """Found out before a call, a death costs a reconnection. Found out by the call, it would cost `unknown`."""
        if not self._requests:
            try:
                await self._request(self._ping(), ANSWER_SECONDS)
            except (Lost, ToolError):
                self.open = False
        return self.open

    async def call(self, tool: str, arguments: dict[str, Any], key: str, seconds: float) -> types.CallToolResult:
        """Raises `ToolError` if the tool did not run, and `Lost` if it may have."""
        if not (self.open and self._client):
            raise ToolError(f"The connection to {self.name} closed, so the call was not made.")
        meta: Any = {"perdure/call-id": key}
        return await self._request(self._client.call_tool(tool, arguments, meta=meta), seconds)

    async def relist(self) -> None:
        if self.open and self.basis and not self._requests:
            with suppress(Lost, ToolError):
                await self._request(self._list(), ANSWER_SECONDS)

    async def _request(self, work: Coroutine[Any, Any, T], seconds: float) -> T:
        task = _apart(work)
        self._requests += 1
        try:
            await asyncio.wait((task, self.life), timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._requests -= 1
            self.used = time.monotonic()
            unanswered = task.cancel() or task.cancelled()
        if unanswered:
            self.open = False  # Other jobs' calls may finish, and then the server is replaced.
            cause = "The connection closed." if self.life.done() else f"It did not answer within {seconds:g} s."
            raise Lost(self.trouble or cause)
        error = task.exception()
        if isinstance(error, ConnectionClosedError | SessionNotFoundError):
            self.open = False
        if isinstance(error, SessionNotFoundError) or (isinstance(error, MCPError) and error.code in _NEVER_RAN):
            raise ToolError(f"{self.name} refused the call: {error}")
        if error:
            raise Lost(self._explained(error))
        return task.result()

    async def _live(self) -> None:
        server = self._server
        try:
            with self._scope:
                async with anyio.create_task_group() as group:
                    group.start_soon(self._close_when_unused)
                    transport = (
                        transports.remote(server, self._refused)
                        if server.url
                        else transports.child(server, self._folder, self._remark)
                    )
                    client = Client(
                        transport, client_info=_IDENTITY, message_handler=self._hear, cache=None,
                        validate_tool_results=False,
                    )  # fmt: skip
                    async with client as self._client:
                        await self._list()
                        self._scope.deadline = math.inf
                        self.settled.set()
                        await self._follow_changes(client)
            if self.open:
                self.trouble = self._explained(f"It did not start within {server.start_timeout:g} s.")
        except Exception as error:
            self.trouble = self._explained(error)
        finally:
            self.open, self.used = False, time.monotonic()
            self.settled.set()

    async def _close_when_unused(self) -> None:
        while True:
            await anyio.sleep(0.5)
            idle = time.monotonic() - self.used
            if not self._requests and (not self.open or idle > (IDLE_SECONDS if self.jobs else LINGER_SECONDS)):
                self.close()

    async def _follow_changes(self, client: Client) -> None:
        async def listen() -> None:
            with suppress(Exception):  # Without it, changes are still seen at the next search.
                async with client.listen(tools_list_changed=True) as changes:
                    async for _ in changes:
                        self._changed.set()

        async with anyio.create_task_group() as group:
            offer = client.server_capabilities.tools
            if client.protocol_version in MODERN_PROTOCOL_VERSIONS and offer and offer.list_changed:
                group.start_soon(listen)
            while True:
                await self._changed.wait()
                self._changed.clear()
                with suppress(MCPError, ValueError), anyio.move_on_after(ANSWER_SECONDS):
                    await self._list()
                await anyio.sleep(0.25)

    async def _hear(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._changed.set()

    async def _list(self) -> None:
        assert self._client is not None
        found: list[types.Tool] = []
        cursors: list[str | None] = [None]
        while len(found) <= MOST_TOOLS and len(cursors) <= MOST_TOOLS:
            page = await self._client.list_tools(cursor=cursors[-1])
            found += page.tools
            if not page.next_cursor or page.next_cursor in cursors:
                break
            cursors.append(page.next_cursor)
        self.tools, self.skipped = listed(self.name, found)
        self.basis = fingerprint(self.tools)

    async def _ping(self) -> None:
        assert self._client is not None
        session, revision = self._client.session, self._client.protocol_version
        try:
            await (session.send_discover(revision) if revision in MODERN_PROTOCOL_VERSIONS else session.send_ping())
        except MCPError as error:
            if type(error) is not MCPError or error.code != types.METHOD_NOT_FOUND:
                raise

    def _refused(self, status: int) -> None:
        self._remarks = b"HTTP status %d" % status

    def _remark(self, chunk: bytes) -> None:
        self._remarks = (self._remarks + chunk)[-COMPLAINT_BYTES:]
        if not (chunk or self._scope.cancel_called):
            self.open, self.trouble = False, self._explained("Its process has ended.")

    def _explained(self, cause: BaseException | str) -> str:
        """Neither masked nor cut, since a cut could split a secret."""
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        text = cause if isinstance(cause, str) else f"{type(cause).__name__}: {cause}"
        return f"{text}\n{self._remarks.decode(errors='replace')}".strip()


def _apart(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """In a task that knows nothing of the activity that asked."""
    task = asyncio.create_task(work, context=contextvars.Context())
    task.add_done_callback(lambda done: done.cancelled() or done.exception())  # Or asyncio would log it, unmasked.
    return task
