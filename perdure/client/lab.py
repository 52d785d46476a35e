"""The client's part for the lab: visits, the convoy, critics, records and evolutions."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from perdure.client.connection import Connection, route
from perdure.schema.agents import Agent
from perdure.schema.base import Page
from perdure.schema.convoy import Replay
from perdure.schema.critic import Flag, FlagRuling, Silence, Voice
from perdure.schema.evolution import Evolution, EvolutionSpec
from perdure.schema.visits import VisitReport
from perdure.schema.worlds import TrackRecord


@dataclass(frozen=True)
class Lab:
    _connection: Connection

    async def visit(self, job: str) -> VisitReport:
        return await self._connection.call(VisitReport, "GET", route("jobs", job, "visit"))

    async def screenshot(self, job: str, sha256: str) -> bytes:
        """A JPEG that a visit's report names."""
        return (await self._connection.send("GET", route("jobs", job, "blobs", sha256))).content

    async def convoy(self, arm: str, seed: int) -> Replay:
        return await self._connection.call(Replay, "GET", route("lab", "convoy", arm, str(seed)))

    def flags(self, *, agent: str | None = None, job: str | None = None) -> AsyncIterator[Flag]:
        return self._connection.pages(Page[Flag], route("flags"), agent=agent, job=job)

    async def rule(self, flag: int, *, upheld: bool) -> Flag:
        return await self._connection.call(Flag, "POST", route("flags", str(flag)), FlagRuling(upheld=upheld))

    async def voice(self, agent: str) -> Voice:
        return await self._connection.call(Voice, "GET", route("agents", agent, "critic"))

    async def silence(self, agent: str, silenced: bool = True) -> Voice:
        return await self._connection.call(Voice, "PUT", route("agents", agent, "critic"), Silence(silenced=silenced))

    async def record(self, agent: str) -> TrackRecord:
        return await self._connection.call(TrackRecord, "GET", route("agents", agent, "record"))

    async def put_record(self, agent: str, record: TrackRecord) -> TrackRecord:
        return await self._connection.call(TrackRecord, "PUT", route("agents", agent, "record"), record)

    async def evolve(self, spec: EvolutionSpec) -> Evolution:
        return await self._connection.call(Evolution, "POST", route("evolutions"), spec)

    def evolutions(self) -> AsyncIterator[Evolution]:
        return self._connection.pages(Page[Evolution], route("evolutions"))

    async def evolution(self, evolution: str) -> Evolution:
        return await self._connection.call(Evolution, "GET", route("evolutions", evolution))

    async def stop(self, evolution: str) -> Evolution:
        return await self._connection.call(Evolution, "POST", route("evolutions", evolution, "stop"))

    async def apply(self, evolution: str) -> Agent:
        return await self._connection.call(Agent, "POST", route("evolutions", evolution, "apply"))
