"""Accepting a job, from the API or from an activity: where it will run, its row, and then its workflow."""

import hashlib
import json
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from activities.dispatch import Dispatcher
from activities.tracing import begin_trace
from perdure.attachments import refuse_clashes
from perdure.branches.points import Point, between_cycles
from perdure.control import regulators
from perdure.errors import Conflict, Invalid, NotFound
from perdure.extensions import probes
from perdure.home import Home
from perdure.journal.messages import Cancel, Inject, Message, Pause, Steer
from perdure.models.registry import validate_name
from perdure.prompts import prompt
from perdure.schema.branches import ForkSpec
from perdure.schema.checks import Check, JudgeCheck
from perdure.schema.jobs import JobSpec
from perdure.schema.proposals import Proposal
from perdure.secrets import Vault
from perdure.settings import Settings
from perdure.store import (
    Database,
    Session,
    access,
    agents,
    attachments,
    branches,
    family,
    inbox,
    jobs,
    letters,
    lore,
    proposals,
    queue,
    workers,
)
from perdure.store.journal import Lease
from perdure.store.queue import Listing
from perdure.workspace import refuse_exposure

UNHEARD_SIGNALS = 100
"""A workflow must take all that were sent while no worker ran in one step, and thousands would time that step out."""


@dataclass(frozen=True)
class Draft:
    """A job that is in order, and does not exist yet."""

    id: str
    spec: JobSpec
    place: jobs.Placement


class Intake:
    """`submit` does it all. To write rows of your own with the job's, call `draft`, `enter` and `start` in turn.

    Whether the submitter may grant the job's secrets is the caller's to decide.
    """

    def __init__(self, settings: Settings, database: Database, dispatcher: Dispatcher, vault: Vault) -> None:
        self.database = database
        self.dispatcher = dispatcher
        self.vault = vault
        self._home = Home(settings)
        self._host = self._home.host()

    async def submit(self, spec: JobSpec, by: str, key: str | None = None, files: Mapping[str, bytes] = {}) -> str:
        """Returns the job's id. Nothing is created unless all is in order, and a `key` makes one job only."""
        digests = [f"{name} {hashlib.sha256(data).hexdigest()}" for name, data in files.items()]
        request = json.dumps(spec.model_dump(mode="json"), sort_keys=True) + "".join(digests)
        fingerprint = hashlib.sha256(request.encode()).hexdigest()
        if key and (earlier := await jobs.submitted(self.database, key, fingerprint)):
            return earlier
        draft = await self.draft(spec)
        if draft.place.host == self._host:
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
        draft, point = await self._draft_fork(source, change)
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

    async def _draft_fork(self, source: str, change: ForkSpec) -> tuple[Draft, Point]:
        origin, cycle = await jobs.get(self.database, source), change.cycle
        if cycle is None and (rewinds := [each for each in origin.rewinds if not each.trouble]):
            cycle = rewinds[-1].to if rewinds[-1].at == origin.cycles else None
        point, spec = await between_cycles(self.database, source, cycle), await branches.spec(self.database, source)
        rules = await lore.binding(self.database, origin.agent, origin.workspace, source)
        changed = {
            "workspace": None,
            "host": origin.host,
            "model": change.model or spec.model,
            "budget": origin.budget.model_copy(update=change.budget.model_dump(exclude_none=True)),
            "lore": [rule.text for rule in rules if rule.reach == "job"],
        }
        return await self.draft(spec.model_copy(update=changed)), point

    async def beget(
        self, parent: Lease, read_mail: int, task: str, spec: JobSpec, mail: Sequence[Message], most: int
    ) -> Listing:
        """Make a child, once for each `task`. Its parent's workflow starts it."""
        draft = await self.draft(spec)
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
        draft = await self.draft(proposal.spec)
        async with self.database.transaction() as transaction:
            accepted = await proposals.decide(transaction, proposal.id, draft.id, by)
            await self.enter(transaction, draft, by or f"job {proposal.source}")
        await self.start(draft)
        return accepted

    async def draft(self, spec: JobSpec) -> Draft:
        await self.vault.refresh(self.database)
        spec, _ = self.vault.mask.scrub(spec)
        if spec.model:
            validate_name(spec.model)
        for model in spec.fallback or ():
            validate_name(model, "fallback")
        if spec.conversation and (spec.team or spec.world or spec.visit):
            raise Invalid("neither a team nor a job in a world can be one", "conversation")
        validate_checks([*spec.checks, *(check for item in spec.items for check in item.checks)])
        probes.validate(spec.senses)
        require_secrets(self.vault, [*spec.secrets, *(spec.visit.secrets if spec.visit else ())])
        if spec.record:
            regulators.vet((await agents.get(self.database, spec.agent)).regulator, spec.record)
        for member in spec.team.members if spec.team else ():
            try:
                await agents.get(self.database, member)
            except NotFound as error:
                raise Invalid(f"{error}; make it with `perdure agent set {member}`", "members") from None
        job = secrets.token_hex(6)
        return Draft(job, spec, await self._place(job, spec))

    async def vet(self, spec: JobSpec) -> None:
        """Refuse now a job that is to be submitted later, and could not be."""
        if spec.conversation:
            raise Invalid("it would wait for a person who does not know of it", "job.conversation")
        try:
            await self.draft(spec)
            await agents.get(self.database, spec.agent)
        except Invalid as error:
            raise Invalid(error.cause, f"job.{error.field}" if error.field else "job") from None
        except NotFound as error:
            raise Invalid(str(error), "job.agent") from None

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

    async def _place(self, job: str, spec: JobSpec) -> jobs.Placement:
        host = spec.host or (self._host if spec.workspace else await workers.any_host(self.database, self._host))
        home = self._home.path if host == self._host else await workers.home_of(self.database, host)
        if home is None:
            raise Invalid(f"no worker has run on host {host}", "host")
        if spec.workspace is None:
            return jobs.Placement(host, home / "workspaces" / job, True, home / "jobs" / job)

        workspace = Path(spec.workspace)
        if host == self._host:  # Elsewhere, the worker makes the same tests before each attempt.
            try:
                workspace = workspace.resolve(strict=True)
            except (OSError, RuntimeError):
                raise Invalid(f"there is no folder {workspace} on host {host}", "workspace") from None
            if not workspace.is_dir():
                raise Invalid(f"{workspace} is not a folder", "workspace")
            refuse_exposure(workspace, home)
        return jobs.Placement(host, workspace, False, home / "jobs" / job)


def validate_checks(checks: list[Check]) -> None:
    probes.validate(checks)
    for check in checks:
        if isinstance(check, JudgeCheck) and check.model:
            validate_name(check.model)


def require_secrets(vault: Vault, names: list[str]) -> None:
    for name in names:
        if name not in vault.values:
            raise Invalid(f"there is no secret {name}; store it with `perdure secret set {name}`", "secrets")
