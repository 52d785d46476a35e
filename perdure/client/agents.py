"""The client's part for agents."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from perdure.client.connection import Connection, route
from perdure.schema.agents import Agent, AgentChange
from perdure.schema.base import Page, validated


@dataclass(frozen=True)
class Agents:
    _connection: Connection

    async def put(self, name: str, /, **fields: Any) -> Agent:
        """Make an agent, or change the given fields of `AgentSpec`. A `reason` is recorded."""
        change = validated(AgentChange, fields).model_dump(mode="json", exclude_unset=True)
        return await self._connection.call(Agent, "PUT", route("agents", name), change)

    async def get(self, name: str) -> Agent:
        return await self._connection.call(Agent, "GET", route("agents", name))

    def list(self) -> AsyncIterator[Agent]:
        return self._connection.pages(Page[Agent], route("agents"))

    async def pause(self, name: str) -> Agent:
        return await self._connection.call(Agent, "POST", route("agents", name, "pause"))

    async def resume(self, name: str) -> Agent:
        return await self._connection.call(Agent, "POST", route("agents", name, "resume"))
