"""Taking an evolution one step on. What it finds goes to Postgres."""

import asyncio
from dataclasses import dataclass
from importlib import import_module
from itertools import takewhile

from temporalio import activity

from activities.heartbeat import heartbeating
from activities.intake import Intake
from activities.jobs import ATTEMPTS_BEFORE_GIVING_UP
from perdure.errors import Conflict, PerdureError, Unavailable
from perdure.journal.entries import ENTRY, Entry, Input
from perdure.journal.messages import Cancel
from perdure.journal.momentum import fingerprint
from perdure.schema.agents import AgentSpec
from perdure.schema.evolution import Ending, Generation
from perdure.schema.jobs import JobSpec
from perdure.store import agents, evolutions, jobs, journal

LOOK_SECONDS = 0.5


class EvolutionActivities:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake

    @activity.defn
    async def evolve(self, evolution: str) -> bool:
        """Returns whether there is more to do."""
        database = self._intake.database
        with heartbeating():
            await asyncio.to_thread(import_module, "perdure.lab.evolution.selection")
            from perdure.lab.evolution.selection import Selection

            try:
                found, origin = await evolutions.get(database, evolution)
                if found.ended_at:
                    return False
                step = await Selection(found.spec, origin, found.generations, _Desk(self._intake, evolution)).step()
            except Unavailable:
                raise
            except Exception as error:
                if not isinstance(error, PerdureError) and activity.info().attempt < ATTEMPTS_BEFORE_GIVING_UP:
                    raise
                await evolutions.end(database, evolution, Ending(trouble=str(error) or type(error).__name__))
                return False
            if isinstance(step, Generation):
                await evolutions.add(database, evolution, step)
                return True
            await evolutions.end(database, evolution, Ending(exam=step))
            return False


@dataclass(frozen=True)
class _Desk:
    """Each trial has a key, so one that was paid for before a crash is read and not run again."""

    intake: Intake
    evolution: str

    async def run(self, job: JobSpec, agent: AgentSpec) -> tuple[str, list[Entry]]:
        database, by = self.intake.database, f"evolution {self.evolution}"
        if not await evolutions.is_going(database, self.evolution):
            raise Conflict("it was stopped")
        await agents.put(database, job.agent, agent)
        name = await self.intake.submit(job, by, f"{by} {fingerprint(job)}")
        while not (found := await jobs.get(database, name)).settled:
            await asyncio.sleep(LOOK_SECONDS)
        links = await journal.read(database, name, 0, found.entries)
        await self.intake.stop(name, Cancel(by=by))
        entries = (ENTRY.validate_json(link.body) for link in links)
        # An earlier attempt may have cancelled it already.
        return name, list(takewhile(lambda entry: not (isinstance(entry, Input) and entry.message.by == by), entries))
