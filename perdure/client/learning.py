"""The client's part for what one agent has learned, and for carrying it elsewhere."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from perdure.client.connection import Connection, route
from perdure.schema.agents import Agent
from perdure.schema.base import Page, validated
from perdure.schema.learning import Bundle, Cloning, Heuristic, Skill


@dataclass(frozen=True)
class Learning:
    _connection: Connection
    _agent: str

    def _route(self, *parts: object) -> str:
        return route("agents", self._agent, *map(str, parts))

    def skills(self) -> AsyncIterator[Skill]:
        return self._connection.pages(Page[Skill], self._route("skills"))

    async def allow(self, skill: int) -> Skill:
        return await self._connection.call(Skill, "POST", self._route("skills", skill, "allow"))

    async def disable(self, skill: int) -> Skill:
        return await self._connection.call(Skill, "POST", self._route("skills", skill, "disable"))

    async def delete(self, skill: int) -> None:
        await self._connection.send("DELETE", self._route("skills", skill))

    def heuristics(self) -> AsyncIterator[Heuristic]:
        return self._connection.pages(Page[Heuristic], self._route("heuristics"))

    async def dismiss(self, heuristic: int) -> Heuristic:
        return await self._connection.call(Heuristic, "POST", self._route("heuristics", heuristic, "dismiss"))

    async def export(self) -> Bundle:
        return await self._connection.call(Bundle, "GET", self._route("bundle"))

    async def take_in(self, bundle: Bundle) -> Agent:
        """Make this agent from a bundle, whatever name it was exported under."""
        named = validated(Bundle, dict(bundle) | {"name": self._agent})
        return await self._connection.call(Agent, "POST", route("agents"), named)

    async def clone(self, name: str, *, memories: bool = True) -> Agent:
        cloning = validated(Cloning, {"name": name, "memories": memories})
        return await self._connection.call(Agent, "POST", self._route("clone"), cloning)
