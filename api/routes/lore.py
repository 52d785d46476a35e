"""The operator's standing rules."""

import os

from fastapi import APIRouter

from api.parameters import Cursor, IdFilter, Limit, Number
from api.service import Caller, Operator, Reader
from perdure.schema.base import Page
from perdure.schema.lore import Lore, LoreSpec, Reach
from perdure.store import agents, jobs, lore

router = APIRouter(prefix="/v1/lore", tags=["lore"])


@router.post("", status_code=201)
async def add_lore(caller: Operator, spec: LoreSpec) -> Lore:
    """Jobs in flight obey from their next cycle."""
    spec = await caller.service.masked(spec)
    reach, subject = await _reach(caller, spec)
    _authorise(caller, reach)
    async with caller.database.transaction() as transaction:
        await caller.audit(transaction, "lore.add", subject or reach, text=spec.text)
        return await lore.add(transaction, reach, subject, spec.text, caller.name)


@router.get("")
async def list_lore(
    caller: Reader, job: IdFilter = None, agent: IdFilter = None, limit: Limit = 1000, cursor: Cursor = None
) -> Page[Lore]:
    """All rules, oldest first; or those that bind one job, or all of one agent's jobs."""
    if job:
        found = await jobs.get(caller.database, job)
        return Page(items=await lore.binding(caller.database, found.agent, found.workspace, job))
    return await lore.search(caller.database, agent, limit, cursor)


@router.delete("/{rule}", status_code=204)
async def remove_lore(caller: Operator, rule: Number) -> None:
    async with caller.database.transaction() as transaction:
        removed = await lore.remove(transaction, rule, caller.name)
        _authorise(caller, removed.reach)
        await caller.audit(transaction, "lore.remove", removed.subject or removed.reach, text=removed.text)


async def _reach(caller: Caller, spec: LoreSpec) -> tuple[Reach, str]:
    if spec.job:
        return "job", (await jobs.get(caller.database, spec.job)).id
    if spec.agent:
        return "agent", (await agents.get(caller.database, spec.agent)).name
    return ("workspace", os.path.realpath(spec.workspace)) if spec.workspace else ("everyone", "")


def _authorise(caller: Caller, reach: Reach) -> None:
    if reach != "job":
        caller.require("admin", "a rule for more than one job")
