"""Agents, and the workers that serve them."""

from fastapi import APIRouter

from api.actions.agents import change_agent
from api.parameters import Id, Limit, NameCursor, NewName
from api.service import Admin, Caller, Operator, Reader
from perdure.schema.agents import Agent, AgentChange, Worker
from perdure.schema.base import Page
from perdure.store import agents, workers

router = APIRouter(prefix="/v1", tags=["agents"])


@router.put("/agents/{name}")
async def put_agent(caller: Admin, name: NewName, change: AgentChange) -> Agent:
    """Make an agent, or change one. Fields left out keep their values. Jobs in flight obey from their next step."""
    return await change_agent(caller, name, change)


@router.get("/agents")
async def list_agents(caller: Reader, limit: Limit = 100, cursor: NameCursor = None) -> Page[Agent]:
    return await agents.search(caller.database, limit, cursor)


@router.get("/agents/{name}")
async def get_agent(caller: Reader, name: Id) -> Agent:
    return await agents.get(caller.database, name)


@router.post("/agents/{name}/pause")
async def pause_agent(caller: Operator, name: Id) -> Agent:
    """Its jobs go back in line before their next tool, and none starts."""
    return await _set_paused(caller, name, True)


@router.post("/agents/{name}/resume")
async def resume_agent(caller: Operator, name: Id) -> Agent:
    return await _set_paused(caller, name, False)


async def _set_paused(caller: Caller, name: str, paused: bool) -> Agent:
    async with caller.database.transaction() as transaction:
        await agents.set_paused(transaction, name, paused)
        await caller.audit(transaction, "agent.pause" if paused else "agent.resume", name)
    await caller.service.dispatcher.wake_agent(name)
    return await agents.get(caller.database, name)


@router.get("/workers")
async def list_workers(caller: Reader) -> Page[Worker]:
    """Those that are alive."""
    return Page(items=await workers.live(caller.database))
