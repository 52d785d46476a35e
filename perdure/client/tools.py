"""The client's part for self-written tools and MCP servers."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any

from perdure.client.connection import Connection, route
from perdure.schema.base import Page, validated
from perdure.schema.mcp import ServerReport
from perdure.schema.tools import OwnTool, ToolDraft, ToolHistory, ToolVersion


@dataclass(frozen=True)
class Tools:
    _connection: Connection

    def list(self, agent: str | None = None) -> AsyncIterator[OwnTool]:
        return self._connection.pages(Page[OwnTool], route("tools"), agent=agent)

    async def get(self, agent: str, name: str) -> ToolHistory:
        return await self._connection.call(ToolHistory, "GET", route("agents", agent, "tools", name))

    async def add(self, agent: str, name: str, /, **draft: Any) -> ToolVersion:
        """`draft` has the fields of `ToolDraft`. The answer is `promoted` or `rejected`."""
        path = route("agents", agent, "tools", name)
        return await self._connection.call(ToolVersion, "PUT", path, validated(ToolDraft, draft))

    async def test(self, agent: str, name: str, version: int | None = None) -> ToolVersion:
        path = route("agents", agent, "tools", name, "test")
        return await self._connection.call(ToolVersion, "POST", path, {"version": version})

    async def disable(self, agent: str, name: str) -> OwnTool:
        return await self._change(agent, name, "disable")

    async def enable(self, agent: str, name: str) -> OwnTool:
        return await self._change(agent, name, "enable")

    async def roll_back(self, agent: str, name: str, version: int | None = None) -> OwnTool:
        return await self._change(agent, name, "rollback", version=version)

    async def share(self, agent: str, name: str, version: int | None = None) -> OwnTool:
        return await self._change(agent, name, "share", version=version)

    async def unshare(self, agent: str, name: str) -> OwnTool:
        return await self._change(agent, name, "unshare")

    async def _change(self, agent: str, name: str, verb: str, **body: Any) -> OwnTool:
        return await self._connection.call(OwnTool, "POST", route("agents", agent, "tools", name, verb), body)

    async def servers(self, agent: str) -> Sequence[ServerReport]:
        """Reach each of the agent's MCP servers, and list its tools."""
        path = route("agents", agent, "servers", "survey")
        return (await self._connection.call(Page[ServerReport], "POST", path)).items
