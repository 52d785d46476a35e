"""The two ways to a server: a tethered child process, and Streamable HTTP."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from perdure.schema.mcp import McpServer
from perdure.workspace.runner_client import python_for

LARGEST_EVENT = 32 << 20


@asynccontextmanager
async def child(server: McpServer, folder: Path, complain: Callable[[bytes], None]) -> AsyncIterator[Any]:
    """`complain` gets its standard error, which may hold secrets and so goes to no log; and no bytes at its end."""
    if not server.cwd:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    python, *tether = python_for("tether", "main(int(sys.argv[2]), sys.argv[3:])")
    parameters = StdioServerParameters(
        command=python,
        args=[*tether, str(os.getpid()), server.command or "", *server.args],
        env={"LANG": "C.UTF-8"} | server.env,  # To these the SDK adds HOME, LOGNAME, PATH, SHELL, TERM and USER.
        cwd=server.cwd or folder,
    )
    loop, (errors, sink) = asyncio.get_running_loop(), os.pipe()

    def read() -> None:
        if not (chunk := os.read(errors, 1 << 16)):
            loop.remove_reader(errors)
        complain(chunk)

    loop.add_reader(errors, read)
    try:
        with os.fdopen(sink, "w") as errlog:
            async with stdio_client(parameters, errlog) as streams:
                errlog.close()
                yield streams
    finally:
        loop.remove_reader(errors)
        os.close(errors)


@asynccontextmanager
async def remote(server: McpServer, refused: Callable[[int], None]) -> AsyncIterator[Any]:
    """`refused` gets the status of a POST that failed, which the SDK's errors leave out."""

    async def note(response: httpx2.Response) -> None:
        if response.request.method == "POST" and response.is_error:
            refused(response.status_code)

    url = httpx2.URL(server.url or "")
    http = await asyncio.to_thread(  # It loads the certificates.
        httpx2.AsyncClient,
        headers={name: value.strip() for name, value in server.headers.items()},
        timeout=httpx2.Timeout(None, connect=10),
        trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),
        event_hooks={"response": [note]},
    )
    async with http, streamable_http_client(str(url), http_client=http, max_sse_event_size=LARGEST_EVENT) as streams:
        yield streams
