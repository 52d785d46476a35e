"""An agent's skills and heuristics, and exporting, importing and cloning it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path

from fastapi import APIRouter

from api.actions import bundles
from api.parameters import Id, Number
from api.service import Admin, Caller, Operator, Reader
from perdure.learning.skill_files import found_in, shelves_of
from perdure.schema.agents import Agent
from perdure.schema.base import Page
from perdure.schema.learning import Bundle, Cloning, Heuristic, Skill
from perdure.store import Session, agents, heuristics, skills

router = APIRouter(prefix="/v1", tags=["learning"])


@router.get("/agents/{name}/skills")
async def list_skills(caller: Reader, name: Id) -> Page[Skill]:
    """Those of its roles and of the home, as this API's host has them; then its own."""
    agent = await agents.get(caller.database, name)
    filed = await asyncio.to_thread(list, _filed(agent, caller.service.home.path))
    return await caller.service.masked(Page[Skill](items=[*filed, *await skills.of_agent(caller.database, name)]))


@router.post("/agents/{name}/skills/{skill}/allow")
async def allow_skill(caller: Operator, name: Id, skill: Number) -> Skill:
    """New jobs get it, in place of any earlier version."""
    return (await _change(caller, name, skill, skills.allow)).model_copy(update={"status": "active"})


@router.post("/agents/{name}/skills/{skill}/disable")
async def disable_skill(caller: Operator, name: Id, skill: Number) -> Skill:
    """No job can open it, and no autonomy brings back one of its name."""
    return (await _change(caller, name, skill, skills.disable)).model_copy(update={"status": "disabled"})


@router.delete("/agents/{name}/skills/{skill}", status_code=204)
async def delete_skill(caller: Operator, name: Id, skill: Number) -> None:
    await _change(caller, name, skill, skills.delete)


@router.get("/agents/{name}/heuristics")
async def list_heuristics(caller: Reader, name: Id) -> Page[Heuristic]:
    """The surest first."""
    await agents.get(caller.database, name)
    return Page(items=await heuristics.of_agent(caller.database, name))


@router.post("/agents/{name}/heuristics/{heuristic}/dismiss")
async def dismiss_heuristic(caller: Operator, name: Id, heuristic: Number) -> Heuristic:
    """It is never shown to a new job, nor found again."""
    async with caller.database.transaction() as transaction:
        dismissed = await heuristics.dismiss(transaction, name, heuristic)
        await caller.audit(transaction, "heuristic.dismiss", name, pattern=dismissed.pattern)
    return dismissed


@router.get("/agents/{name}/bundle")
async def export_agent(caller: Reader, name: Id) -> Bundle:
    """All of the agent but its memories, which have routes of their own, and its secrets' values."""
    return await bundles.pack(caller, name)


@router.post("/agents", status_code=201)
async def import_agent(caller: Admin, bundle: Bundle) -> Agent:
    """Make the agent that a bundle holds. It replaces none but a `default` that was never changed or used."""
    await bundles.unpack(caller, bundle)
    return await agents.get(caller.database, bundle.name)


@router.post("/agents/{name}/clone", status_code=201)
async def clone_agent(caller: Admin, name: Id, cloning: Cloning) -> Agent:
    await bundles.clone(caller, name, cloning)
    return await agents.get(caller.database, cloning.name)


def _filed(agent: Agent, home: Path) -> Iterator[Skill]:
    for origin, shelf in shelves_of(agent, home):
        for file, skill, fault in found_in(shelf):
            said = dict(skill) if skill else {"name": file.parent.name, "description": fault}
            yield Skill(**said, origin=origin, status="active" if skill else "broken", folder=str(file.parent))


async def _change(
    caller: Caller, agent: str, number: int, change: Callable[[Session, str, Skill], Awaitable[None]]
) -> Skill:
    async with caller.database.transaction() as transaction:
        skill = await skills.hold(transaction, agent, number)
        await change(transaction, agent, skill)
        await caller.audit(transaction, f"skill.{change.__name__}", f"{agent}.{skill.name}", id=number)
    return skill
