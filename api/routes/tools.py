"""The tools that agents have written, and those of their MCP servers."""

from typing import Annotated

from fastapi import APIRouter, Path

from api.actions import tools as actions
from api.parameters import Cursor, Id, IdFilter, Limit
from api.service import Admin, Operator, Reader
from perdure.mcp.survey import survey
from perdure.schema.base import Page
from perdure.schema.mcp import ServerReport
from perdure.schema.tools import OwnTool, ToolDraft, ToolHistory, ToolName, ToolVersion, VersionChoice
from perdure.store import Session, agents, tools

TOOL = "/agents/{agent}/tools/{name}"
IN_USE = VersionChoice()

router = APIRouter(prefix="/v1", tags=["tools"])


@router.get("/tools")
async def list_tools(
    caller: Reader, agent: IdFilter = None, limit: Limit = 100, cursor: Cursor = None
) -> Page[OwnTool]:
    """Self-written tools, oldest first."""
    return await tools.search(caller.database, agent, limit, cursor)


@router.get(TOOL)
async def get_tool(caller: Reader, agent: Id, name: Id) -> ToolHistory:
    return await tools.history(caller.database, agent, name)


@router.put(TOOL)
async def add_tool(caller: Admin, agent: Id, name: Annotated[ToolName, Path()], draft: ToolDraft) -> ToolVersion:
    """Add a version, and answer once its tests have promoted or rejected it."""
    return await actions.add(caller, agent, name, draft)


@router.post(f"{TOOL}/test")
async def test_tool(caller: Operator, agent: Id, name: Id, choice: VersionChoice = IN_USE) -> ToolVersion:
    """Run a version's tests in an empty sandbox. They passed if `faults` is empty."""
    return await actions.test(caller, agent, name, choice.version)


@router.post(f"{TOOL}/disable")
async def disable_tool(caller: Operator, agent: Id, name: Id) -> OwnTool:
    """No job may call any version of it, from now on."""
    return await actions.change(caller, agent, name, "disable", lambda db: tools.set_disabled(db, agent, name, True))


@router.post(f"{TOOL}/enable")
async def enable_tool(caller: Operator, agent: Id, name: Id) -> OwnTool:
    """Bring back a tool that is disabled or retired."""
    return await actions.change(caller, agent, name, "enable", lambda db: tools.set_disabled(db, agent, name, False))


@router.post(f"{TOOL}/rollback")
async def roll_back_tool(caller: Operator, agent: Id, name: Id, choice: VersionChoice = IN_USE) -> OwnTool:
    """New jobs get this version, or else the last good one before. Jobs in flight keep theirs."""
    return await actions.change(
        caller, agent, name, "rollback", lambda db: tools.roll_back(db, agent, name, choice.version)
    )


@router.post(f"{TOOL}/share")
async def share_tool(caller: Operator, agent: Id, name: Id, choice: VersionChoice = IN_USE) -> OwnTool:
    """Give every agent this one version."""

    async def share(transaction: Session) -> None:
        await tools.share(transaction, await tools.version_id(transaction, agent, name, choice.version))

    return await actions.change(caller, agent, name, "share", share)


@router.post(f"{TOOL}/unshare")
async def unshare_tool(caller: Operator, agent: Id, name: Id) -> OwnTool:
    return await actions.change(caller, agent, name, "unshare", lambda db: tools.unshare(db, agent, name))


@router.post("/agents/{agent}/servers/survey")
async def survey_servers(caller: Admin, agent: Id) -> Page[ServerReport]:
    """Start or reach each of the agent's MCP servers from the API's host, and list its tools."""
    service, found = caller.service, await agents.get(caller.database, agent)
    await service.vault.refresh(caller.database)
    await caller.audit(caller.database, "agent.survey", agent, servers=list(found.mcp_servers))
    return Page(items=await survey(agent, found.mcp_servers, service.vault, service.settings.home))
