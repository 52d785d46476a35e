"""Readying a job for an attempt: its folders may be new, gone, or not what they were."""

import asyncio

from perdure import checks
from perdure.attachments import write
from perdure.branches.forking import furnish
from perdure.branches.rewinding import rewind
from perdure.control.acting import Attempt, write_down
from perdure.control.judging import judge
from perdure.errors import Invalid
from perdure.prompts import prompt
from perdure.run import Halt, Run
from perdure.schema.jobs import ENDED
from perdure.store import attachments
from perdure.tools.base import Result
from perdure.tools.catalog import tool_named
from perdure.workspace import refuse_exposure


async def prepare(run: Run) -> None:
    await run.read_mail()
    if not (run.facts.cancel or run.facts.end or run.facts.standing.status in ENDED):
        # Even a job that is paused does these.
        if not run.facts.trail.furnished:
            await furnish(run)
        if run.facts.trail.rewind_to is not None:
            await rewind(run, run.facts.trail.rewind_to)
    await run.gate()
    if not run.runtime.has_disk:
        return
    lease, state = run.lease, run.state
    if lease.managed and not run.facts.cycles:
        lease.workspace.mkdir(parents=True, exist_ok=True)
    if fault := _fault(run):
        raise Halt(status="blocked", reason="stuck", detail=f"{fault}. Put it back and resume, or cancel the job.")
    if lease.attached:
        await _unpack(run)

    if run.facts.restored:  # Its folder may be from after it ended.
        run.workspace.layout.closed.unlink(missing_ok=True)
    if not lease.folder.is_dir():
        # With the claims gone, a call that may have started must not look as if it had not.
        tool = tool_named(run, state.pending[0].name) if state.pending else None
        if tool and tool.repeat == "claimed":
            lost = Attempt(tool.spec.name, Result(prompt("host_lost"), ok=False, unknown=True))
            await write_down(run, lost)
            await judge(run, lost)
            await run.commit()
        lease.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if run.facts.tally:
            checks.mark_lost(lease.folder)


async def _unpack(run: Run) -> None:
    lease = run.lease
    try:
        await asyncio.to_thread(write, lease.workspace, await attachments.waiting(lease.database, lease.job))
    except (Invalid, OSError) as error:
        detail = f"its attachments cannot be put in place ({error}). Mend that and resume, or cancel the job."
        raise Halt(status="blocked", reason="stuck", detail=detail) from None
    await attachments.delivered(lease.database, lease.job)


def _fault(run: Run) -> str | None:
    workspace = run.lease.workspace
    if not workspace.is_dir():
        return f"the workspace {workspace} is gone"
    if workspace.resolve() != workspace:
        return f"the workspace {workspace} has become a link"
    try:
        refuse_exposure(workspace, run.runtime.settings.home)
    except Invalid as error:
        return error.cause
    return None
