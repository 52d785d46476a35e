"""The first step of a fork or a child, on its host: a folder of its own, with the files as they were."""

import asyncio
import shutil
from contextlib import suppress

from perdure import checks
from perdure.branches.points import at_entry, files_at, snapshots_of
from perdure.errors import Conflict, NotFound
from perdure.journal.entries import Snapshot
from perdure.run import Halt, Run
from perdure.store import branches
from perdure.workspace import mounts


async def furnish(run: Run) -> None:
    lease, source = run.lease, run.facts.trail.forked_from
    assert source is not None
    run.doing = "copy the workspace"
    confinement = mounts.system(run.runtime.bwrap) if run.runtime.bwrap else []
    try:
        origin = await branches.site(lease.database, source)
        commit = run.facts.trail.origin or await files_at(
            lease.database,
            await at_entry(lease.database, source, lease.base),
            await snapshots_of(lease.database, source, keeper=lease.job),
        )
        await run.snapshots.errand("furnish", source=str(origin.workspace), commit=commit, confinement=confinement)
    except (Conflict, NotFound) as error:
        raise Halt(status="failed", detail=f"the job cannot be given its files: {error}") from None

    # A fork is judged by what judged its source, and its conversation names the source's stored outputs.
    lease.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for kept in (checks.RECORDS, run.workspace.layout.output.host.name) if lease.base else ():
        with suppress(FileNotFoundError):
            await asyncio.to_thread(
                shutil.copytree,
                origin.folder / kept,
                lease.folder / kept,
                ignore=shutil.ignore_patterns(".*"),
                dirs_exist_ok=True,
            )
    run.add(Snapshot(commit=commit))
    await run.commit()
