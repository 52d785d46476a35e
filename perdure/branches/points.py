"""A point in a job's history, and its state and files there."""

import asyncio
import re
from typing import NamedTuple

from perdure.errors import Conflict, Invalid, NotFound
from perdure.journal.chain import Link
from perdure.journal.entries import ENTRY, Pulse, Snapshot
from perdure.journal.fold import fold
from perdure.journal.state import State
from perdure.store import Session, branches, jobs, journal
from perdure.text import counted
from perdure.workspace.snapshots import Snapshots


class Point(NamedTuple):
    job: str
    link: Link
    """The last entry before it."""

    @property
    def cycle(self) -> int:
        """How many cycles were complete."""
        return self.link.cycle - (self.link.kind == "epoch")


async def after_cycle(session: Session, job: str, cycle: int | str | None) -> Point:
    """By number or label; 0 is the job's start, and None the last cycle that is complete.

    The label `abandoned-N` is the moment before the Nth rewind, with a person's own edits. It is not between cycles.
    """
    await branches.site(session, job)
    if isinstance(cycle, str) and (abandoned := re.fullmatch(r"abandoned-(\d{1,6})", cycle)):
        rewinds, number = (await jobs.get(session, job)).rewinds, int(abandoned[1])
        if not 0 < number <= len(rewinds):
            raise NotFound(f"job {job} was rewound {counted(len(rewinds), 'time')}")
        return await at_entry(session, job, rewinds[number - 1].left_at)
    if isinstance(cycle, str):
        cycle = int(cycle) if cycle.isdecimal() and len(cycle) < 10 else await branches.labelled(session, job, cycle)
    link = await branches.closing(session, job, branches.LAST if cycle is None else cycle)
    if cycle and (done := link.cycle if link else 0) < cycle:
        raise Invalid(f"job {job} has completed {counted(done, 'cycle')}", "cycle")
    link = link or await branches.first_after(session, job, "epoch", 0)
    return Point(job, link) if link else await at_entry(session, job, 1)


async def between_cycles(session: Session, job: str, cycle: int | str | None) -> Point:
    """One that a job can go on from."""
    point = await after_cycle(session, job, cycle)
    if point.link.kind == "start":
        team = (await branches.spec(session, job)).team
        raise Conflict(
            f"job {job} " + ("is a team's, and has no cycles; its members' do" if team else "has no history yet")
        )
    if point.link.kind not in ("pulse", "epoch"):
        raise Invalid("that point can be compared or exported as a patch; to go on from it, name a cycle", "cycle")
    return point


async def at_entry(session: Session, job: str, seq: int) -> Point:
    """The job's latest entry, if it has fewer."""
    head = (await branches.site(session, job)).head
    if not head:
        raise Conflict(f"job {job} has no history yet")
    return Point(job, (await journal.read(session, job, min(seq, head) - 1, 1))[0])


async def state_at(session: Session, point: Point) -> State:
    epoch = await branches.last_by(session, point.job, "epoch", point.link.seq)
    before = epoch.seq - 1 if epoch else 0
    links = await journal.read(session, point.job, before, point.link.seq - before)
    return await asyncio.to_thread(fold, (ENTRY.validate_json(link.body) for link in links))


async def snapshots_of(session: Session, job: str, keeper: str | None = None) -> Snapshots:
    """What is taken through them lasts as long as the job `keeper` does."""
    site = await branches.site(session, job)
    return Snapshots(keeper or job, site.workspace, Snapshots.place(site.folder, site.shadow))


async def files_at(session: Session, point: Point, snapshots: Snapshots) -> str:
    """The commit that holds them.

    A snapshot is recorded before the job changes anything further. So if none is, either before or after taking
    one now, then the files as they are now are the files as they were.
    """
    if commit := await _recorded(session, point):
        return commit
    present: str = (await snapshots.errand("take"))["commit"]
    return await _recorded(session, point) or present


async def _recorded(session: Session, point: Point) -> str | None:
    job, seq = point.job, point.link.seq
    owed = point.link.kind == "pulse" and Pulse.model_validate_json(point.link.body).files_changed
    link = None if owed else await branches.last_by(session, job, "snapshot", seq)
    link = link or await branches.first_after(session, job, "snapshot", seq)
    if link is None:
        return None
    snapshot = Snapshot.model_validate_json(link.body)
    if snapshot.commit is None:
        raise Conflict(f"job {job} has no snapshot of cycle {point.cycle}. {snapshot.trouble}")
    return snapshot.commit
