"""What a worker's jobs share, and the way to take one up from its journal."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

from perdure.journal.chain import first_break
from perdure.journal.entries import ENTRY, Fork, Start
from perdure.journal.fold import apply, fold
from perdure.journal.messages import Cancel, Message
from perdure.journal.projection import keeps_slot
from perdure.journal.state import State, opening
from perdure.mcp.pool import Pool
from perdure.memory.index import Index
from perdure.models.registry import Models
from perdure.narration import Narrator
from perdure.prompts import prompt
from perdure.run import Run
from perdure.schema.jobs import ENDED, JobSpec
from perdure.schema.proposals import Proposal
from perdure.secrets import Vault
from perdure.settings import Settings
from perdure.store import Database
from perdure.store.journal import Lease
from perdure.store.queue import Listing
from perdure.store.records import Records, StoredRecords
from perdure.surroundings import Surroundings
from perdure.workspace import Workspace

CACHED_JOBS = 2000
CACHED_CHARS = 100_000_000


class _Fold(NamedTuple):
    state: State
    head: int
    hash: bytes


class Intake(Protocol):
    """The way for a job to bring others into being, and to reach them."""

    vault: Vault

    async def accept(self, proposal: Proposal, by: str | None) -> Proposal: ...
    async def beget(
        self, parent: Lease, read_mail: int, task: str, spec: JobSpec, mail: Sequence[Message], most: int
    ) -> Listing: ...
    async def stop(self, job: str, cancel: Cancel) -> None: ...
    async def wake(self, jobs: Sequence[str]) -> None: ...


class Runtime:
    has_disk = True

    def __init__(
        self, settings: Settings, database: Database, intake: Intake, bwrap: Path | None, sandbox_fault: str | None
    ) -> None:
        self.settings = settings
        self.database = database
        self.bwrap = bwrap
        self.sandbox_fault = sandbox_fault
        """Why commands cannot be confined, although the operator has not waived it."""
        self.models = Models(settings)
        self.intake = intake
        self.vault = intake.vault
        self.servers = Pool(settings.home)
        self.memory = Index(settings, database)
        self.narrator = Narrator(database, self.vault)
        self.records: Records = StoredRecords(database)
        self.draining = asyncio.Event()
        self._folds: OrderedDict[str, _Fold] = OrderedDict()
        self._cached_chars = 0

    def workspace(self, lease: Lease, job: JobSpec) -> Workspace:
        return Workspace(
            lease.workspace,
            lease.folder,
            bwrap=self.bwrap,
            home=self.settings.home,
            network=job.network,
            private_hosts=self.settings.private_hosts,
            path=job.path,
            seen_at=lease.seen_at,
        )

    def surroundings(self, run: Run) -> Surroundings | None:
        if run.facts.job.world is None:
            return None
        from perdure.lab.facts import FactWorld

        return FactWorld(run, run.facts.job.world)

    @asynccontextmanager
    async def take_up(self, job: str, attempt: int) -> AsyncIterator[Run]:
        """Fence earlier attempts, and fold the journal. A run that fails leaves nothing in the cache."""
        lease = await Lease.acquire(self.database, job, attempt)
        await self.vault.refresh(self.database, lease.secrets_version)
        if lease.head:
            run = Run(self, lease, await self._state(lease))
            if lease.forked_from and lease.head == lease.base:
                spec, agent = await lease.specs()
                run.add(Fork(source=lease.forked_from, job=spec, agent=agent, notes=[prompt("forked")]))
        else:
            spec, agent = await lease.specs()
            run = Run(self, lease, opening(spec, agent))
            start = run.stage(Start(job=spec, agent=agent))
            run.state = fold([start])
        yield run
        if run.facts.standing.status in ENDED:
            self.servers.release(lease.agent, job)
        if not run.staged and keeps_slot(run.facts.standing):
            self._remember(job, _Fold(run.state, lease.head, lease.hash))

    async def _state(self, lease: Lease) -> State:
        cached = self._forget(lease.job)
        if cached and cached.hash == lease.hash:
            return cached.state
        if cached and lease.epoch <= cached.head < lease.head:
            tail = await lease.read(cached.head)
            if first_break(tail, cached.hash) is None:
                for link in tail:
                    apply(cached.state, ENTRY.validate_json(link.body))
                return cached.state
        links = await lease.read(lease.epoch - 1)
        return await asyncio.to_thread(fold, (ENTRY.validate_json(link.body) for link in links))

    def _remember(self, job: str, latest: _Fold) -> None:
        self._forget(job)
        self._folds[job] = latest
        self._cached_chars += latest.state.transcript.chars
        while len(self._folds) > CACHED_JOBS or self._cached_chars > CACHED_CHARS:
            self._forget(next(iter(self._folds)))

    def _forget(self, job: str) -> _Fold | None:
        cached = self._folds.pop(job, None)
        self._cached_chars -= cached.state.transcript.chars if cached else 0
        return cached
