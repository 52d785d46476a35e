"""A process's connections. An agent's jobs share one to each server, and two agents never do."""

import asyncio
import time
from collections.abc import Callable, Collection, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from perdure.errors import ToolError
from perdure.journal.momentum import fingerprint
from perdure.schema.mcp import REFERENCE, WORKSPACE, McpServer
from perdure.text import clean, head_and_tail

if TYPE_CHECKING:
    from perdure.mcp.connection import Connection

FORGET_SECONDS = 600


class Pool:
    def __init__(self, home: Path) -> None:
        self._folder = home / "mcp"
        self._connect: Callable[[str, McpServer, Path], Connection] | None = None
        self._by_agent: dict[str, dict[str, Connection]] = {}
        self._living: set[Connection] = set()

    async def connection(self, agent: str, job: str, name: str, server: McpServer, rest: float = 0) -> "Connection":
        """It may still be starting. One that has failed is replaced only after `rest` seconds."""
        if self._connect is None:
            self._connect = (await asyncio.to_thread(import_module, "perdure.mcp.connection")).Connection
        now, key = time.monotonic(), fingerprint(name, server.model_dump(exclude={"tools", "timeout", "trust_hints"}))
        found = self._by_agent.get(agent, {}).get(key)
        if found is None or not (found.open or (found.trouble and now - found.used < rest)):
            self._forget(now)
            found = self._by_agent.setdefault(agent, {})[key] = self._connect(name, server, self._folder / agent / name)
            self._living.add(found)
        if found.open:
            found.used = now
            found.jobs.add(job)
        return found

    def release(self, agent: str, job: str, keep: Collection["Connection"] = ()) -> None:
        """A server stops soon after its last job lets go."""
        for connection in self._by_agent.get(agent, {}).values():
            if connection not in keep:
                connection.jobs.discard(job)

    async def aclose(self) -> None:
        for connection in self._living:
            connection.close()
        await asyncio.gather(*(connection.life for connection in self._living))

    def _forget(self, now: float) -> None:
        self._living = {each for each in self._living if not each.life.done()}
        for connections in self._by_agent.values():
            for key, each in list(connections.items()):
                if not each.open and now - each.used > FORGET_SECONDS:
                    del connections[key]


def resolved(server: McpServer, secrets: Mapping[str, str], workspace: Path) -> McpServer:
    """With the values in place of their names. It must never be stored or logged."""
    values = {**secrets, WORKSPACE: str(workspace)}
    if missing := next((name for name in server.references() if name not in values), None):
        raise ToolError(f"It needs the secret {missing}, which is not stored.")
    return server.rewritten(lambda _field, _key, text: REFERENCE.sub(lambda found: values[found[1]], text))


def shown(trouble: object, mask: Callable[[str], str]) -> str:
    return head_and_tail(mask(clean(str(trouble))), 1200)
