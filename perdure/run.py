"""One attempt at a job: its state, the entries not yet committed, and the gate before each step."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from perdure.checks import Scene
from perdure.errors import Unavailable
from perdure.journal import projection
from perdure.journal.chain import Link, digest
from perdure.journal.entries import Decide, Entry, Fork, Input, Rewind, Snapshot, Standing, Start
from perdure.journal.fold import apply
from perdure.journal.messages import End, Interrupt
from perdure.journal.state import Facts, State
from perdure.models.conversation import Thinking
from perdure.schema.jobs import ENDED
from perdure.store.journal import Lease, Projection
from perdure.store.queue import Listing
from perdure.surroundings import Surroundings
from perdure.workspace import Workspace
from perdure.workspace.snapshots import Snapshots

if TYPE_CHECKING:
    from perdure.runtime import Runtime

T = TypeVar("T")

LISTEN_SECONDS = 0.2


class Halt(Exception):
    """The job cannot go on for now, or at all. Raised wherever that is found; `Run.halt` records it."""

    def __init__(self, **standing: Any) -> None:
        self.standing = Standing(**standing)


class Drained(Exception):
    """This worker is stopping, and another will go on from the journal."""


class Interrupted(Drained):
    """A person has broken in. The next attempt reads their message, and goes on from the journal."""


CLOCK: ContextVar[Callable[[], datetime]] = ContextVar("clock", default=partial(datetime.now, UTC))  # noqa: B039
"""The lab sets its own, so that a seed replays."""


def now() -> datetime:
    return CLOCK.get()()


class Run:
    def __init__(self, runtime: "Runtime", lease: Lease, state: State) -> None:
        self.runtime = runtime
        self.lease = lease
        self.state = state
        self.doing = "starting"
        """The phase, for whoever watches."""
        self.guarded = False
        self.saving: asyncio.Task[Snapshot] | None = None
        self.born: list[Listing] = []
        """The children whose workflows this job's own is to start."""
        self.staged: list[Link] = []
        self._charged = state.facts.usage

    @property
    def facts(self) -> Facts:
        return self.state.facts

    @property
    def model_name(self) -> str:
        # Once under way, a job does not follow the default of whichever worker has it.
        kept = self.state.epoch.model if self.state.epoch and self.facts.cycles else None
        return self.facts.named_model or kept or self.runtime.settings.model

    @cached_property
    def workspace(self) -> Workspace:
        return self.runtime.workspace(self.lease, self.facts.job)

    @cached_property
    def surroundings(self) -> Surroundings | None:
        """The world that stands in for its workspace, if one does."""
        return self.runtime.surroundings(self)

    @property
    def snapshots(self) -> Snapshots:
        return Snapshots(self.lease.job, self.lease.workspace, Snapshots.place(self.lease.folder, self.lease.shadow))

    @property
    def secrets(self) -> dict[str, str]:
        stored = self.runtime.vault.values
        return {name: stored[name] for name in (*self.facts.agent.secrets, *self.facts.job.secrets) if name in stored}

    def scene(self) -> Scene:
        facts = self.facts
        return Scene(
            workspace=self.workspace,
            checks=list(facts.agenda.operator_checks().values()),
            protect=facts.job.protect,
            editable=facts.job.editable,
            approved=[change for change, ruling in facts.ruled_changes.items() if ruling.status == "approved"],
            result=facts.last_words,
            secrets=self.secrets,
            mask=self.runtime.vault.mask,
            at_first=lambda path: self.snapshots.file(facts.trail.first, path),
            surroundings=self.surroundings,
        )

    def add(self, entry: Entry) -> None:
        """Make an entry storable, and fold it in. It is durable only after `commit`."""
        apply(self.state, self.stage(entry))
        if isinstance(entry, Fork):
            self._charged = self.facts.usage

    def stage(self, entry: Entry) -> Entry:
        seq, parent = (self.staged[-1].seq, self.staged[-1].hash) if self.staged else (self.lease.head, self.lease.hash)
        aside = isinstance(entry, Start | Input | Standing | Snapshot | Fork | Rewind)  # These begin no cycle.
        entry.seq, entry.cycle, entry.at = seq + 1, self.state.stamp if aside else self.state.cycle, now()
        stored, body = self.runtime.vault.mask.scrub(entry)
        if stored is not entry and isinstance(stored, Decide):
            # The provider's signature no longer covers the reply.
            stored.parts = [part for part in stored.parts if not isinstance(part, Thinking)]
            body = stored.model_dump_json()
        self.staged.append(Link(stored.seq, stored.cycle, stored.kind, body, digest(parent, body)))
        return stored

    async def commit(self, *, if_no_mail: bool = False) -> None:
        """Waits out any outage, so that a finished model call or tool is never lost to one."""
        if not self.staged:
            return
        facts, kinds = self.facts, {link.kind for link in self.staged}
        view = Projection(
            status=facts.standing.status,
            reason=facts.standing.reason,
            pulse=projection.pulse(self.state),
            report=self.state.report().model_dump_json() if kinds & projection.REPORTED else None,
            keeps_slot=projection.keeps_slot(facts.standing),
            read_mail=facts.mail,
            usd=facts.usage.usd - self._charged.usd,
            tokens=facts.usage.tokens - self._charged.tokens,
            announce="status" in kinds or "input" in kinds,
        )
        while True:
            try:
                await self.lease.append(self.staged, view, if_no_mail=if_no_mail)
                break
            except Unavailable:
                self.doing = "waiting for Postgres"
                await asyncio.sleep(1)
        self.staged, self._charged = [], facts.usage

    @property
    def has_mail(self) -> bool:
        return self.lease.control.mail > self.facts.mail

    async def read_mail(self) -> None:
        if self.has_mail:
            await self.runtime.vault.refresh(self.lease.database)
            for number, message in await self.lease.mail(self.facts.mail):
                self.add(Input(mail=number, message=message))
            self.guarded = False

    async def gate(self) -> None:
        """Return only when all so far is committed, all mail is read, and the job may take its next step."""
        if self.facts.standing.status in ENDED:
            raise Halt(**dict(self.facts.standing))
        if self.facts.standing.status == "running":
            await self.commit()
        while True:
            await self.read_mail()
            await self._obey()
            if not self.lease.control.slot and (obstacle := await self.lease.take_slot()):
                raise Halt(status="queued", detail=obstacle)
            if self.facts.standing.status != "running":
                self.add(Standing(status="running"))
            await self.commit()
            if self.lease.control.slot and not self.has_mail:
                break
        if self.runtime.draining.is_set():
            raise Drained

    async def _obey(self) -> None:
        facts, standing = self.facts, self.facts.standing
        if facts.cancel and facts.cancel.failure:
            raise Halt(status="failed", detail=facts.cancel.failure)
        if facts.cancel:
            raise Halt(status="cancelled", detail=f"cancelled by {facts.cancel.by}")
        if facts.end:
            outcome = "partial" if facts.turns.unmet else facts.turns.outcome or "unverified"
            raise Halt(status="done", outcome=outcome, result=facts.last_words, detail=f"ended by {facts.end.by}")
        if self.state.held:
            raise Halt(status="paused")
        if self.state.awaits_person:
            result = None if facts.turns.interrupted else facts.last_words
            raise Halt(status="blocked", reason="turn", outcome=facts.turns.outcome, result=result)
        if standing.status in ("waiting", "blocked") and not await self._is_over(standing):
            raise Halt(**dict(standing))

    async def _is_over(self, wait: Standing) -> bool:
        if wait.reason == "turn" or (self.facts.turns.interrupted and self.state.phase != "thinking"):
            return True
        if wait.children or (wait.until and wait.until <= now()):
            return True
        if (wait.status, wait.reason) == ("waiting", "provider"):
            return False  # No message excuses us from a provider's retry-after.
        if wait.command and not self.facts.lifted:
            try:
                await asyncio.wait_for(self.workspace.ended(wait.command), 0.25)
            except TimeoutError:
                return False
            return True
        return self.facts.lifted

    async def halt(self, standing: Standing) -> None:
        """Record why the job stands still, and let go of its sandbox."""
        if standing.status in ("cancelled", "failed"):
            await self.workspace.close()  # First, so that whoever sees the status finds nothing running.
        stamps = {"seq", "cycle", "at"}
        if standing.model_dump(exclude=stamps) != self.facts.standing.model_dump(exclude=stamps):
            self.add(standing)
        await self.commit(if_no_mail=standing.status == "done")
        if standing.status not in ENDED and not projection.keeps_slot(self.facts.standing):
            await self.workspace.park()

    async def unless_drained(self, work: Awaitable[T]) -> T:
        """For work that goes on without this worker, or is safe to begin again."""
        return await _unless(self.unless_interrupted(work), self.runtime.draining.wait(), Drained)

    async def unless_interrupted(self, work: Awaitable[T]) -> T:
        """Only a conversation can be, so no other job pays for listening."""
        return await (_unless(work, self._interruption(), Interrupted) if self.facts.job.conversation else work)

    async def _interruption(self) -> None:
        seen = self.facts.mail
        while True:
            await asyncio.sleep(LISTEN_SECONDS)
            with suppress(Unavailable):
                mail = await self.lease.mail(seen)
                if any(isinstance(message, Interrupt | End) for _, message in mail):
                    return await self.lease.refresh()
                seen += len(mail)


async def _unless(work: Awaitable[T], event: Awaitable[object], then: type[Exception]) -> T:
    task, stop = asyncio.ensure_future(work), asyncio.ensure_future(event)
    try:
        await asyncio.wait((task, stop), return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            return task.result()
        stop.result()
    finally:
        task.cancel()
        stop.cancel()
    await asyncio.wait((task,), timeout=1)  # So that a model call can say what it has cost.
    raise then
