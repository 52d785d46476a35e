"""The way from the lab to a service, where a run is a durable job."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from perdure.client import Client
from perdure.errors import Conflict
from perdure.journal.entries import Entry
from perdure.journal.momentum import fingerprint
from perdure.schema.agents import AgentSpec
from perdure.schema.jobs import JobSpec


class Desk(Protocol):
    async def run(self, job: JobSpec, agent: AgentSpec) -> tuple[str, list[Entry]]:
        """The job's id, and its journal up to where it ends or needs a person. It is not left waiting."""


async def as_lab_job(desk: Desk, job: JobSpec, agent: AgentSpec) -> tuple[str, list[Entry]]:
    """Under an agent of the lab's own, so that no real one remembers a simulation."""
    return await desk.run(job.model_copy(update={"agent": f"lab-{fingerprint(agent)}"}), agent)


@dataclass(frozen=True)
class ClientDesk:
    client: Client

    async def run(self, job: JobSpec, agent: AgentSpec) -> tuple[str, list[Entry]]:
        await self.client.agents.put(job.agent, **agent.model_dump(exclude_defaults=True))
        name = (await self.client.submit(job)).id
        try:
            await self.client.wait(name)
            return name, [entry async for entry in self.client.journal(name)]
        finally:
            with suppress(Conflict):
                await self.client.cancel(name)
