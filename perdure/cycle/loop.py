"""The cycle, and the two ways into it. Each does whatever the journal says is next, so a retry is always safe."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import NoReturn

from perdure.branches import saving
from perdure.control import regulation
from perdure.control.acting import act
from perdure.control.judging import judge
from perdure.control.preparing import prepare
from perdure.cycle.claims import needs_checking, settle_claim
from perdure.cycle.occasions import precheck
from perdure.cycle.phases import decide, ground, observe, pulse, recall, reflect
from perdure.extensions import hooks
from perdure.run import Drained, Halt, Run
from perdure.schema.jobs import ENDED
from perdure.schema.visits import VisitSpec
from perdure.teams.children import dismiss_all
from perdure.teams.conducting import conduct
from perdure.teams.mail import return_unheard
from perdure.telemetry import spans


async def cycle(run: Run) -> None:
    """One model decision and its calls. After a crash or a pause, it goes on from the middle."""
    state = run.state
    if state.phase == "thinking":
        await run.gate()
        await observe(run)
        await recall(run)
        await ground(run)
        await decide(run)  # The first commit: the decision, with its intents.
    while state.pending:
        await run.gate()
        with spans.tool_call(run):
            await judge(run, await act(run))
    if state.phase == "acting":
        await reflect(run)
        await pulse(run)  # The second: the results, with their verdicts.


async def advance(run: Run, seconds: float) -> None:
    """Run cycles until the slice is over, the job must stand still, or the model claims to be done."""
    deadline = time.monotonic() + seconds
    async with _until_halted(run):
        await prepare(run)
        await precheck(run)
        if lineup := run.facts.job.team:
            await conduct(run, lineup)
        if visit := run.facts.job.visit:
            await _browse(run, visit)
        while True:
            with spans.cycle(run):
                await cycle(run)
            if run.state.phase == "claimed":
                if needs_checking(run):
                    return None
                await settle_claim(run)
            if time.monotonic() >= deadline or run.has_mail or run.born:
                await saving.finish(run)
                return await run.commit()


async def verify(run: Run) -> None:
    """Put a claim of completion to the checks."""
    if run.facts.job.visit:
        await advance(run, 0)
        return
    async with _until_halted(run):
        await prepare(run)
        if run.state.phase == "claimed":
            await settle_claim(run)


async def _browse(run: Run, visit: VisitSpec) -> NoReturn:
    """A browser lives in one process, so the job has no slices: it stays here until it must stand still."""
    from perdure.lab.web.accounts import troubled

    if not find_spec("playwright"):
        raise troubled(run, "the worker needs the `lab` extra for a browser: pip install 'perdure[lab]'")
    from perdure.lab.web.arriving import visiting

    async with visiting(run, visit):
        while True:
            with spans.cycle(run):
                await cycle(run)
            if run.state.phase == "claimed":
                await settle_claim(run)


async def give_up(run: Run, cause: str) -> None:
    """Call for a person, when attempt after attempt fails in a way that nothing foresaw."""
    async with _until_halted(run):
        await run.gate()
        raise Halt(status="blocked", reason="stuck", detail=f"{cause}. Resume the job once that is mended.")


@asynccontextmanager
async def _until_halted(run: Run) -> AsyncIterator[None]:
    try:
        yield
    except Halt as halt:
        if run.facts.standing.status not in ENDED:
            await saving.finish(run, last=halt.standing.status in ENDED)
            if halt.standing.status in ENDED:
                await dismiss_all(run)
            if halt.standing.status in ("blocked", *ENDED):
                await regulation.close_case(run)
            await run.halt(halt.standing)
    except Drained:
        await saving.finish(run)
        await run.commit()
    if run.facts.standing.status in ENDED:
        await return_unheard(run)
        await hooks.job_ended(run)
        await run.workspace.close()
