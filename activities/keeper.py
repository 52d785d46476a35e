"""The keeper's activities: Postgres alone says which workflows should exist, and which should be awake."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from datetime import timedelta

from temporalio import activity

from activities.chores import Chores
from activities.dispatch import Dispatcher
from activities.heartbeat import heartbeating
from perdure.errors import Conflict, NotFound
from perdure.journal.messages import Cancel
from perdure.schema.jobs import job_workflow_id
from perdure.store import Database, access, deletion, evolutions, inbox, queue

BATCH = 200
LOOK_BACK = timedelta(minutes=2)
PACE_SECONDS = 0.25
PACES = 40


class KeeperActivities:
    def __init__(
        self, database: Database, dispatcher: Dispatcher, chores: Chores, retention_days: float | None
    ) -> None:
        self._database = database
        self._dispatcher = dispatcher
        self._chores = chores
        self._retention_days = retention_days

    @activity.defn
    async def rebuild(self) -> int:
        """Find the unfinished jobs that have no workflow, for the sweep to start. Returns how many."""
        with heartbeating():
            jobs = await queue.unfinished(self._database)
            running = await self._jobs("ExecutionStatus = 'Running'") if jobs else set()
            missing = [job.id for job in jobs if job.id not in running]
            await queue.owe(self._database, missing)
            await self._chores.rebuild()
            return len(missing)

    @activity.defn
    async def sweep(self) -> bool:
        """Make good every wake-up that was lost, and delete what has expired. Returns whether more are waiting."""
        with heartbeating():
            since = (activity.info().scheduled_time - LOOK_BACK).isoformat()  # The same on every retry.
            if terminated := await self._jobs(f"ExecutionStatus = 'Terminated' AND CloseTime > '{since}'"):
                await queue.owe(self._database, list(terminated))
            for agent in await queue.agents_with_a_line(self._database):
                await self._dispatcher.wake(await queue.admit(self._database, agent, []))
            overdue = await queue.overdue(self._database, BATCH)
            for job in await queue.being_cancelled(self._database, overdue) if overdue else []:
                await self._dispatcher.cancel(job)
            await self._revive(await self._dispatcher.wake(overdue))
            await self._chores.sweep()
            for evolution in await evolutions.unfinished(self._database):
                await self._dispatcher.evolve(evolution)
            if await self._expire() == BATCH:
                return True
            return len(overdue) == BATCH and len(terminated) < BATCH and await self._are_being_taken(overdue)

    async def _are_being_taken(self, jobs: list[str]) -> bool:
        """A backlog is offered only as fast as workers take it. Any faster, and signals would bury the workflows."""
        for _ in range(PACES):
            if await queue.count_owed(self._database, jobs) <= len(jobs) / 2:
                return True
            await asyncio.sleep(PACE_SECONDS)
        return False

    async def _expire(self) -> int:
        days = self._retention_days
        expired = await deletion.expired(self._database, timedelta(days=days), BATCH) if days else []
        for job in expired:
            with suppress(NotFound, Conflict):
                async with self._database.transaction() as transaction:
                    await deletion.delete_job(transaction, job)
                    await access.audit(transaction, "retention", "job.delete", job)
        return len(expired)

    async def _jobs(self, condition: str) -> set[str]:
        found = self._dispatcher.client.list_workflows(f"WorkflowType = 'JobWorkflow' AND {condition}")
        return {execution.id.removeprefix(job_workflow_id("")) async for execution in found}

    async def _revive(self, jobs: list[str]) -> None:
        """A job whose workflow was terminated gets one more, only to stop its commands and record its end."""
        by_agent: defaultdict[str, list[queue.Listing]] = defaultdict(list)
        for job in await queue.unfinished(self._database, jobs) if jobs else []:
            if await self._dispatcher.was_terminated(job.id):
                with suppress(Conflict, NotFound):
                    ending = Cancel(by="temporal", failure="its workflow was terminated in Temporal")
                    await inbox.send(self._database, job.id, ending, "terminated")
            by_agent[job.agent].append(job)
        for agent, listings in by_agent.items():
            await self._dispatcher.enlist(agent, listings)
