"""The server's tools. Each is a call of the typed client, so a token's scope binds it as it binds any request."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.resources import files
from typing import Annotated, Any, Literal, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from perdure.client import Client
from perdure.errors import PerdureError
from perdure.schema.jobs import Job, JobSpec, Status
from perdure.text import head_and_tail

T = TypeVar("T")
Seconds = Annotated[float, Field(ge=0, le=600, description="How long to wait for it to end or need a person.")]
Connect = Callable[[Context], Client]

READS = ToolAnnotations(read_only_hint=True)
LONGEST = 50_000
_SHOWN = {"id", "agent", "status", "reason", "outcome", "detail", "cycles", "workspace", "checks", "items", "changes"}
_SHOWN |= {"result", "output", "handoff", "pending", "wakes_at", "entries"}


def skill() -> str:
    return files(__package__).joinpath("SKILL.md").read_text("utf-8")


def build(connect: Connect, may_approve: Callable[[Context], bool]) -> MCPServer:
    server = MCPServer("perdure", instructions=skill().split("---\n", 2)[2].strip())

    @asynccontextmanager
    async def reach(context: Context) -> AsyncIterator[Client]:
        try:
            async with connect(context) as client:
                yield client
        except PerdureError as error:
            raise ToolError(str(error)) from None

    @server.tool()
    async def submit_job(
        context: Context,
        goal: str,
        checks: Annotated[list[str | dict[str, Any]], Field(description="Shell commands, or checks in full.")] = [],  # noqa: B006
        workspace: Annotated[str | None, Field(description="An absolute path. Unset, a fresh folder.")] = None,
        agent: str = "default",
        usd: Annotated[float, Field(description="The budget.")] = 20,
        network: bool = False,
        wait: Seconds = 0,
        idempotency_key: Annotated[str | None, Field(description="The same key makes one job only.")] = None,
    ) -> dict[str, Any]:
        """Give an agent a goal. It works until the checks pass, through any crash."""
        async with reach(context) as client:
            given: dict[str, Any] = {"checks": checks, "agent": agent, "budget": {"usd": usd}, "network": network}
            spec = JobSpec.model_construct(goal=goal, workspace=workspace)
            job = await client.submit(spec, idempotency_key=idempotency_key, **given)
            return await _shown(client, await client.wait(job.id, wait))

    @server.tool(annotations=READS)
    async def get_job(context: Context, job: str, wait: Seconds = 0) -> dict[str, Any]:
        """A job's status, checks and result, and anything that it asks of a person."""
        async with reach(context) as client:
            return await _shown(client, await client.wait(job, wait))

    @server.tool(annotations=READS)
    async def list_jobs(context: Context, status: Status | None = None, agent: str | None = None) -> dict[str, Any]:
        """The 30 newest jobs."""
        async with reach(context) as client:
            found = await _first(30, client.jobs(agent=agent, status=status, page=30))
        brief = {"id", "agent", "status", "reason", "outcome"}
        return {"jobs": [job.model_dump(include=brief) | {"goal": job.goal[:200]} for job in found]}

    @server.tool(annotations=READS)
    async def read_journal(context: Context, job: str, after: int = 0) -> dict[str, Any]:
        """What a job decided, what its tools said and what its checks found, after the entry numbered `after`."""
        async with reach(context) as client:
            entries = await _first(200, client.journal(job, after=after))
        told = [entry for entry in entries if entry.kind in ("decide", "act", "judge", "check", "status", "input")]
        return {
            "entries": [head_and_tail(entry.model_dump_json(exclude={"usage", "at"}), 1500) for entry in told],
            "after": entries[-1].seq if entries else after,
        }

    @server.tool(annotations=READS)
    async def read_changes(context: Context, job: str) -> dict[str, Any]:
        """The files that a job changed, as diffs."""
        async with reach(context) as client:
            changed = (await client.branches.diff(job)).files
        return {"diff": head_and_tail("".join(f"{f.change} {f.path}\n{f.diff}\n" for f in changed), LONGEST)}

    @server.tool()
    async def steer_job(context: Context, job: str, text: str) -> dict[str, Any]:
        """Give a job an instruction that binds it from now on."""
        async with reach(context) as client:
            return await _shown(client, await client.steer(job, text))

    @server.tool()
    async def direct_job(
        context: Context, job: str, order: Literal["pause", "resume", "step", "cancel"]
    ) -> dict[str, Any]:
        """Pause, resume, step or cancel a job."""
        async with reach(context) as client:
            return await _shown(client, await getattr(client, order)(job))

    @server.tool()
    async def answer_question(context: Context, request: str, answer: str) -> dict[str, Any]:
        """Answer a job's question."""
        async with reach(context) as client:
            return (await client.approvals.answer(request, answer)).model_dump(mode="json")

    @server.tool()
    async def decide_request(
        context: Context, request: str, approve: bool, reason: str | None = None
    ) -> dict[str, Any]:
        """Deny or approve what a job has asked leave to do. Approving is a person's part, unless it was given you."""
        if approve and not may_approve(context):
            raise ToolError(f"You may not approve. Ask a person to run `perdure approve {request}`.")
        async with reach(context) as client:
            decide = client.approvals.approve if approve else client.approvals.deny
            return (await decide(request, reason)).model_dump(mode="json")

    @server.tool(annotations=READS)
    async def list_agents(context: Context) -> dict[str, Any]:
        """The agents, with their roles."""
        async with reach(context) as client:
            agents = await _first(200, client.agents.list())
        return {"agents": [agent.model_dump(include={"name", "role", "model", "paused"}) for agent in agents]}

    @server.tool()
    async def talk(
        context: Context,
        text: str,
        agent: str = "default",
        after: Annotated[str | None, Field(description="The job of the last reply, to go on from.")] = None,
        wait: Seconds = 120,
    ) -> dict[str, Any]:
        """Say something to an agent. Its reply is the job's result."""
        async with reach(context) as client:
            job = await (client.branches.fork(after, steer=text) if after else client.submit(text, agent=agent))
            return await _shown(client, await client.wait(job.id, wait))

    return server


async def _shown(client: Client, job: Job) -> dict[str, Any]:
    view = job.model_dump(mode="json", include=_SHOWN, exclude_none=True) | {"usd": job.usage.usd}
    if job.reason in ("approval", "question"):
        asked = await _first(20, client.approvals.list(job.id))
        view["requests"] = [request.model_dump(mode="json", exclude_defaults=True) for request in asked]
    return {name: value for name, value in view.items() if value != []}


async def _first(count: int, items: AsyncIterator[T]) -> list[T]:
    found = []
    async for item in items:
        found.append(item)
        if len(found) == count:
            break
    return found
