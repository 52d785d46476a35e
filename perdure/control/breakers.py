"""Warning a job that gets nowhere, and then stopping it. `Momentum` does the measuring."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from perdure.control.handoff import handoff
from perdure.journal.entries import Measure
from perdure.journal.momentum import MEASURE_EVERY, STUCK_AT, WARN_AT
from perdure.prompts import prompt
from perdure.run import Halt, Run


async def assess(run: Run) -> list[str]:
    """The warning, if one is due."""
    momentum = run.facts.momentum
    may_have_built = any(call.name != "read" and not momentum.is_repeat(call) for call in run.state.calls)
    if may_have_built and not run.surroundings and momentum.staleness - momentum.measured_at >= MEASURE_EVERY:
        run.add(await asyncio.to_thread(_measure, run.lease.workspace))
    return [prompt("no_progress")] if momentum.staleness >= WARN_AT and not momentum.warned else []


def stop_if_stuck(run: Run) -> None:
    if run.facts.momentum.staleness >= STUCK_AT:
        detail = "the job has made no progress despite a warning; steer it, resume it or cancel it"
        raise Halt(status="blocked", reason="stuck", detail=detail, handoff=handoff(run))


def _measure(root: Path) -> Measure:
    files = size = 0
    for _, _, names, folder in os.fwalk(root):
        for name in names:
            with suppress(OSError):
                size += os.lstat(name, dir_fd=folder).st_size
                files += 1
    return Measure(files=files, bytes=size)
