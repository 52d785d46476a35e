"""When a job's files are snapshotted: before its first effect, and after each cycle that may have changed them.

The second kind is taken while the model thinks. It is recorded before the next decision, so no tool can overtake it.
"""

import asyncio

from perdure.errors import ToolError
from perdure.journal.entries import Snapshot
from perdure.run import Run

LISTED = 20


def begin(run: Run) -> None:
    if run.facts.trail.unsaved:
        run.saving = asyncio.create_task(_take(run))


async def finish(run: Run, *, last: bool = False) -> None:
    """Also after a crash, when none was begun. The `last` takes in what a call that was cut short has done."""
    if run.facts.trail.unsaved or (last and run.state.pending and run.facts.trail.snapshot):
        saving, run.saving = run.saving, None
        run.add(await (saving or _take(run)))


async def before_first_effect(run: Run) -> None:
    if not run.facts.trail.snapshots:
        await save(run)


async def save(run: Run, *, checkpoint: str | None = None, before: str | None = None) -> str | None:
    """Take a snapshot now and commit it. One `before` an act's key is taken once, however often the act is tried."""
    if before is None or run.facts.trail.saved_before != before:
        snapshot = await run.unless_drained(_take(run))
        snapshot.checkpoint, snapshot.before = checkpoint, before
        run.add(snapshot)
        await run.commit()
    return run.facts.trail.snapshot


async def _take(run: Run) -> Snapshot:
    """A job goes on without its snapshots."""
    try:
        commit, left_out = await run.workspace.snapshot(run.snapshots)
    except ToolError as error:
        return Snapshot(commit=None, trouble=str(error))
    shown = left_out[:LISTED]
    return Snapshot(commit=commit, left_out=None if shown == run.facts.trail.left_out else shown)
