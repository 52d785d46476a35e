"""Adding, testing and changing self-written tools."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta

from temporalio.client import WorkflowFailureError
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError

from activities.payloads import SHARED_QUEUE
from api.service import Caller, Service
from perdure.errors import Unavailable
from perdure.schema.tools import OwnTool, ToolDraft, ToolVersion
from perdure.store import Session, agents, tools, workers
from perdure.tools import catalog  # noqa: F401  # Declares the built-in names.
from perdure.tools.own.making import require_free

LONGEST_TRIAL = timedelta(minutes=15)
WORKER_SECONDS = 45
"""The command that asks may itself have just started the service."""


async def add(caller: Caller, agent: str, name: str, draft: ToolDraft) -> ToolVersion:
    """A person's version is tested and promoted as an agent's is."""
    require_free(name)
    draft = await caller.service.masked(draft)
    await agents.get(caller.database, agent)
    await require_worker(caller.service)
    async with caller.database.transaction() as transaction:
        number = await tools.add_draft(transaction, agent, name, draft)
        added = await tools.version(transaction, number)
        await caller.audit(transaction, "tool.add", f"{agent}.{name}", version=added.version)
    return await run_tests(caller.service, number)


async def test(caller: Caller, agent: str, name: str, version: int | None) -> ToolVersion:
    number = await tools.version_id(caller.database, agent, name, version)
    await require_worker(caller.service)
    await caller.audit(caller.database, "tool.test", f"{agent}.{name}", version=version)
    return await run_tests(caller.service, number)


async def change(
    caller: Caller, agent: str, name: str, verb: str, edit: Callable[[Session], Awaitable[None]]
) -> OwnTool:
    async with caller.database.transaction() as transaction:
        await edit(transaction)
        tool = await tools.get(transaction, agent, name)
        await caller.audit(
            transaction, f"tool.{verb}", f"{agent}.{name}", version=tool.version, shared_version=tool.shared_version
        )
    return tool


async def require_worker(service: Service) -> None:
    await service.dispatcher.require_temporal()
    deadline = time.monotonic() + WORKER_SECONDS
    while not await workers.live(service.database):
        if time.monotonic() > deadline:
            raise Unavailable("tests run in a worker's sandbox, and no worker is up")
        await asyncio.sleep(0.25)


async def run_tests(service: Service, number: int) -> ToolVersion:
    try:
        await service.dispatcher.client.execute_workflow(
            "TrialWorkflow",
            number,
            id=f"trial-{number}",
            task_queue=SHARED_QUEUE,
            execution_timeout=LONGEST_TRIAL,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        )
    except (RPCError, WorkflowFailureError):
        raise Unavailable("the tests did not finish; run them again with `perdure tool test`") from None
    return await tools.version(service.database, number)
