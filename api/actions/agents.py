"""Making or changing an agent."""

import asyncio
from typing import TypeVar

from activities.drafts import require_secrets
from api.service import Caller
from perdure.control import regulators
from perdure.errors import Invalid, NotFound
from perdure.extensions import probes
from perdure.journal.messages import Retune
from perdure.mcp.sealing import sealed
from perdure.models.registry import validate_name
from perdure.roles import casting, folders
from perdure.schema.agents import Agent, AgentChange, AgentSpec
from perdure.schema.roles import Role
from perdure.store import access, agents, inbox

S = TypeVar("S", bound=AgentSpec)


async def change_agent(caller: Caller, name: str, change: AgentChange) -> Agent:
    """Only the fields that were given change. Its unfinished jobs are told."""
    given = change.model_fields_set - {"reason"}
    if "inherited" in given:
        raise Invalid("it comes from the agent's roles, and cannot be set", "inherited")
    roles = [await _load_role(caller, role) for role in change.roles]
    change = await caller.service.masked(await vetted(caller, change))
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
    caller.service.wake_soon(woken)
    await caller.service.dispatcher.wake_agent(name)
    return await agents.get(caller.database, name)


async def vetted(caller: Caller, spec: S) -> S:
    """Refuse one that names what does not exist. Then move to the vault any secret written out in its servers."""
    vault = caller.service.vault
    await vault.refresh(caller.database)
    require_secrets(vault, spec.granted)
    for field, model in [("model", spec.model), ("coach", spec.coach), *(("fallback", each) for each in spec.fallback)]:
        if model:
            validate_name(model, field)
    probes.validate(spec.senses)
    regulators.maker(spec.regulator)
    if not spec.mcp_servers:
        return spec
    servers, found = sealed(spec.mcp_servers, vault.values)
    async with caller.database.transaction() as transaction:
        for name, value in found.items():
            await caller.audit(transaction, "secret.put", name)
            await access.put_secret(transaction, name, vault.seal(value))
    return spec.model_copy(update={"mcp_servers": servers})


async def _load_role(caller: Caller, name: str) -> Role:
    try:
        role = await asyncio.to_thread(folders.load, name, caller.service.home.path)
    except (NotFound, Invalid) as error:
        raise Invalid(str(error), "role") from None
    if model := role.dials.get("model"):
        validate_name(model)
    return await caller.service.masked(role)
