"""Running the production cycle in this process, a turn at a time, on a clock that only the rig moves.

    rig = Rig()
    player = rig.enter(JobSpec(goal="…", world="service-repair"), seat=Planner())
    await player.finish()

For a world of your own making, such as one that several agents share, give `enter` their `surroundings`, and
give each player a `turn` between ticks.
"""

import asyncio
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from typing import cast

from perdure.control.regulators.base import Case
from perdure.cycle import loop
from perdure.journal.entries import ENTRY, Entry, Start
from perdure.journal.fold import fold
from perdure.journal.messages import Message
from perdure.journal.state import Facts, opening
from perdure.lab.stand_ins import NOWHERE, GivenSecrets, MemoryLease, NoFolder, NoRows
from perdure.models.base import Model
from perdure.run import CLOCK, Run
from perdure.runtime import Intake, Runtime
from perdure.schema.agents import AgentSpec
from perdure.schema.jobs import SETTLED, JobSpec
from perdure.settings import Settings
from perdure.store.journal import Lease
from perdure.surroundings import Surroundings
from perdure.workspace import Workspace

DAWN = datetime(2000, 1, 1, tzinfo=UTC)
RETRIES = 5
_SETTINGS = Settings.model_construct(home=NOWHERE, model="planner", embeddings="none")


class MemoryRecords:
    """Agents' records, in memory."""

    def __init__(self) -> None:
        self.cases: dict[tuple[str, str], dict[str, Case]] = {}

    async def load(self, agent: str, regulator: str) -> list[Case]:
        return list(self.cases.get((agent, regulator), {}).values())

    async def save(self, agent: str, regulator: str, job: str, case: Case) -> None:
        self.cases.setdefault((agent, regulator), {})[job] = case


class Rig(Runtime):
    """A runtime with no Postgres, sandbox or snapshots. What it runs depends on nothing but what it is given."""

    has_disk = False

    def __init__(self, settings: Settings = _SETTINGS, secrets: Mapping[str, str] = {}) -> None:
        super().__init__(settings, NoRows(), cast(Intake, SimpleNamespace(vault=GivenSecrets(secrets))), None, None)
        self.records: MemoryRecords = MemoryRecords()
        self.time = DAWN
        self._surroundings: dict[str, Surroundings | None] = {}

    def tick(self, seconds: float = 1) -> None:
        self.time += timedelta(seconds=seconds)

    def enter(
        self,
        job: JobSpec,
        agent: AgentSpec | None = None,
        *,
        seat: Model | None = None,
        surroundings: Surroundings | None = None,
    ) -> "Player":
        """Without a `seat`, the job's model is found by its name, as on a worker."""
        if not (job.world or job.visit or surroundings):
            raise ValueError("a job on a rig needs a world, or surroundings")
        name = f"{job.agent}-{len(self._surroundings) + 1}"
        self._surroundings[name] = surroundings
        if seat:
            job = job.model_copy(update={"model": f"seat:{name}"})
            self.models.put(f"seat:{name}", seat)
        return Player(self, MemoryLease(name, job.agent), job, agent or AgentSpec())

    def workspace(self, lease: Lease, job: JobSpec) -> Workspace:
        return NoFolder()

    def surroundings(self, run: Run) -> Surroundings | None:
        return self._surroundings[run.lease.job] or super().surroundings(run)


class Player:
    """One job on a rig."""

    def __init__(self, rig: Rig, lease: MemoryLease, job: JobSpec, agent: AgentSpec) -> None:
        self.lease, self._rig, self._clock = lease, rig, lambda: rig.time
        self.run = Run(rig, lease, opening(job, agent))
        token = CLOCK.set(self._clock)
        self.run.state = fold([self.run.stage(Start(job=job, agent=agent))])
        CLOCK.reset(token)

    @property
    def facts(self) -> Facts:
        return self.run.facts

    @property
    def settled(self) -> bool:
        """It has ended, or needs a person."""
        return self.facts.standing.status in SETTLED and not self.run.has_mail

    async def turn(self) -> bool:
        """One cycle, as a worker would run it. Says whether the job can go on."""
        await self._attempt()
        while (standing := self.facts.standing).status == "waiting" and standing.reason == "provider":
            if len(self.facts.troubles) > RETRIES:
                return False
            await asyncio.sleep(pause := max(((standing.until or DAWN) - self._rig.time).total_seconds(), 0))
            self._rig.tick(pause)
            await self._attempt()
        return not self.settled

    async def _attempt(self) -> None:
        token = CLOCK.set(self._clock)
        try:
            await loop.advance(self.run, 0)
            if self.run.state.phase == "claimed":
                await loop.verify(self.run)
        finally:
            CLOCK.reset(token)

    async def finish(self) -> None:
        while await self.turn():
            self._rig.tick()

    def send(self, message: Message) -> None:
        """Mail, such as a teammate's `Tidings` or a person's `Resume`. It is read on the next turn."""
        self.lease.send(message)

    def journal(self) -> list[Entry]:
        return [ENTRY.validate_json(link.body) for link in self.lease.links]
