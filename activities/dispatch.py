"""Telling workflows what Postgres already knows. A failure here loses nothing: the keeper's sweep tells them again."""

import asyncio
import logging
from collections.abc import Awaitable, Iterable, Sequence
from datetime import timedelta
from typing import Any

from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError, RPCStatusCode

from activities.payloads import KEEPER_ID, SHARED_QUEUE, Roster, Ticket, Tuning
from perdure.errors import Unavailable
from perdure.schema.agents import agent_workflow_id
from perdure.schema.jobs import job_workflow_id
from perdure.store.queue import Listing
from perdure.text import printable, shorten

GOAL_WIDTH = 80
AT_ONCE = 20
PATIENCE = 2.5
TASK_TIMEOUT = timedelta(seconds=5)

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, client: Client, tuning: Tuning) -> None:
        self.client = client
        self._tuning = tuning

    async def require_temporal(self) -> None:
        try:
            async with asyncio.timeout(PATIENCE):
                await self.client.service_client.check_health()
        except (RPCError, TimeoutError):
            raise Unavailable("Temporal is not answering") from None

    async def enlist(self, agent: str, jobs: Sequence[Listing]) -> None:
        """Have an agent start these jobs' workflows."""
        tickets = [Ticket(j.id, agent, j.host, shortened(j.goal), self._tuning) for j in jobs]
        await self._tell_agent(agent, "enlist", tickets)

    async def wake_agent(self, agent: str) -> None:
        await self._tell_agent(agent, "wake")

    async def _tell_agent(self, agent: str, signal: str, *arguments: Any) -> None:
        await _attempt(
            self.client.start_workflow(
                "AgentWorkflow",
                Roster(agent, self._tuning),
                id=agent_workflow_id(agent),
                task_queue=SHARED_QUEUE,
                task_timeout=TASK_TIMEOUT,
                static_summary=f"Agent `{agent}`",
                start_signal=signal,
                start_signal_args=arguments,
            )
        )

    async def wake(self, jobs: Iterable[str]) -> list[str]:
        """Returns the jobs that have no running workflow."""
        waiting, missing = iter(jobs), []

        async def work() -> None:
            for job in waiting:
                fault = await _attempt(self.client.get_workflow_handle(job_workflow_id(job)).signal("wake"))
                if fault == RPCStatusCode.NOT_FOUND:
                    missing.append(job)
                elif fault:
                    return

        await asyncio.gather(*(work() for _ in range(AT_ONCE)))
        return missing

    async def alert(self, jobs: Sequence[str], *, cancel: bool) -> None:
        """That they have mail."""
        await (asyncio.gather(*map(self.cancel, jobs)) if cancel else self.wake(jobs))

    async def cancel(self, job: str) -> None:
        """Unlike a wake, this interrupts the model call or command under way."""
        await _attempt(self.client.get_workflow_handle(job_workflow_id(job)).cancel())

    async def notify(self, notification: str) -> bool:
        """Have a workflow deliver it. Returns whether one is at work."""
        return await self._keep_running("NotificationWorkflow", "notification", notification)

    async def _keep_running(self, workflow: str, noun: str, subject: str) -> bool:
        return not await _attempt(
            self.client.start_workflow(
                workflow,
                subject,
                id=f"{noun}-{subject}",
                task_queue=SHARED_QUEUE,
                task_timeout=TASK_TIMEOUT,
                id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
            )
        )

    async def evolve(self, evolution: str) -> None:
        await self._keep_running("EvolutionWorkflow", "evolution", evolution)

    async def was_terminated(self, job: str) -> bool:
        try:
            described = await self.client.get_workflow_handle(job_workflow_id(job)).describe()
        except RPCError as error:
            if error.status == RPCStatusCode.NOT_FOUND:
                return False
            raise
        return described.status == WorkflowExecutionStatus.TERMINATED

    async def keep_keeper(self, *, rebuild: bool) -> None:
        await _attempt(
            self.client.start_workflow(
                "KeeperWorkflow",
                self._tuning,
                id=KEEPER_ID,
                task_queue=SHARED_QUEUE,
                task_timeout=TASK_TIMEOUT,
                static_summary="Keeps Temporal true to Postgres",
                id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                start_signal="rebuild" if rebuild else None,
            )
        )


def shortened(goal: str) -> str:
    return printable(shorten(goal, GOAL_WIDTH))


async def _attempt(call: Awaitable[object]) -> RPCStatusCode | None:
    try:
        async with asyncio.timeout(PATIENCE):
            await call
    except (RPCError, TimeoutError) as error:
        status = error.status if isinstance(error, RPCError) else RPCStatusCode.DEADLINE_EXCEEDED
        if status != RPCStatusCode.NOT_FOUND:
            log.warning("Temporal did not take a message (%s); it will be sent again", status.name)
        return status
    return None
