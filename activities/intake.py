"""Accepting a job, from the API or from an activity: first its row, and then its workflow."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress

from activities.dispatch import Dispatcher
from activities.drafts import Draft, Drafts
from activities.tracing import begin_trace
from perdure.attachments import refuse_clashes
from perdure.errors import Conflict, NotFound
from perdure.journal.messages import Cancel, Inject, Message, Pause, Steer
from perdure.prompts import prompt
from perdure.schema.branches import ForkSpec
from perdure.schema.jobs import JobSpec
from perdure.schema.proposals import Proposal
from perdure.secrets import Vault
from perdure.settings import Settings
from perdure.store import (
    Database,
    Session,
    access,
    attachments,
    branches,
    family,
    inbox,
    jobs,
    letters,
    lore,
    proposals,
    queue,
)
from perdure.store.journal import Lease
from perdure.store.queue import Listing

UNHEARD_SIGNALS = 100
"""A workflow must take all that were sent while no worker ran in one step, and thousands would time that step out."""


class Intake:
    """`submit` does it all. To write rows of your own with the job's, call `drafts.make`, `enter` and `start` in turn.

    Whether the submitter may grant the job's secrets is the caller's to decide.
    """

    def __init__(self, settings: Settings, database: Database, dispatcher: Dispatcher, vault: Vault) -> None:
        self.database = database
        self.dispatcher = dispatcher
        self.vault = vault
        self.drafts = Drafts(settings, database, vault)

    async def submit(self, spec: JobSpec, by: str, key: str | None = None, files: Mapping[str, bytes] = {}) -> str:
        """Returns the job's id. Nothing is created unless all is in order, and a `key` makes one job only."""
        digests = [f"{name} {hashlib.sha256(data).hexdigest()}" for name, data in files.items()]
        request = json.dumps(spec.model_dump(mode="json"), sort_keys=True) + "".join(digests)
        fingerprint = hashlib.sha256(request.encode()).hexdigest()
        if key and (earlier := await jobs.submitted(self.database, key, fingerprint)):
            return earlier
        draft = await self.drafts.make(spec)
        if draft.place.host == self.drafts.host:
            refuse_clashes(draft.place.workspace, files)
        await self.dispatcher.require_temporal()
        async with self.database.transaction() as transaction:
            job = await self.enter(transaction, draft, by, key, fingerprint)
            if files and job == draft.id:
                await attachments.put(transaction, job, files)
                await inbox.send(transaction, job, Inject(by=by, text=self.vault.mask(prompt("attached", names=files))))
        if job == draft.id:
            await self.start(draft)
        return job

    async def fork(self, source: str, change: ForkSpec, by: str, key: str | None = None) -> str:
        """Its cost does not depend on the source's length. The fork's worker copies the files."""
        fingerprint = hashlib.sha256(f"{source} {change.model_dump_json()}".encode()).hexdigest()
        if key and (earlier := await jobs.submitted(self.database, key, fingerprint)):
            return earlier
        draft, point = await self.drafts.of_fork(source, change)
        await self.dispatcher.require_temporal()
        async with self.database.transaction() as transaction:
            if (job := await self.enter(transaction, draft, by, key, fingerprint)) != draft.id:
                return job
            await branches.graft(transaction, job, source, point.link, point.cycle)
            await access.audit(transaction, by, "job.fork", source, fork=job, cycle=point.cycle)
            if change.steer:
                await inbox.send(transaction, job, Steer(by=by, text=change.steer))
            if change.paused:
                await inbox.send(transaction, job, Pause(by=by, at_once=False))
        await self.start(draft)
        return job

    async def beget(
        self, parent: Lease, read_mail: int, task: str, spec: JobSpec, mail: Sequence[Message], most: int
    ) -> Listing:
        """Make a child, once for each `task`. Its parent's workflow starts it."""
        draft = await self.drafts.make(spec)
        async with self.database.transaction() as transaction:
            key = f"child {parent.job} {task}"
            if (job := await self.enter(transaction, draft, f"job {parent.job}", key, mail=mail)) == draft.id:
                await family.adopt(transaction, parent, read_mail, job, task, most)
        return Listing(job, spec.agent, draft.place.host, draft.spec.goal)

    async def stop(self, job: str, cancel: Cancel) -> None:
        """Cancel a job and its descendants, unless it has ended or was told before."""
        with suppress(Conflict, NotFound):
            async with self.database.transaction() as transaction:
                told = await family.send(transaction, job, cancel, "dismissed")
            await self.dispatcher.alert(told, cancel=True)

    async def wake(self, jobs: Sequence[str]) -> None:
        await self.dispatcher.wake(jobs)

    async def accept(self, proposal: Proposal, by: str | None) -> Proposal:
        """Make a proposed goal a job, once. `by` is None where the agent's autonomy allows it."""
        draft = await self.drafts.make(proposal.spec)
        async with self.database.transaction() as transaction:
            accepted = await proposals.decide(transaction, proposal.id, draft.id, by)
            await self.enter(transaction, draft, by or f"job {proposal.source}")
        await self.start(draft)
        return accepted

    async def enter(
        self,
        transaction: Session,
        draft: Draft,
        by: str,
        key: str | None = None,
        fingerprint: str = "",
        mail: Sequence[Message] = (),
    ) -> str:
        """Returns the draft's id, or that of the job which the key has already made."""
        spec = draft.spec
        job = await jobs.create(transaction, draft.id, spec, draft.place, key, fingerprint)
        if job == draft.id:
            await begin_trace(transaction, job)
            for message in mail:
                await inbox.send(transaction, job, message)
            if not spec.team:
                await letters.deliver(transaction, spec.agent, job)
            if spec.lore:
                await lore.give(transaction, job, spec.lore, by)
            await access.audit(
                transaction, by, "job.submit", job, agent=spec.agent, secrets=spec.secrets, network=spec.network
            )
        return job

    async def start(self, draft: Draft) -> None:
        """After the commit. If this is never reached, the keeper starts the job."""
        if await queue.is_piling_up(self.database, UNHEARD_SIGNALS):
            return
        spec = draft.spec
        await self.dispatcher.enlist(spec.agent, [Listing(draft.id, spec.agent, draft.place.host, spec.goal)])
