"""Forking, rewinding and merging on a caller's behalf."""

from collections.abc import Iterator

from api.actions.jobs import authorise, wait_for
from api.service import Caller
from perdure.branches import comparing
from perdure.branches.points import Point, after_cycle, at_entry, between_cycles
from perdure.errors import Conflict, Invalid, NotFound, ToolError
from perdure.journal import messages as m
from perdure.prompts import prompt
from perdure.schema.branches import Branch, ForkSpec, Merge
from perdure.schema.jobs import Job
from perdure.store import agents, branches, inbox, jobs
from perdure.workspace import Workspace

REWIND_SECONDS = 60
MOST_BRANCHES = 1000


async def fork(caller: Caller, source: str, change: ForkSpec, key: str | None = None) -> str:
    await branches.site(caller.database, source)
    authorise(caller, await branches.spec(caller.database, source))
    return await caller.service.intake.fork(source, await caller.service.masked(change), caller.name, key)


async def rewind(caller: Caller, job: str, cycle: int | str) -> Job:
    point = await between_cycles(caller.database, job, cycle)
    await _send_while_still(caller, job, m.Rewind(by=caller.name, cycle=point.cycle), "rewind it")
    found = await wait_for(caller, job, REWIND_SECONDS)
    if found.settled and found.rewinds and (trouble := found.rewinds[-1].trouble):
        raise Conflict(f"job {job} was not rewound: {trouble}")
    return found


async def reject(caller: Caller, job: str, reason: str | None) -> Job:
    found = await jobs.get(caller.database, job)
    if found.settled and not found.pending:
        raise Conflict(f"job {job} has no decision pending; `perdure step {job} --decide` stops at the next")
    message = await caller.service.masked(m.Reject(by=caller.name, cycle=found.cycles, reason=reason))
    await _send_while_still(caller, job, message, "reject its decision")
    return await jobs.get(caller.database, job)


async def _send_while_still(caller: Caller, job: str, message: m.Message, what: str) -> None:
    async with caller.database.transaction() as transaction:
        await branches.hold_still(transaction, job, what)
        await inbox.send(transaction, job, message)
        await caller.audit(transaction, f"job.{message.type}", job, **message.model_dump(exclude={"type", "by"}))
    await caller.service.dispatcher.wake([job])


async def ends(caller: Caller, job: str, before: str | None, after: str | None) -> tuple[Point, Point]:
    """The two points to compare. Either may be of another job."""
    found = await jobs.get(caller.database, job)
    return await _point(caller, before or f"{job}@{found.forked_at or 0}"), await _point(caller, after or job)


async def _point(caller: Caller, name: str) -> Point:
    job, _, cycle = name.partition("@")
    await _require_files(caller, job)
    return await (after_cycle(caller.database, job, cycle) if cycle else at_entry(caller.database, job, branches.LAST))


async def _require_files(caller: Caller, job: str) -> branches.Site:
    site = await branches.site(caller.database, job)
    if site.host != caller.service.host:
        raise Conflict(f"the files of job {job} are on host {site.host}; ask a `perdure api` that runs there")
    return site


async def merge(caller: Caller, job: str, into: str | None) -> Merge:
    database, source = caller.database, await jobs.get(caller.database, job)
    if not (into := into or source.forked_from):
        raise Invalid(f"job {job} is not a fork; name the job to merge it into", "into")
    target, site = await jobs.get(database, into), await _require_files(caller, into)
    holder = await jobs.holder(database, site.host, site.workspace)
    for other in (source, target, *([await jobs.get(database, holder)] if holder else [])):
        if not other.settled:
            raise Conflict(f"job {other.id} is {other.status}; pause it before you merge")
    changed, conflicts = await comparing.merge(database, job, into)
    merged = await caller.service.masked(
        Merge(into=into, workspace=target.workspace, changed=changed, conflicts=conflicts)
    )
    await caller.audit(database, "job.merge", into, source=job, changed=len(changed), conflicts=len(conflicts))
    if changed and not conflicts and not target.ended_at:
        told = prompt("merged", job=job, changed=merged.changed)
        await inbox.send(database, into, m.Inject(by=caller.name, text=told))
    return merged


async def tree(caller: Caller, job: str) -> list[Branch]:
    await branches.site(caller.database, job)
    family = await branches.family(caller.database, job, MOST_BRANCHES)
    notes = await branches.notes(caller.database, list(family))
    return [
        Branch(job=kin, parent=family[kin.id], notes=[note for of, note in notes if of == kin.id])
        for kin in await jobs.among(caller.database, list(family))
    ]


async def unless_secret(caller: Caller, patch: bytes) -> bytes:
    """A masked patch would not apply, so one that holds a secret goes whole or not at all."""
    await caller.service.vault.refresh(caller.database)
    text = patch.decode(errors="replace")
    if caller.service.vault.mask(text) != text or b"\nGIT binary patch\n" in patch:
        caller.require("admin" if caller.service.vault.values else "read", "a patch that may hold a secret")
    return patch


async def open_file(caller: Caller, job: str, path: str) -> Iterator[bytes]:
    site = await _require_files(caller, job)
    spec, agent = await branches.spec(caller.database, job), (await jobs.get(caller.database, job)).agent
    if spec.secrets or (await agents.get(caller.database, agent)).granted:
        caller.require("admin", "a file of a job that was granted secrets")
    try:
        file = Workspace(site.workspace, site.folder, bwrap=None, home=caller.service.home.path).open(f"./{path}")
    except ToolError as error:
        raise NotFound(str(error)) from None

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(1 << 18), b"")

    return chunks()
