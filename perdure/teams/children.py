"""Starting a child job in a copy of its parent's files, waiting for it at no cost, and taking in what it did."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from perdure.journal.entries import Snapshot, Spawn
from perdure.journal.messages import Assigned, Cancel, Message, Steer, Tidings
from perdure.run import Halt, Run, now
from perdure.schema.jobs import Job, JobSpec
from perdure.store import branches, family, lore
from perdure.text import head_and_tail

_NOT_INHERITED = {
    "conversation",
    "goal",
    "checks",
    "items",
    "workspace",
    "team",
    "budget",
    "lore",
    "host",
    "require_plan",
}


async def start(
    run: Run,
    task: str,
    commit: str,
    *,
    most: int,
    briefing: Iterable[Tidings] = (),
    source: str | None = None,
    teammates: Sequence[str] = (),
    **fields: Any,
) -> str:
    """Start the child for `task`, once. Besides `fields`, it has its parent's permissions, budget and rules."""
    facts, lease = run.facts, run.lease
    budget = facts.budget
    if budget.seconds and facts.started_at:
        left = budget.seconds - (now() - facts.started_at).total_seconds()
        budget = budget.model_copy(update={"seconds": max(left, 0.001)})
    rules = await lore.binding(lease.database, lease.agent, str(lease.seen_at), lease.job)
    inherited = facts.job.model_dump(exclude=_NOT_INHERITED, by_alias=True) | {
        "budget": budget,
        "host": (await branches.site(lease.database, lease.job)).host,
        "lore": [rule.text for rule in rules if rule.reach == "job"],
    }
    assigned = Assigned(
        by=f"job {lease.job}",
        parent=lease.job,
        source=source or lease.job,
        commit=commit,
        teammates=list(teammates),
        briefing=list(briefing),
    )
    mail: list[Message] = [assigned, *(Steer(by=assigned.by, text=text) for text in facts.steers)]
    await run.commit()
    child = await run.runtime.intake.beget(lease, facts.mail, task, JobSpec(**inherited | fields), mail, most)
    run.add(Spawn(child=child.id, agent=child.agent, awaited=not teammates))
    run.born.append(child)
    return child.id


async def dismiss(run: Run, children: Iterable[Job], failure: str | None = None) -> None:
    for child in children:
        if not child.ended_at:
            await run.runtime.intake.stop(child.id, Cancel(by=f"job {run.lease.job}", failure=failure))


async def wait_for(run: Run, children: Sequence[Job], until: datetime | None = None) -> None:
    """Return if all have ended, or else halt: as blocked if only a person can move them.

    A child that is stuck is ended, so that its parent can try another way.
    """
    live = [child for child in children if not child.ended_at]
    stuck = [child for child in live if child.reason == "stuck" and not child.awaits_children]
    for child in stuck:
        await dismiss(run, [child], f"{child.detail}\n{head_and_tail(child.handoff or '', 4000)}".strip())
    blocked = [child for child in live if child.status == "blocked"]
    if blocked and not stuck and all(child.settled for child in live):
        detail = f"its child {blocked[0].id} is blocked: {blocked[0].detail}"
        raise Halt(status="blocked", reason=blocked[0].reason, detail=detail, children=True)
    if live:
        raise Halt(status="waiting", reason="children", until=until, children=True)


class Files(NamedTuple):
    """The commits that a child began and ended with."""

    began: str
    ended: str
    furnished_at: datetime


async def files_of(run: Run, child: str) -> Files | None:
    first = await branches.first_after(run.lease.database, child, "snapshot", 0)
    last = await branches.last_by(run.lease.database, child, "snapshot", branches.LAST)
    if not (first and last):
        return None
    began, ended = (Snapshot.model_validate_json(link.body) for link in (first, last))
    return Files(began.commit, ended.commit, began.at) if began.commit and ended.commit else None


async def take_in(run: Run, child: Job) -> tuple[list[str], str]:
    """Merge a child's files into this job's, once. Gives the files changed; or, in conflict, the change as a diff."""
    if (files := await files_of(run, child.id)) is None:
        return [], "Its files could not be snapshotted."
    key = f"{run.lease.job}-merge-{child.id}-{len(run.facts.trail.rewinds)}"  # A rewind may take a merge back.
    base, theirs = files.began, files.ended
    changed, conflicts = ([], []) if base == theirs else await run.workspace.merge(key, run.snapshots, base, theirs)
    if not conflicts:
        times = [child.created_at.timestamp(), files.furnished_at.timestamp()]
        await run.snapshots.errand("adopt", source=child.workspace, commit=theirs, times=times)
        return changed, ""
    diff = (await run.snapshots.git("diff", "--no-renames", base, theirs)).decode(errors="replace")
    return [], f"Both sides changed: {', '.join(conflicts)}\n{head_and_tail(run.runtime.vault.mask(diff), 100_000)}"


async def dismiss_all(run: Run) -> None:
    """No descendant outlasts a job."""
    if run.facts.kin.spawned:
        await dismiss(run, (await family.children(run.lease.database, run.lease.job)).values())
