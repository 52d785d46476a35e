"""Packing an agent into a bundle, and making an agent of one."""

from collections.abc import Awaitable, Callable

from api.actions.agents import vetted
from api.actions.tools import require_worker, run_tests
from api.service import Caller
from perdure.errors import Invalid
from perdure.journal.momentum import fingerprint
from perdure.schema.agents import AgentSpec
from perdure.schema.learning import Bundle, BundledTool, Cloning, KeptSkill
from perdure.store import Session, agents, bundles, heuristics, lore, skills
from perdure.tools.own.making import require_free


async def pack(caller: Caller, name: str) -> Bundle:
    """Masked again, since a text may have become a secret after it was stored."""
    database = caller.database
    agent, kept = await agents.get(database, name), set(KeptSkill.model_fields)
    bundle = Bundle(
        name=name,
        agent=AgentSpec(**{field: getattr(agent, field) for field in AgentSpec.model_fields}),
        lore=await bundles.lore_of(database, name),
        tools=[tool.model_copy(update={"tested": _proof(tool)}) for tool in await bundles.tools_of(database, name)],
        skills=[KeptSkill(**skill.model_dump(include=kept)) for skill in await skills.of_agent(database, name)],
        heuristics=[each.evidence for each in await heuristics.of_agent(database, name)],
    )
    return await caller.service.masked(bundle)


async def unpack(
    caller: Caller, bundle: Bundle, source: str | None = None, also: Callable[[Session], Awaitable[None]] | None = None
) -> None:
    """All or nothing; after that, the tools that were edited since they passed their tests are tested again."""
    bundle, name = await _checked(caller, bundle), bundle.name
    edited = [tool for tool in bundle.tools if not (tool.input_schema and tool.tested == _proof(tool))]
    if edited:
        await require_worker(caller.service)
    async with caller.database.transaction() as transaction:
        await bundles.create(transaction, name, bundle.agent, source)
        for rule in bundle.lore:
            await lore.add(transaction, "agent", name, rule, caller.name)
        added = {
            tool.name: await bundles.add_tool(transaction, name, tool, proven=tool not in edited)
            for tool in bundle.tools
        }
        await skills.give(transaction, name, bundle.skills)
        await heuristics.keep(transaction, name, bundle.heuristics)
        if also:
            await also(transaction)
        detail = {"source": source, "secrets": bundle.agent.granted, "servers": list(bundle.agent.mcp_servers)}
        await caller.audit(transaction, "agent.clone" if source else "agent.import", name, **detail)
    await caller.service.dispatcher.wake_agent(name)
    for tool in edited:
        await run_tests(caller.service, added[tool.name])


async def clone(caller: Caller, source: str, cloning: Cloning) -> None:
    bundle = await pack(caller, source)
    from_roles = bundle.agent.inherited.knowledge if bundle.agent.inherited else []
    only = None if cloning.memories else from_roles
    renamed = bundle.model_copy(update={"name": cloning.name})
    await unpack(caller, renamed, source, lambda db: bundles.copy_memories(db, source, cloning.name, only))
    caller.service.memory.catch_up(cloning.name)


async def _checked(caller: Caller, bundle: Bundle) -> Bundle:
    for tool in bundle.tools:
        try:
            require_free(tool.name)
        except Invalid as error:
            raise Invalid(error.cause, f"tools.{tool.name}") from None
    return await caller.service.masked(bundle.model_copy(update={"agent": await vetted(caller, bundle.agent)}))


def _proof(tool: BundledTool) -> str:
    """It tells an edit, and is no signature: whoever may import may add any tool."""
    return fingerprint(tool.name, tool.source, tool.tests, tool.input_schema)
