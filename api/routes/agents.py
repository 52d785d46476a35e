"""Agents, and the workers that serve them."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Path

from activities.intake import require_secrets
from api.parameters import Id, Limit, NameCursor
from api.service import Admin, Caller, Operator, Reader
from api.toolshop import seal_servers
from perdure.control import regulators
from perdure.errors import Invalid, NotFound
from perdure.extensions import probes
from perdure.journal.messages import Retune
from perdure.models.registry import validate_name
from perdure.roles import casting, folders
from perdure.schema.agents import Agent, AgentChange, AgentSpec, Worker
from perdure.schema.base import Name, Page
from perdure.store import agents, inbox, workers

router = APIRouter(prefix="/v1", tags=["agents"])


@router.put("/agents/{name}")
async def put_agent(caller: Admin, name: Annotated[Name, Path()], change: AgentChange) -> Agent:
    """Make an agent, or change one. Fields left out keep their values. Jobs in flight obey from their next step."""
    service, given = caller.service, change.model_fields_set - {"reason"}
    change = await service.masked(await seal_servers(caller, change))
    if "inherited" in given:
        raise Invalid("it comes from the agent's roles, and cannot be set", "inherited")
    try:
        roles = [await asyncio.to_thread(folders.load, role, service.home.path) for role in change.roles]
    except (NotFound, Invalid) as error:
        raise Invalid(str(error), "role") from None
    roles = [await service.masked(role) for role in roles]
    for model in filter(None, (change.model, *(role.dials.get("model") for role in roles))):
        validate_name(model)
    probes.validate(change.senses)
    regulators.maker(change.regulator)
    for model in change.fallback:
        validate_name(model, "fallback")
    require_secrets(service.vault, change.granted)
    fields = {field: getattr(change, field) for field in given}
    async with caller.database.transaction() as transaction:
        before = await agents.lock(transaction, name)
        spec = before or AgentSpec()
        if "role" in given:
            await casting.teach(transaction, name, spec, roles)
            spec = casting.cast(spec, roles)
        spec = spec.model_copy(update=fields)
        await agents.put(transaction, name, spec)
        await caller.audit(transaction, "agent.put", name, changes=fields, reason=change.reason)
        retune = Retune(by=caller.name, agent=spec, reason=change.reason)
        woken = await inbox.send_to_agent(transaction, name, retune) if spec != before else []
    service.wake_soon(woken)
    await service.dispatcher.wake_agent(name)
    return await agents.get(caller.database, name)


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
