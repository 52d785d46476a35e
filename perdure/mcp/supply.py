"""A job's shelf for each of its agent's servers, and calling a tool from one."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from perdure.errors import ToolError
from perdure.journal.catalog import Listing, Shelf
from perdure.mcp.listing import Lost, declared, repeat_of
from perdure.mcp.pool import resolved, shown
from perdure.mcp.postconditions import filled
from perdure.mcp.results import result_of
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.mcp import McpServer, prefix_of
from perdure.tools.base import AsGiven, Context, Result, Tool, fields_of
from perdure.tools.shelves import shelve

if TYPE_CHECKING:
    from perdure.mcp.connection import Connection

SHELF = "mcp:"
PATIENCE = 8
"""Seconds that a job waits for a server that it has not asked for. The tools of a slower one arrive later."""
REST_SECONDS = 60
"""Between tries at a server that has failed, unless the model asks for it."""


async def restock(run: Run, wanted: str | None) -> None:
    servers, shelves = run.facts.agent.mcp_servers, run.facts.shelves
    gone = [label for label in shelves if label.startswith(SHELF) and label.removeprefix(SHELF) not in servers]
    for label in gone:
        shelve(run, label, drop=shelves[label].tools)
    if wanted:
        servers = {name: server for name, server in servers.items() if wanted.startswith(prefix_of(name))}
    if not (servers or gone):
        return
    found = await asyncio.gather(*(_look(run, name, server, wanted) for name, server in servers.items()))
    for name, each in zip(servers, found, strict=True):
        _shelve(run, SHELF + name, each)
    if not wanted:
        run.runtime.servers.release(
            run.lease.agent, run.lease.job, [each for each in found if not isinstance(each, str)]
        )


async def _look(run: Run, name: str, server: McpServer, wanted: str | None) -> "Connection | str":
    """The connection, or why there can be none."""
    routine = wanted is None and SHELF + name in run.facts.shelves
    try:
        connection = await _connection(run, name, server, REST_SECONDS if routine else 0)
    except ToolError as error:
        return str(error)
    if wanted is not None and connection.settled.is_set():
        await connection.relist()
    elif not (routine or connection.settled.is_set()):
        patience = None if wanted else max(connection.born + PATIENCE - time.monotonic(), 0)
        with suppress(TimeoutError):
            await asyncio.wait_for(connection.settled.wait(), patience)
    return connection


def _shelve(run: Run, label: str, found: "Connection | str") -> None:
    """A server that is down keeps its tools on the shelf, since a call tries it again."""
    shelf = run.facts.shelves.get(label, Shelf())
    if isinstance(found, str) or not found.basis:
        trouble = found if isinstance(found, str) else found.trouble
        if not shelf.basis or (trouble and not shelf.trouble):
            shelve(
                run, label, basis=shelf.basis or "unknown", trouble=trouble and shown(trouble, run.runtime.vault.mask)
            )
    elif found.basis != shelf.basis or shelf.trouble:
        offered = {listing.spec.name for listing in found.tools}
        shelve(run, label, found.tools, [name for name in shelf.tools if name not in offered], basis=found.basis)


async def _connection(run: Run, name: str, server: McpServer, rest: float = 0) -> "Connection":
    runtime, lease = run.runtime, run.lease
    server = resolved(server, runtime.vault.values, lease.workspace)
    return await runtime.servers.connection(lease.agent, lease.job, name, server, rest)


def tool(run: Run, shelf: str, listing: Listing) -> Tool | None:
    name = shelf.removeprefix(SHELF)
    if (server := run.facts.agent.mcp_servers.get(name)) is None:
        return None
    known, repeat, mask = declared(server, listing), repeat_of(server, listing), run.runtime.vault.mask
    connection: Connection

    async def prepare() -> None:
        nonlocal connection
        connection = await _connection(run, name, server)
        if connection.settled.is_set() and not await connection.answers():
            connection = await _connection(run, name, server)
        await connection.settled.wait()
        if not connection.open:
            raise ToolError(
                prompt("mcp_unreachable", server=name, trouble=shown(connection.trouble or "It was closed.", mask))
            )

    async def call(context: Context, /, **arguments: Any) -> Result:
        try:
            answer = await connection.call(listing.ref, arguments, context.key, known.timeout or server.timeout)
        except Lost as loss:
            text = prompt("mcp_lost", server=name, trouble=shown(loss, mask))
            return Result(text, ok=False, unknown=repeat == "unsafe")
        return await asyncio.to_thread(result_of, answer)

    template = known.postcondition
    promise = (lambda arguments: filled(template, fields_of(arguments))) if template else None
    return Tool(listing.spec, repeat, AsGiven, call, promise, prepare=prepare)
