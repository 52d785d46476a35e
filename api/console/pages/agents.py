"""Agents: their dials, what they remember, the rules that bind them and the tools that they have made."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from api.console.forms import Fields
from api.console.rendering import back, page, see
from api.parameters import Cursor, Id, NameCursor, Number
from api.routes import agents as api
from api.routes import learning, lore, memories, tools
from api.routes.jobs import list_jobs
from api.routes.roles import list_roles
from api.service import Admin, Operator, Reader
from perdure.schema.agents import AgentChange
from perdure.schema.base import validated
from perdure.schema.lore import LoreSpec
from perdure.schema.memory import LONGEST_QUESTION, Correction, MemorySpec
from perdure.schema.tools import VersionChoice

router = APIRouter()


@router.get("/agents")
async def list_agents(request: Request, caller: Reader, cursor: NameCursor = None) -> Response:
    return page(request, "agents", agents=await api.list_agents(caller, 50, cursor))


@router.get("/agents/_new")
async def new_agent(request: Request, caller: Admin) -> Response:
    return page(request, "agent_new", roles=(await asyncio.to_thread(list_roles, caller)).items)


@router.post("/agents")
async def create(caller: Admin, form: Fields) -> Response:
    name = await form.new_name(lambda name: api.get_agent(caller, name))
    await api.put_agent(caller, name, validated(AgentChange, form.given("role", "persona", "model")))
    return see(f"/agents/{name}")


@router.get("/agents/{name}")
async def show(request: Request, caller: Reader, name: Id) -> Response:
    agent, jobs = await api.get_agent(caller, name), await list_jobs(caller, name, limit=8)
    return page(request, "agent", agent=agent, jobs=jobs.items)


@router.post("/agents/{name}")
async def tune(request: Request, caller: Admin, name: Id, form: Fields) -> Response:
    agent = await api.get_agent(caller, name)
    dials = dict.fromkeys(("model", "persona", "language")) | {"budget": dict(agent.budget) | form.given("usd")}
    dials |= form.given("model", "persona", "language", "autonomy", "concurrency", "dialectic", "reason")
    await api.put_agent(caller, name, validated(AgentChange, dials))
    return back(request)


@router.post("/agents/{name}/order")
async def order(request: Request, caller: Operator, name: Id, to: Literal["pause", "resume"]) -> Response:
    await (api.pause_agent if to == "pause" else api.resume_agent)(caller, name)
    return back(request)


@router.get("/agents/{name}/memories")
async def recall(
    request: Request,
    caller: Reader,
    name: Id,
    q: Annotated[str, Query(max_length=LONGEST_QUESTION)] = "",
    cursor: Cursor = None,
) -> Response:
    agent = await api.get_agent(caller, name)
    found = await memories.find(caller, await memories.keeper_of(caller, name), q, limit=25, cursor=cursor)
    return page(request, "agent_memories", agent=agent, memories=found, q=q)


@router.post("/agents/{name}/memories")
async def remember(request: Request, caller: Operator, name: Id, form: Fields) -> Response:
    spec = validated(MemorySpec, form.given("text", "kind"))
    await memories.add(caller, await memories.keeper_of(caller, name), spec)
    return back(request)


@router.post("/agents/{name}/memories/{memory}/correct")
async def correct(request: Request, caller: Operator, name: Id, memory: Id, form: Fields) -> Response:
    correction = validated(Correction, form.given("text", "reason"))
    await memories.correct(caller, await memories.keeper_of(caller, name), memory, correction)
    return back(request)


@router.post("/agents/{name}/memories/{memory}/forget")
async def forget(request: Request, caller: Operator, name: Id, memory: Id) -> Response:
    await memories.forget(caller, await memories.keeper_of(caller, name), memory)
    return back(request)


@router.get("/agents/{name}/lore")
async def rules(request: Request, caller: Reader, name: Id) -> Response:
    agent = await api.get_agent(caller, name)
    return page(request, "agent_lore", agent=agent, rules=(await lore.list_lore(caller, agent=name)).items)


@router.post("/lore")
async def add_rule(request: Request, caller: Operator, form: Fields) -> Response:
    await lore.add_lore(caller, validated(LoreSpec, form.given("text", "agent")))
    return back(request)


@router.post("/lore/{rule}/remove")
async def remove_rule(request: Request, caller: Operator, rule: Number) -> Response:
    await lore.remove_lore(caller, rule)
    return back(request)


@router.get("/agents/{name}/tools")
async def list_tools(request: Request, caller: Reader, name: Id, cursor: Cursor = None) -> Response:
    agent = await api.get_agent(caller, name)
    return page(request, "agent_tools", agent=agent, tools=await tools.list_tools(caller, name, cursor=cursor))


@router.get("/agents/{name}/tools/{tool}")
async def show_tool(request: Request, caller: Reader, name: Id, tool: Id, version: int | None = None) -> Response:
    history = await tools.get_tool(caller, name, tool)
    shown = next((each for each in history.versions if each.version == (version or history.version)), None)
    agent = await api.get_agent(caller, name)
    return page(request, "agent_tool", agent=agent, tool=history, shown=shown or history.versions[0])


@router.post("/agents/{name}/tools/{tool}/order")
async def order_tool(
    request: Request,
    caller: Operator,
    name: Id,
    tool: Id,
    to: Literal["test", "rollback", "share", "unshare", "disable", "enable"],
    version: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
) -> Response:
    of_version = {"test": tools.test_tool, "rollback": tools.roll_back_tool, "share": tools.share_tool}
    of_tool = {"unshare": tools.unshare_tool, "disable": tools.disable_tool, "enable": tools.enable_tool}
    if to in of_tool:
        await of_tool[to](caller, name, tool)
    else:
        await of_version[to](caller, name, tool, VersionChoice(version=version))
    return back(request)


@router.get("/agents/{name}/skills")
async def list_skills(request: Request, caller: Reader, name: Id) -> Response:
    skills, heuristics = await learning.list_skills(caller, name), await learning.list_heuristics(caller, name)
    agent = await api.get_agent(caller, name)
    return page(request, "agent_skills", agent=agent, skills=skills.items, heuristics=heuristics.items)


@router.post("/agents/{name}/skills/{skill}/order")
async def order_skill(
    request: Request, caller: Operator, name: Id, skill: Number, to: Literal["allow", "disable"]
) -> Response:
    await (learning.allow_skill if to == "allow" else learning.disable_skill)(caller, name, skill)
    return back(request)


@router.post("/agents/{name}/heuristics/{heuristic}/dismiss")
async def dismiss(request: Request, caller: Operator, name: Id, heuristic: Number) -> Response:
    await learning.dismiss_heuristic(caller, name, heuristic)
    return back(request)
